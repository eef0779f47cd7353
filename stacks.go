package actionrec

import (
	"sync"

	"actionrec/flow"
	"actionrec/video"
)

// longestGap is how many seconds may be missing between two stacks for the second to carry on from the first.
const longestGap = 0.15

// A stacker solves each pair of frames once, however many stacks it is in.
type stacker struct {
	recipe *FlowRecipe
	budget budget
	recent map[[2]*video.Frame]*pendingPair
}

func newStacker(recipe *FlowRecipe, budget budget) *stacker {
	return &stacker{recipe, budget, map[[2]*video.Frame]*pendingPair{}}
}

type pendingPair struct {
	from, to *video.Frame
	solved   chan struct{}
	pair     flow.Pair
	err      error
}

// A stackFunc solves the pairs that no earlier sample has, waits for the others, and gives the stack.
type stackFunc func() ([]flow.Pair, error)

// claim is called for each sample in order. It returns nil for one with no stack.
func (s *stacker) claim(frames []*video.Frame) stackFunc {
	if frames == nil {
		return nil
	}
	for key := range s.recent {
		if key[0].Time < frames[0].Time {
			delete(s.recent, key)
		}
	}
	var all, own []*pendingPair
	for i := range len(frames) - 1 {
		key := [2]*video.Frame(frames[i:])
		if s.recent[key] == nil {
			s.recent[key] = &pendingPair{from: key[0], to: key[1], solved: make(chan struct{})}
			own = append(own, s.recent[key])
		}
		all = append(all, s.recent[key])
	}
	return sync.OnceValues(func() ([]flow.Pair, error) {
		s.solve(own)
		stack := make([]flow.Pair, s.recipe.Pairs)
		for i := range stack {
			// A clip too short for a stack repeats its pairs evenly.
			p := all[i*len(all)/len(stack)]
			if <-p.solved; p.err != nil {
				return nil, p.err
			}
			stack[i] = p.pair
		}
		return stack, nil
	})
}

func (s *stacker) solve(pairs []*pendingPair) {
	if len(pairs) == 0 {
		return
	}
	err := s.budget.do(func(w *worker) error {
		size := pairs[0].from.Rect.Size()
		solver, err := w.stacking.get(s.recipe.Solver, size)
		if err != nil {
			return err
		}
		for i, p := range pairs {
			field := flow.NewField(size.X, size.Y)
			if i > 0 && pairs[i-1].to == p.from {
				solver.Next(field, p.to.Gray)
			} else {
				solver.Solve(field, p.from.Gray, p.to.Gray)
			}
			p.pair = flow.NewPair(field, float32(s.recipe.Interval/(p.to.Time-p.from.Time)))
		}
		return nil
	})
	for _, p := range pairs {
		p.err = err
		close(p.solved)
	}
}
