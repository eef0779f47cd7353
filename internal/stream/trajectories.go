package stream

import (
	"cmp"
	"math"
	"sync"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/motion"
	"actionrec/motion/track"
	"actionrec/recipe"
	"actionrec/video"
)

// trajectories is the stream of improved dense trajectories, which it follows through every frame.
type trajectories struct{ encoding }

func init() {
	constructors[recipe.Trajectories] = func(_ *Extractor, s recipe.Stream, _ []string) (stream, error) {
		if s.ReadsFlow() || s.ReadsSamples() {
			return nil, errSettings(s)
		}
		e, err := newEncoding(s, track.Layout(), map[motion.Encoding]int{motion.Fisher: 256, motion.BagOfWords: 4000})
		return trajectories{e}, err
	}
}

// trackInterval is the time between the frames that are tracked, as near as a video allows.
const trackInterval = 1.0 / 25

// observe tracks once for all the streams that differ only in vocabulary, and for all of a pass's series.
func (t trajectories) observe(s *Series) (*plan, observer) {
	c := once(s.Pass, [2]any{t.Size, t.Solver}, func() *frameChain {
		frames := video.Plan{EveryFrame: true, Pairs: 1, Interval: trackInterval, Grey: t.Size, ShrinkOnly: true, Mirror: s.plan.Mirror}
		return &frameChain{Pass: s.Pass, plan: s.addPlan(frames), solver: t.Solver, reached: math.Inf(-1), index: -1}
	})
	return c.plan, c.extend
}

func (t trajectories) accumulate(p *Pass, _ int, put Sink) accumulator { return t.encode(p, put) }

// A frameChain tracks points from each pair of frames to the pair that starts where it ends.
type frameChain struct {
	*Pass
	plan    *plan
	solver  flow.Params
	tracker *track.Tracker
	last    *track.Frame
	reached float64 // the time of last

	index  int // of the latest sample
	latest future[any]
}

// extend observes the descriptors of the trajectories that end in a sample's pair.
func (c *frameChain) extend(sample video.Sample) future[any] {
	if sample.Index == c.index {
		return c.latest
	}
	first, second := sample.Stack[0], sample.Stack[1]
	if first.Time-c.reached > longestGap {
		c.tracker, c.last, c.reached = new(track.Tracker), track.NewFrame(first.Gray), first.Time
	}
	tracker, from, before := c.tracker, c.last, c.latest
	// Above 25 frames a second pairs overlap, and only some are links of the chain.
	if first.Time >= c.reached {
		c.last, c.reached = track.NewFrame(second.Gray), second.Time
	}
	to := c.last
	c.index, c.latest = sample.Index, sync.OnceValues(func() (_ any, err error) {
		var step *track.Step
		var descriptors [][]float32
		if to != from {
			err = c.WithFlow(c.ctx, c.solver, func(solve engine.Solve) (err error) {
				step, err = track.Analyse(solve, from, to)
				return err
			})
		}
		if before != nil {
			_, earlier := before()
			err = cmp.Or(earlier, err)
		}
		if err == nil && step != nil {
			err = c.Do(c.ctx, func() { descriptors = tracker.Advance(step) })
		}
		return descriptors, err
	})
	return c.latest
}
