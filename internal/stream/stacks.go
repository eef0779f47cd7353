package stream

import (
	"maps"
	"sync"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/recipe"
	"actionrec/video"
)

// longestGap is how many seconds may be missing between two stacks for the second to carry on from the first.
const longestGap = 0.15

// needFlow asks for each sample's stack, and returns what gives its flow. A recipe with no flow of its own gets the usual one.
func (s *Series) needFlow() func(video.Sample) future[[]flow.Pair] {
	f := s.Recipe.Stacks()
	s.plan.Pairs, s.plan.Interval, s.plan.Grey = f.Pairs, f.Interval, f.Size
	return once(s.Pass, f, func() *stacker { return &stacker{s.Pass, f, map[pairName]*pendingPair{}} }).claim
}

// A stacker solves each pair of a pass's frames once, however many stacks, streams and series it is in.
type stacker struct {
	*Pass
	recipe.Flow
	recent map[pairName]*pendingPair
}

type pairName struct {
	from, to float64 // the times of its frames
	box      video.Box
	plan     int // where there is a box, since plans cut theirs from frames of different sizes
}

type pendingPair struct {
	from, to *video.Frame
	solve    func() error // with the others that its stack was the first to claim
	pair     flow.Pair
}

// claim is called for samples in order of time, or nearly so where they are of several series.
func (s *stacker) claim(sample video.Sample) future[[]flow.Pair] {
	frames := sample.Stack
	maps.DeleteFunc(s.recent, func(name pairName, _ *pendingPair) bool { return name.to < frames[0].Time-s.Interval })
	var all, own []*pendingPair
	solveOwn := sync.OnceValue(func() error { return s.solve(own) })
	for i, to := range frames[1:] {
		name := pairName{from: frames[i].Time, to: to.Time, box: sample.Box}
		if s.Recipe.Follow {
			name.plan = sample.Plan
		}
		if s.recent[name] == nil {
			s.recent[name] = &pendingPair{from: frames[i], to: to, solve: solveOwn}
			own = append(own, s.recent[name])
		}
		all = append(all, s.recent[name])
	}
	return func() ([]flow.Pair, error) {
		// Its own pairs come first, since other samples are at work on the rest.
		stack, err := make([]flow.Pair, s.Pairs), solveOwn()
		for i := 0; err == nil && i < len(stack); i++ {
			p := all[i*len(all)/len(stack)] // a clip too short for a stack repeats its pairs evenly
			if err = p.solve(); err == nil {
				stack[i] = p.pair
			}
		}
		return stack, err
	}
}

func (s *stacker) solve(pairs []*pendingPair) error {
	if len(pairs) == 0 {
		return nil
	}
	return s.WithFlow(s.ctx, s.Solver, func(solve engine.Solve) error {
		jobs := make([]flow.Job, len(pairs))
		for i, p := range pairs {
			jobs[i] = flow.NewJob(p.from.Gray, p.to.Gray)
		}
		if err := solve(jobs...); err != nil {
			return err
		}
		for i, p := range pairs {
			p.pair = flow.NewPair(jobs[i].Field, float32(s.Interval/(p.to.Time-p.from.Time)))
		}
		return nil
	})
}
