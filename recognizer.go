package actionrec

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"

	"actionrec/internal/bulk"
	"actionrec/internal/engine"
	"actionrec/internal/opinion"
	"actionrec/internal/stream"
	"actionrec/internal/timeline"
	"actionrec/internal/zeroshot"
	"actionrec/learn"
	"actionrec/video"
)

// A Recognizer names the actions in videos. It is safe for concurrent use.
type Recognizer struct {
	streams  *stream.Extractor
	scorer   timeline.Scorer
	classify func(ctx context.Context, clip Clip, share int) (Result, error)
	// explain has a pass do what classify does, and score each sample too.
	explain func(context.Context, *stream.Pass) (explanation, error)
	second  *opinion.Second // nil but for the default
	// cache keeps timelines, under an identity that tells this model or these labels from all others.
	cache    *bulk.CachingExtractor
	identity func() any
}

// An explanation is there once its pass has run.
type explanation = func() (Result, []Evidence, error)

// NewRecognizer prepares to run a model. Its networks load, and download if need be, on first use.
func NewRecognizer(model *Model, options Options) (*Recognizer, error) {
	e, err := NewExtractor(model.Recipe(), options)
	if err != nil {
		return nil, err
	}
	r := &Recognizer{streams: e.streams, cache: e.cache, scorer: timeline.Scorer{Classes: model.Classes(), Sequence: model.Sequence()}}
	if r.identity = sync.OnceValue(func() any { return model.Digest() }); r.scorer.Sequence != nil {
		r.classify = func(ctx context.Context, clip Clip, share int) (Result, error) {
			result, _, _, err := r.summarise(ctx, clip, share, SlideOptions{})
			return result, err
		}
		return r, nil
	}
	r.scorer.Score = func(ctx context.Context, bags [][][]float32) (verdict learn.Verdict, err error) {
		err = r.streams.Compute(ctx, func(*engine.Buffers) error {
			verdict, err = model.Score(bags)
			return err
		})
		return verdict, err
	}
	r.classify = func(ctx context.Context, clip Clip, share int) (Result, error) {
		features, err := e.toClassify(ctx, model, clip, share)
		if err != nil {
			return Result{}, err
		}
		return r.resultOf(ctx, model, features)
	}
	r.explain = func(ctx context.Context, pass *stream.Pass) (explanation, error) {
		return r.explainBySamples(ctx, model, pass)
	}
	return r, nil
}

// toClassify returns as much of a clip's features as the model needs. Those that are kept must be whole.
func (e *Extractor) toClassify(ctx context.Context, model *Model, clip Clip, share int) (*Features, error) {
	if !model.Recipe().StopsEarly() || e.streams.Features != "" || video.IsBag(clip.Path) {
		return e.cache.Extract(ctx, stream.Job{Clip: clip}, everyStream, share)
	}
	return e.streams.ExtractUntil(ctx, clip, share, func(first *Features) (sure bool) {
		return e.streams.Do(ctx, func() { _, sure = model.Early(first) }) == nil && sure
	})
}

func (r *Recognizer) resultOf(ctx context.Context, model *Model, features *Features) (result Result, err error) {
	err = r.streams.Compute(ctx, func(*engine.Buffers) error {
		result, err = model.Classify(features)
		return err
	})
	return result, err
}

// NewLabelRecognizer returns a recognizer that ranks any English labels with X-CLIP, with no training.
// Its probabilities compare only those labels. The network downloads on first use.
func NewLabelRecognizer(ctx context.Context, labels []string, options LabelOptions) (*Recognizer, error) {
	ranker, err := zeroshot.New(ctx, labels, options)
	if err != nil {
		return nil, err
	}
	cache, err := bulk.NewCachingExtractor(ranker.Extractor)
	if err != nil {
		return nil, err
	}
	wording := options
	wording.Options = Options{}
	identity := fmt.Sprintf("%q %#v", labels, wording)
	return &Recognizer{
		cache: cache, identity: func() any { return identity },
		streams: ranker.Extractor, scorer: timeline.Scorer{Classes: slices.Clone(labels), Score: ranker.Score},
		explain: func(ctx context.Context, pass *stream.Pass) (explanation, error) {
			return ranker.Join(ctx, pass, true), nil
		},
		classify: func(ctx context.Context, clip Clip, share int) (Result, error) {
			pass := ranker.NewPass(ctx)
			answer := ranker.Join(ctx, pass, false)
			if err := pass.Run(clip, share); err != nil {
				return Result{}, err
			}
			result, _, err := answer()
			return result, err
		},
	}, nil
}

// Kinetics400 returns the names of the classes that X-CLIP was trained on (Kay et al., 2017).
func Kinetics400() []string { return zeroshot.Kinetics400() }

// Load readies the networks now, in place of on first use.
func (r *Recognizer) Load(ctx context.Context) error { return r.streams.Load(ctx) }

// Classes returns the model's classes, or the labels. A second opinion may give a Kinetics name too.
func (r *Recognizer) Classes() []string { return slices.Clone(r.scorer.Classes) }

// Close frees the networks, unless they are [Shared]. No call may be under way.
func (r *Recognizer) Close() { r.streams.Close() }

// Classify names the action in one video. [IsVideoError] tells a fault of the file.
func (r *Recognizer) Classify(ctx context.Context, path string) (Result, error) {
	return r.answer(ctx, Clip{Path: path}, r.streams.Threads)
}

// ClassifyAll yields the result or the error of each video, in order, working on several at once.
func (r *Recognizer) ClassifyAll(ctx context.Context, clips []Clip) iter.Seq2[Result, error] {
	return engine.InOrder(ctx, r.streams.Engine, clips, r.answer)
}
