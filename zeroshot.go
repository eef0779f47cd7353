package actionrec

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/cnn"
	"actionrec/internal/vec"
	"actionrec/models"
	"actionrec/video"
)

// LabelOptions govern [NewLabelRecognizer].
type LabelOptions struct {
	Options
	Float bool // run the network in float, not 8 bits
	// Prompts lets each window change the labels' embeddings, as the published model does.
	Prompts bool
	// Fleeting keeps the labels' embeddings out of the cache.
	Fleeting bool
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
	return &Recognizer{l.extractor, l.labels, l}, nil
}

func newLabeller(ctx context.Context, labels []string, options LabelOptions) (_ *labeller, err error) {
	if err := cmp.Or(CheckLabels(labels), options.CheckDevices()); err != nil {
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
	if l.texts, err = embedWithRivals(ctx, labels, options); err != nil {
		return nil, err
	}
	shared, release := options.shared()
	options.Features, options.Shared = "", shared
	if l.extractor, err = NewExtractor(recipe, options.Options); err != nil {
		return nil, err
	}
	if l.extractor.release = release; options.Prompts {
		l.prompts, err = shared.loadXCLIP(ctx, options.Store, models.XCLIPPrompts)
	}
	return l, err
}

func embedWithRivals(ctx context.Context, labels []string, options LabelOptions) ([][]float32, error) {
	shared, release := options.shared()
	defer release()
	e := embedder{options.Store, shared}
	embed := e.embed
	if options.Fleeting {
		embed = e.compute
	}
	own, err := embed(ctx, labels)
	if err != nil {
		return nil, err
	}
	names, err := e.embed(ctx, Kinetics400())
	return append(own, slices.DeleteFunc(names, func(name []float32) bool {
		return slices.ContainsFunc(own, func(label []float32) bool { return vec.Cosine(name, label) >= relatedCosine })
	})...), err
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

// verdictOf takes the logits of the labels and of their rivals.
func (l *labeller) verdictOf(logits []float64) verdict {
	own := logits[:len(l.labels)]
	return verdict{own, softmax(own), (rivalMargin - floats.Max(logits) + floats.Max(own)) / logitSpread}
}

func softmax(logits []float64) []float64 {
	total, shares := floats.LogSumExp(logits), make([]float64, len(logits))
	for i, logit := range logits {
		shares[i] = math.Exp(logit - total)
	}
	return shares
}

func (l *labeller) weigh(window [][][]float32) (verdict, error) {
	logits, err := l.logits(window)
	if err != nil {
		return verdict{}, err
	}
	return l.verdictOf(logits), nil
}

func (*labeller) plan() video.Plan {
	return video.Plan{Rate: float64(models.XCLIPWindow) / windowSeconds, Multiple: models.XCLIPWindow}
}

func (l *labeller) classify(ctx context.Context, clip Clip, share int) (Result, error) {
	return l.rank(ctx, clip, share, func(measured) {})
}

// rank scores each label by its best window, so that a short action in a long video counts in full. A window's
// scores are its log probabilities among the labels and their rivals, so one that shows something else adds nothing.
func (l *labeller) rank(ctx context.Context, clip Clip, share int, see func(measured)) (Result, error) {
	if video.IsBag(clip.Path) {
		return Result{}, errBagForVideo(clip)
	}
	scores, familiarity := slices.Repeat([]float64{math.Inf(-1)}, len(l.labels)), math.Inf(-1)
	window := make([][][]float32, len(l.extractor.recipe.Streams))
	whole, err := l.extractor.extract(ctx, clip, l.plan(), share, func(sample measured) error {
		see(sample)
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
			} else {
				familiarity = max(familiarity, l.verdictOf(logits).familiarity)
			}
			for i := range scores {
				scores[i] = max(scores[i], logits[i]-total)
			}
			return nil
		})
	})
	if err != nil {
		return Result{}, err
	}
	return verdict{scores, softmax(scores), familiarity}.result(l.labels, whole.still), nil
}

// explain scores each frame by the best label's logit for that frame's embedding.
func (l *labeller) explain(ctx context.Context, clip Clip) (Result, []Evidence, error) {
	var evidence []Evidence
	var embeddings [][]float32
	result, err := l.rank(ctx, clip, cap(l.extractor.budget), func(sample measured) {
		evidence, embeddings = append(evidence, Evidence{Time: sample.time}), append(embeddings, sample.features[0])
	})
	if err != nil {
		return Result{}, nil, err
	}
	best := l.texts[slices.Index(l.labels, result.Top[0].Label)]
	for i, embedding := range embeddings {
		evidence[i].Score = logitScale * vec.Cosine(embedding, best)
	}
	return result, evidence, nil
}
