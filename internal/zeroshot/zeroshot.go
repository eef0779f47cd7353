// Package zeroshot ranks any words against a video with X-CLIP, with no training.
package zeroshot

import (
	"cmp"
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/classify"
	"actionrec/cnn"
	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/models"
	"actionrec/recipe"
)

// Options govern a [Ranker].
type Options struct {
	engine.Options
	Float bool // run the network in float, not 8 bits
	// Prompts lets each window change the labels' embeddings, as the published model does.
	Prompts bool
	// NoCache keeps the labels' embeddings out of the cache.
	NoCache bool
}

const (
	windowSeconds = 6
	logitScale    = 100 // X-CLIP's own
	// A Kinetics name is a rival of the labels unless its embedding has this cosine with one of theirs.
	relatedCosine = 0.8
	// A video is unknown where, in every window, a rival's logit beats every label's by this much.
	rivalMargin = 3
	logitSpread = 2 // the unit of a verdict's familiarity
)

// A Ranker ranks labels by how near their embeddings are to a video's. Closing its extractor closes it.
type Ranker struct {
	*stream.Extractor
	labels  []string
	texts   [][]float32     // the labels' embeddings, and then their rivals'
	prompts *engine.Network // nil without them
}

// Vision returns the choices whose one stream is X-CLIP's. The mean of a window's features is its embedding.
func Vision() recipe.Choices {
	return recipe.Choices{Preset: "accurate", Frames: models.XCLIP + ":" + models.XCLIPVideo, Motion: recipe.NoStream, Samples: models.XCLIPWindow}
}

// New embeds the labels. The network downloads on first use.
func New(ctx context.Context, labels []string, options Options) (_ *Ranker, err error) {
	run, err := engine.New(options.Options)
	if err := cmp.Or(CheckLabels(labels), err); err != nil {
		return nil, err
	}
	choices := Vision()
	if choices.Float = options.Float; options.Prompts {
		choices.Frames += "," + models.XCLIPPatches
	}
	vision, err := choices.Recipe(ctx, options.Store)
	if err != nil {
		return nil, err
	}
	r := &Ranker{labels: slices.Clone(labels)}
	r.texts, err = Embed(ctx, run, labels, options.NoCache)
	run.Close() // the text network is large, and is not needed again
	if err == nil {
		r.texts = append(r.texts, rivalsOf(r.texts)...)
		r.Extractor, err = stream.NewExtractor(vision, run)
	}
	if err == nil && options.Prompts {
		r.prompts, err = loadPart(ctx, run, models.XCLIPPrompts)
	}
	return r, err
}

func rivalsOf(labels [][]float32) [][]float32 {
	return slices.DeleteFunc(slices.Clone(kineticsEmbeddings()), func(name []float32) bool {
		return slices.ContainsFunc(labels, func(label []float32) bool { return vec.Cosine(name, label) >= relatedCosine })
	})
}

// logits takes one window's features, by stream and then by sample.
func (r *Ranker) logits(ctx context.Context, bags [][][]float32) (logits []float64, err error) {
	texts := r.texts
	if r.prompts != nil {
		rows := slices.Concat(append([][]float32{vec.Mean(bags[1])}, texts...)...)
		changed, err := r.prompts.Run(ctx, func(*engine.Buffers) *cnn.Image {
			return &cnn.Image{Channels: 1, Height: len(rows) / models.XCLIPEmbedding, Width: models.XCLIPEmbedding, Values: rows}
		})
		if err != nil {
			return nil, err
		}
		texts = slices.Collect(slices.Chunk(changed[0], models.XCLIPEmbedding))
	}
	err = r.Do(ctx, func() { logits = Logits(vec.Mean(bags[0]), texts) })
	return logits, err
}

// familiarity takes the logits of the labels and of their rivals.
func (r *Ranker) familiarity(logits []float64) float64 {
	const mostLead = 10 // so that labels with no rivals have a finite one
	best := floats.Max(logits[:len(r.labels)])
	rival := floats.Max(append(slices.Clone(logits[len(r.labels):]), best-mostLead))
	return (rivalMargin + best - rival) / logitSpread
}

func verdictOf(scores []float64, familiarity float64) learn.Verdict {
	return learn.Verdict{Scores: scores, Probabilities: classify.Softmax(scores, 1), Familiarity: familiarity}
}

// Score takes one window's features, by stream and then by sample.
func (r *Ranker) Score(ctx context.Context, bags [][][]float32) (learn.Verdict, error) {
	logits, err := r.logits(ctx, bags)
	if err != nil {
		return learn.Verdict{}, err
	}
	return verdictOf(logits[:len(r.labels)], r.familiarity(logits)), nil
}
