package actionrec

import (
	"context"
	"iter"
	"slices"

	"actionrec/video"
)

// A Recognizer names the actions in videos. It is safe for concurrent use.
type Recognizer struct {
	extractor *Extractor
	classes   []string
	judge     judge
}

// A judge is a model, or a list of labels.
type judge interface {
	// plan says which samples of a whole video it takes.
	plan() video.Plan
	classify(ctx context.Context, clip Clip, share int) (Result, error)
	// explain returns what classify does, and each sample's score.
	explain(ctx context.Context, clip Clip) (Result, []Evidence, error)
	// weigh takes one window's features, by stream and then by sample.
	weigh(bags [][][]float32) (verdict, error)
}

type modelJudge struct {
	*Model
	extractor *Extractor
}

func (m modelJudge) plan() video.Plan { return video.Plan{Samples: m.content.Recipe.Samples} }

func (m modelJudge) classify(ctx context.Context, clip Clip, share int) (Result, error) {
	features, err := m.extractor.features(ctx, job{Clip: clip}, share)
	if err != nil {
		return Result{}, err
	}
	return m.Classify(features)
}

// NewRecognizer prepares to run a model. Its networks load, and download if need be, on first use.
func NewRecognizer(model *Model, options Options) (*Recognizer, error) {
	extractor, err := NewExtractor(model.Recipe(), options)
	if err != nil {
		return nil, err
	}
	return &Recognizer{extractor, model.Classes(), modelJudge{model, extractor}}, nil
}

// Load readies the networks now, in place of on first use.
func (r *Recognizer) Load(ctx context.Context) error { return r.extractor.load(ctx) }

// Classes returns the model's classes, or the labels.
func (r *Recognizer) Classes() []string { return slices.Clone(r.classes) }

// Close frees the networks, unless they are [Shared]. No call may be under way.
func (r *Recognizer) Close() { r.extractor.Close() }

// Classify names the action in one video. A fault of the file is a [VideoError].
func (r *Recognizer) Classify(ctx context.Context, path string) (Result, error) {
	return r.judge.classify(ctx, Clip{Path: path}, cap(r.extractor.budget))
}

// ClassifyAll yields the result or the error of each video, in order, working on several at once.
func (r *Recognizer) ClassifyAll(ctx context.Context, clips []Clip) iter.Seq2[Result, error] {
	return inOrder(ctx, r.extractor.budget, clips, r.judge.classify)
}
