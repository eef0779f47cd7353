package recipe

import (
	"context"
	"fmt"
	"slices"

	"actionrec/flow"
	"actionrec/models"
	"actionrec/motion"
	"actionrec/video"
)

// A base holds the numbers that the other choices leave alone.
type base struct {
	samples int
	follow  bool
	flow    Flow    // whose size is that of the frames too
	gain    float32 // of the flow's summary, which keeps it within the ranges for 8 bits
	dense   motion.Dense
	// vocabulary names the shipped one that fits dense.
	vocabulary string
}

// The presets that name a base. Action is the default, and Classic was that of release 0.3.0.
const (
	Action  = "action"
	Classic = "classic"
)

// The samples of each base.
const (
	DefaultSamples = 12
	ClassicSamples = 25
)

func action() base {
	// The interval is one frame at 10 a second and three at 30, and is well short of a tie between two and three at 25.
	f := Flow{Size: video.Size{Area: 160 * 160}, Solver: flow.Fast(), Pairs: 3, Interval: 0.096, Stacking: flow.DefaultStacking(), Steady: true}
	return base{samples: DefaultSamples, follow: true, flow: f, gain: 0.9, dense: motion.ActionDense(), vocabulary: "action-histograms"}
}

func classic() base {
	f := Flow{Size: video.Size{Area: UsualSide * UsualSide}, Solver: flow.Fast(), Pairs: 5, Interval: 1.0 / 25, Stacking: flow.DefaultStacking()}
	return base{samples: ClassicSamples, flow: f, gain: 1.5, dense: motion.ClassicDense(), vocabulary: "histograms"}
}

func (c Choices) base() base {
	if c.Classic {
		return classic()
	}
	return action()
}

// IsClassic reports a recipe that has nothing of the preset [Action].
func (r Recipe) IsClassic() bool {
	return !r.Follow && !r.Flow.Steady && !slices.ContainsFunc(r.Streams, func(s Stream) bool { return s.Size == action().flow.Size })
}

// RecipeFor returns the recipe that learns, as the choices say, from features that were extracted
// with another. That one may have only the digests of its vocabularies, which must be shipped ones.
func (c Choices) RecipeFor(ctx context.Context, extracted Recipe) (Recipe, error) {
	c.Samples = extracted.Samples
	r, err := c.Recipe(ctx, models.Store{})
	if err != nil {
		return r, err
	}
	r.Flow, r.Streams, r.Follow = extracted.Flow, slices.Clone(extracted.Streams), extracted.Follow
	for i, s := range r.Streams {
		if s.IsMotion() {
			if r.Streams[i].Vocabulary = shippedWithDigest(s.Vocabulary.Digest); r.Streams[i].Vocabulary == nil {
				return r, fmt.Errorf("%s was made with a model's own vocabulary; name the streams to train on, as with --motion none", s.FileStem())
			}
		}
	}
	c.Classic = r.IsClassic()
	r.Stop = c.earlyStop(r)
	return r, r.Validate()
}

func shippedWithDigest(digest string) *motion.Vocabulary {
	files, _ := models.Vocabularies.ReadDir("vocabularies") // they are part of the program
	for _, file := range files {
		if v, err := shippedVocabulary(file.Name()); err == nil && v.Digest == digest {
			return v
		}
	}
	return nil
}
