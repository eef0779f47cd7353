package actionrec

import (
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/cnn"
	"actionrec/decode"
	"actionrec/internal/vec"
	"actionrec/models"
)

// LabelOptions govern [NewLabelRecognizer].
type LabelOptions struct {
	Options
	Float bool // run the network in float, not 8 bits
	// Prompts lets each window change the labels' embeddings, as the published model does.
	Prompts bool
}

const (
	windowSeconds = 6
	logitScale    = 100 // X-CLIP's own
	// A Kinetics name is a rival of the labels unless its embedding has this cosine with one of theirs.
	relatedCosine = 0.8
	// A video is unknown where, in every window, a rival's logit beats every label's by this much.
	rivalMargin = 3
)

// A labeller ranks labels by how near their embeddings are to a video's.
type labeller struct {
	extractor *Extractor
	labels    []string
	texts     [][]float32 // the labels' embeddings, and then their rivals'
	prompts   *cnn.Net    // nil without them
}

// NewLabelRecognizer returns a recognizer that ranks any English labels with X-CLIP, with no training.
// Its probabilities compare only those labels. The network downloads on first use.
func NewLabelRecognizer(ctx context.Context, labels []string, options LabelOptions) (*Recognizer, error) {
	l, err := newLabeller(ctx, labels, options)
	if err != nil {
		return nil, err
	}
	return &Recognizer{l.extractor.budget, l.classify, l.close}, nil
}

func newLabeller(ctx context.Context, labels []string, options LabelOptions) (_ *labeller, err error) {
	if err := CheckLabels(labels); err != nil {
		return nil, err
	}
	choices := Choices{Frames: models.XCLIP + ":" + models.XCLIPVideo, Flow: NoStream, Float: options.Float}
	if options.Prompts {
		choices.Frames += "," + models.XCLIPPatches
	}
	recipe, err := choices.Recipe(ctx, options.Store)
	if err != nil {
		return nil, err
	}
	l := &labeller{labels: slices.Clone(labels)}
	if l.texts, err = embedWithRivals(ctx, labels, options.Options); err != nil {
		return nil, err
	}
	options.Features = ""
	if l.extractor, err = NewExtractor(recipe, options.Options); err == nil && options.Prompts {
		l.prompts, err = openXCLIP(ctx, options.Store, models.XCLIPPrompts)
	}
	return l, err
}

func embedWithRivals(ctx context.Context, labels []string, options Options) ([][]float32, error) {
	e := embedder{store: options.Store, threads: threadCount(options.Threads)}
	defer e.close()
	own, err := e.embed(ctx, labels)
	if err != nil {
		return nil, err
	}
	names, err := e.embed(ctx, Kinetics400())
	return append(own, slices.DeleteFunc(names, func(name []float32) bool {
		return slices.ContainsFunc(own, func(label []float32) bool { return vec.Cosine(name, label) >= relatedCosine })
	})...), err
}

func (l *labeller) close() {
	if l.extractor.Close(); l.prompts != nil {
		l.prompts.Close()
	}
}

// logits takes one window's features, by stream and then by sample.
func (l *labeller) logits(window [][][]float32) ([]float64, error) {
	texts := l.texts
	if l.prompts != nil {
		rows := slices.Concat(append([][]float32{vec.Mean(window[1])}, texts...)...)
		changed, err := l.prompts.Run(&cnn.Image{Channels: 1, Height: len(rows) / models.XCLIPEmbedding, Width: models.XCLIPEmbedding, Values: rows})
		if err != nil {
			return nil, err
		}
		texts = slices.Collect(slices.Chunk(changed[0], models.XCLIPEmbedding))
	}
	video, logits := vec.Mean(window[0]), make([]float64, len(texts))
	for i, text := range texts {
		logits[i] = logitScale * vec.Cosine(video, text)
	}
	return logits, nil
}

// classify scores each label by its best window, so that a short action in a long video counts in full. A window's
// scores are its log probabilities among the labels and their rivals, so one that shows something else adds nothing.
func (l *labeller) classify(ctx context.Context, clip Clip, share int) (Result, error) {
	if IsBag(clip.Path) {
		return Result{}, VideoError{fmt.Errorf("%s: %w: labels are ranked for videos only", clip.Path, decode.ErrNotVideo)}
	}
	n := len(l.labels)
	scores, fits := slices.Repeat([]float64{math.Inf(-1)}, n), false
	window := make([][][]float32, len(l.extractor.recipe.Streams))
	plan := decode.Plan{Rate: float64(models.XCLIPWindow) / windowSeconds, Multiple: models.XCLIPWindow}
	whole, err := l.extractor.extract(ctx, clip, plan, share, func(sample measured) error {
		for stream, feature := range sample.features {
			window[stream] = append(window[stream], feature)
		}
		if len(window[0]) < models.XCLIPWindow {
			return nil
		}
		defer clear(window)
		return l.extractor.budget.do(func(*worker) error {
			logits, err := l.logits(window)
			if err != nil {
				return err
			}
			total := floats.LogSumExp(logits)
			if sample.still {
				total += 1000 // an empty window fits any word, so it ranks them only where there is no other
			}
			for i := range scores {
				scores[i] = max(scores[i], logits[i]-total)
			}
			fits = fits || (!sample.still && floats.Max(logits)-floats.Max(logits[:n]) < rivalMargin)
			return nil
		})
	})
	if err != nil {
		return Result{}, err
	}
	total := floats.LogSumExp(scores)
	for i := range scores {
		scores[i] = math.Exp(scores[i] - total)
	}
	return resultOf(rank(l.labels, scores), whole.still, fits), nil
}
