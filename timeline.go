package actionrec

import (
	"context"

	"actionrec/internal/timeline"
	"actionrec/video"
)

// Timeline slides a window along a video, and returns its actions in order, with [Unknown] between them. Windows
// share their samples' features, and stop at cuts. An update's result is that of the window round it.
func (r *Recognizer) Timeline(ctx context.Context, clip Clip, options SlideOptions) ([]Segment, error) {
	return r.timeline(ctx, clip, r.streams.Threads, options)
}

// Analyse returns what [Recognizer.Explain] and [Recognizer.Timeline] do, from one decoding of the video.
func (r *Recognizer) Analyse(ctx context.Context, clip Clip, options SlideOptions) (Result, []Evidence, []Segment, error) {
	if r.scorer.Sequence != nil {
		return r.summarise(ctx, clip, r.streams.Threads, options)
	} else if options.NoReject {
		r = r.Alone()
	}
	pass := r.streams.NewPass(ctx)
	segments := timeline.Join(ctx, pass, clip.Start, r.scorerOfWindows(ctx, options), options)
	explained, err := r.explain(ctx, pass)
	if err == nil {
		err = pass.Run(clip, r.streams.Threads)
	}
	if err != nil {
		return Result{}, nil, nil, err
	}
	result, evidence, err := r.reviewed(ctx, clip, explained)
	return result, evidence, segments(), err
}

// Watch names the action in live video five times a second, until the feed or ctx ends. Where it or
// options.Tell cannot keep up, it drops whole samples. A label stays until another has clearly led for a while.
func (r *Recognizer) Watch(ctx context.Context, feed video.Feed, options SlideOptions) error {
	if r.second == nil || options.NoReject {
		return timeline.Watch(ctx, r.streams, feed, r.scorer, options)
	}
	scorer, stop := r.second.Live(ctx, r.scorer)
	defer stop()
	return timeline.Watch(ctx, r.streams, feed, scorer, options)
}

// Annotate writes a clip as H.264 at a steady frame rate, without sound, with its timeline's labels drawn on it.
// It replaces no file but one that it wrote. progress, which may be nil, is told the seconds done and the seconds in all.
func (r *Recognizer) Annotate(ctx context.Context, path string, clip Clip, segments []Segment, progress func(done, total float64)) error {
	return timeline.Annotate(ctx, r.streams.Engine, path, clip, segments, progress)
}
