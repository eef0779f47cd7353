package actionrec

import (
	"context"
	"math"

	"actionrec/decode"
	"actionrec/motion/track"
)

// trackInterval is the time between the frames that are tracked, as near as a video allows.
const trackInterval = 1.0 / 25

// track decodes the clip for the [Trajectories] streams, once for all that differ only in vocabulary.
func (e *Extractor) track(ctx context.Context, clip Clip, mirror bool, share int, sinks []sink) error {
	shared := map[int]bool{}
	for i, m := range e.motion {
		if m.Input != Trajectories || shared[i] {
			continue
		}
		var listeners []sink
		for j, other := range e.motion {
			if other.Input == Trajectories && other.Size == m.Size && other.Solver == m.Solver {
				shared[j], listeners = true, append(listeners, sinks[j])
			}
		}
		if err := e.follow(ctx, clip, m.Stream, mirror, share, listeners); err != nil {
			return err
		}
	}
	return nil
}

func (e *Extractor) follow(ctx context.Context, clip Clip, s Stream, mirror bool, share int, sinks []sink) error {
	var tracker track.Tracker
	var last *track.Frame
	reached := math.Inf(-1)
	plan := decode.Plan{EveryFrame: true, Pairs: 1, Interval: trackInterval, Grey: s.Size, ShrinkOnly: true, Mirror: mirror}
	return e.budget.fanOut(ctx, e.decoder, clip, plan, share, func(sample decode.Sample) task {
		// At a high frame rate pairs overlap, and only a chain of them is followed.
		if sample.Stack[0].Time < reached {
			return func(context.Context) (func() error, error) { return nil, nil }
		}
		if last == nil {
			last = track.NewFrame(sample.Stack[0].Gray)
		}
		from, to := last, track.NewFrame(sample.Stack[1].Gray)
		last, reached = to, sample.Stack[1].Time
		return func(context.Context) (func() error, error) {
			var step *track.Step
			err := e.budget.do(func(w *worker) error {
				solver, err := w.tracking.get(s.Solver, from.Rect.Size())
				if err == nil {
					step, err = track.Analyse(solver, from, to)
				}
				return err
			})
			return func() error {
				return e.budget.do(func(*worker) error {
					descriptors := tracker.Advance(step)
					for _, add := range sinks {
						add(descriptors)
					}
					return nil
				})
			}, err
		}
	})
}
