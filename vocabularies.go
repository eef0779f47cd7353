package actionrec

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"actionrec/internal/vec"
	"actionrec/models"
	"actionrec/motion"
	"actionrec/video"
)

func shippedVocabulary(name string) (v *motion.Vocabulary, err error) {
	data, err := models.Vocabularies.ReadFile("vocabularies/" + name + ".cbor")
	if err != nil {
		return nil, err
	}
	err = decodeCBOR(data, &v)
	return v, err
}

func (s Stream) unlearnt() bool { return s.isMotion() && len(s.Vocabulary.Parts) == 0 }

func (r Recipe) checkLearnt() error {
	if slices.ContainsFunc(r.Streams, Stream.unlearnt) {
		return errors.New("a motion stream's vocabulary is yet to be learnt")
	}
	return nil
}

// vocabularySize is the number of Gaussians or words.
func (s Stream) vocabularySize() int {
	return map[string]int{string(Histograms): 64, string(Trajectories): 256, trajectoryWords: 4000}[s.motionName()]
}

// vocabularyClips is the most clips that a vocabulary is learnt from.
const vocabularyClips = 250

// LearnVocabularies returns the recipe with each vocabulary that it lacks learnt from the clips, whose labels play
// no part. It holds only a sample of their local descriptors. [Train] and its kin call it themselves.
func LearnVocabularies(ctx context.Context, recipe Recipe, clips []Clip, options TrainOptions) (Recipe, error) {
	if err := recipe.Validate(); err != nil || recipe.checkLearnt() == nil {
		return recipe, err
	}
	lacking := recipe
	lacking.Streams = slices.DeleteFunc(slices.Clone(recipe.Streams), func(s Stream) bool { return !s.unlearnt() })
	examples, err := sampleMotion(ctx, lacking, vec.Spread(clips, vocabularyClips), options)
	if err != nil {
		return Recipe{}, err
	}
	recipe.Streams = slices.Clone(recipe.Streams)
	for i, s := range recipe.Streams {
		if !s.unlearnt() {
			continue
		}
		// A vocabulary that fits its few examples exactly leaves their Fisher vectors nothing but noise.
		if least := min(100*s.vocabularySize(), s.Vocabulary.Encoding.Examples()/4); len(examples[0]) < least {
			return Recipe{}, fmt.Errorf("%s: learning a vocabulary needs %d moving patches, and the clips have %d; add clips, or use the shipped vocabulary", s.FileStem(), least, len(examples[0]))
		}
		recipe.Streams[i].Vocabulary, err = motion.Learn(ctx, examples[0], s.layout(), s.Vocabulary.Encoding, s.vocabularySize(), threadCount(options.Threads))
		if examples = examples[1:]; err != nil {
			return Recipe{}, fmt.Errorf("%s: %w", s.FileStem(), err)
		}
	}
	return recipe, nil
}

// sampleMotion returns local descriptors by stream, with an equal share for each clip.
func sampleMotion(ctx context.Context, recipe Recipe, clips []Clip, options TrainOptions) ([][][]float32, error) {
	options.Features = ""
	e, err := assemble(recipe, options.Options)
	if err != nil {
		return nil, err
	}
	sample := func(ctx context.Context, clip Clip, share int) (samplers []*motion.Sampler, err error) {
		var sinks []sink
		for i, m := range e.motion {
			samplers = append(samplers, motion.NewSampler(m.Vocabulary.Encoding.Examples()/len(clips)))
			sinks = append(sinks, samplers[i].Add)
		}
		_, err = e.describe(ctx, clip, video.Plan{Samples: recipe.Samples}, share, func(measured) error { return nil }, sinks)
		return samplers, err
	}
	examples, done := make([][][]float32, len(e.motion)), 0
	options.progress("vocabulary", done, len(clips))
	for samplers, err := range inOrder(ctx, e.budget, clips, sample) {
		// A clip that is skipped is reported when its features are wanted.
		if err != nil && (!IsVideoError(err) || options.Skip == nil) {
			return nil, err
		}
		for i := 0; err == nil && i < len(samplers); i++ {
			examples[i] = append(examples[i], samplers[i].Kept...)
		}
		done++
		options.progress("vocabulary", done, len(clips))
	}
	return examples, nil
}
