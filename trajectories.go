package actionrec

import (
	"context"
	"image"
	"math"

	"actionrec/flow"
	"actionrec/motion/track"
	"actionrec/video"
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
	f := newFollower(s, e.budget)
	plan := video.Plan{EveryFrame: true, Pairs: 1, Interval: trackInterval, Grey: s.Size, ShrinkOnly: true, Mirror: mirror}
	return e.budget.fanOut(ctx, e.decoder, clip, plan, share, func(sample video.Sample) task {
		advance := f.claim(sample.Stack, func(frame *video.Frame) *image.Gray { return frame.Gray })
		return func(context.Context) (func() error, error) {
			descriptors, err := advance()
			return func() error {
				return e.budget.do(func(*worker) error {
					for _, add := range sinks {
						add(descriptors)
					}
					return nil
				})
			}, err
		}
	})
}

// A follower tracks points through a chain of frames.
type follower struct {
	solver   flow.Params
	budget   budget
	tracker  *track.Tracker
	last     *track.Frame
	reached  float64 // the time of last
	previous chan struct{}
}

func newFollower(s Stream, b budget) *follower {
	f := &follower{solver: s.Solver, budget: b, reached: math.Inf(-1), previous: make(chan struct{})}
	close(f.previous)
	return f
}

// claim is called for each stack in order. The function that it returns must be called,
// and gives the descriptors of the trajectories that end in the stack.
func (f *follower) claim(stack []*video.Frame, picture func(*video.Frame) *image.Gray) func() ([][]float32, error) {
	if stack[0].Time-f.reached > longestGap {
		f.tracker, f.last, f.reached = new(track.Tracker), track.NewFrame(picture(stack[0])), stack[0].Time
	}
	// Where stacks overlap, only a chain of their pairs is followed.
	chain := []*track.Frame{f.last}
	for i, frame := range stack[1:] {
		if stack[i].Time >= f.reached {
			f.last, f.reached = track.NewFrame(picture(frame)), frame.Time
			chain = append(chain, f.last)
		}
	}
	tracker, before, done := f.tracker, f.previous, make(chan struct{})
	f.previous = done
	return func() (descriptors [][]float32, err error) {
		defer close(done)
		steps := make([]*track.Step, len(chain)-1)
		err = f.budget.do(func(w *worker) error {
			solver, err := w.tracking.get(f.solver, chain[0].Rect.Size())
			for i := 0; err == nil && i < len(steps); i++ {
				steps[i], err = track.Analyse(solver, chain[i], chain[i+1])
			}
			return err
		})
		if <-before; err != nil {
			return nil, err
		}
		f.budget.run(func() {
			for _, step := range steps {
				descriptors = append(descriptors, tracker.Advance(step)...)
			}
		})
		return descriptors, nil
	}
}
