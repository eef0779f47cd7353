package actionrec

import (
	"context"
	"iter"
)

// A Recognizer names the actions in video files. It is safe for concurrent use.
type Recognizer struct {
	model     *Model
	extractor *Extractor
}

// NewRecognizer prepares to run a model. Its networks load, and download if need be, on first use.
func NewRecognizer(model *Model, options Options) (*Recognizer, error) {
	extractor, err := NewExtractor(model.Recipe(), options)
	if err != nil {
		return nil, err
	}
	return &Recognizer{model, extractor}, nil
}

// Close frees the networks. No call may be under way.
func (r *Recognizer) Close() { r.extractor.Close() }

// Classify names the action in one video. A fault of the file is a [VideoError].
func (r *Recognizer) Classify(ctx context.Context, path string) (Result, error) {
	return r.result(r.extractor.Extract(ctx, path))
}

// ClassifyAll yields the result or the error of each video, in order, working on several at once.
func (r *Recognizer) ClassifyAll(ctx context.Context, clips []Clip) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		for features, err := range r.extractor.ExtractAll(ctx, clips) {
			if !yield(r.result(features, err)) {
				return
			}
		}
	}
}

func (r *Recognizer) result(features *Features, err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	return r.model.Classify(features)
}
