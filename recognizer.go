package actionrec

import (
	"context"
	"iter"
)

// A Recognizer names the actions in video files. It is safe for concurrent use.
type Recognizer struct {
	budget   budget
	classify func(ctx context.Context, clip Clip, share int) (Result, error)
	close    func()
}

// NewRecognizer prepares to run a model. Its networks load, and download if need be, on first use.
func NewRecognizer(model *Model, options Options) (*Recognizer, error) {
	extractor, err := NewExtractor(model.Recipe(), options)
	if err != nil {
		return nil, err
	}
	classify := func(ctx context.Context, clip Clip, share int) (Result, error) {
		features, err := extractor.features(ctx, job{Clip: clip}, share)
		if err != nil {
			return Result{}, err
		}
		return model.Classify(features)
	}
	return &Recognizer{extractor.budget, classify, extractor.Close}, nil
}

// Close frees the networks. No call may be under way.
func (r *Recognizer) Close() { r.close() }

// Classify names the action in one video. A fault of the file is a [VideoError].
func (r *Recognizer) Classify(ctx context.Context, path string) (Result, error) {
	return r.classify(ctx, Clip{Path: path}, cap(r.budget))
}

// ClassifyAll yields the result or the error of each video, in order, working on several at once.
func (r *Recognizer) ClassifyAll(ctx context.Context, clips []Clip) iter.Seq2[Result, error] {
	return inOrder(ctx, r.budget, clips, r.classify)
}
