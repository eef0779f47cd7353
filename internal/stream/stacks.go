package stream

import (
	"maps"
	"slices"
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
	change   flow.Change // where the flow is steadied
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
		err := solveOwn()
		for i := 0; err == nil && i < len(all); i++ {
			err = all[i].solve()
		}
		if err != nil {
			return nil, err
		}
		stack, moving := make([]flow.Pair, s.Pairs), withoutRepeats(all)
		for i := range stack {
			// Too few pairs are repeated evenly, and share out the stack's time.
			stack[i] = moving[i*len(moving)/len(stack)].pair.Scaled(float32(len(moving)) / float32(len(all)))
		}
		return stack, nil
	}
}

// withoutRepeats leaves out the pairs that show one picture twice, as a recorder's do when its camera is slower than it.
func withoutRepeats(pairs []*pendingPair) []*pendingPair {
	const leastShare = 10 // of the most that changes, since compression alters a repeated picture a little
	most := slices.MaxFunc(pairs, func(a, b *pendingPair) int { return a.change.Blocks - b.change.Blocks }).change.Blocks
	return slices.DeleteFunc(slices.Clone(pairs), func(p *pendingPair) bool { return p.change.Blocks*leastShare < most })
}

func (s *stacker) solve(pairs []*pendingPair) error {
	if len(pairs) == 0 {
		return nil
	}
	return s.WithFlow(s.ctx, s.Solver, func(solve engine.Solve) error {
		var jobs, wanted []flow.Job
		for i, p := range pairs {
			if jobs = append(jobs, flow.NewJob(p.from.Gray, p.to.Gray)); s.Steady {
				p.change = flow.NewChange(p.from.Gray, p.to.Gray)
			}
			if !s.Steady || p.change.Blocks > 0 {
				wanted = append(wanted, jobs[i])
			}
		}
		if len(wanted) > 0 {
			if err := solve(wanted...); err != nil {
				return err
			}
		}
		for i, p := range pairs {
			if p.pair = flow.NewPair(jobs[i].Field, float32(s.Interval/(p.to.Time-p.from.Time))); p.change.Blocks > 0 {
				p.pair.Quieten(p.change)
			}
		}
		return nil
	})
}
