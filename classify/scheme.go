package classify

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"actionrec/internal/parallel"
	"actionrec/internal/svm"
	"actionrec/internal/vec"
)

// A Scheme is how SVMs tell many classes apart.
type Scheme string

// The schemes.
const (
	OneVersusRest Scheme = ""
	OneVersusOne  Scheme = "one-versus-one" // a vote of each pair of classes
	Joint         Scheme = "joint"          // one problem for all the classes, as Weston and Watkins pose it
)

func (s Scheme) known() bool { return s == OneVersusRest || s == OneVersusOne || s == Joint }

// outputs is the number of decision values.
func (s Scheme) outputs(classes int) int {
	if s == OneVersusOne {
		return classes * (classes - 1) / 2
	}
	return classes
}

func pairs(classes int) (all [][2]int) {
	for first := range classes {
		for second := first + 1; second < classes; second++ {
			all = append(all, [2]int{first, second})
		}
	}
	return all
}

// scores turns decision values into one score for each class.
func (s Scheme) scores(values []float64, classes int) []float64 {
	if s != OneVersusOne {
		return values
	}
	votes, margins := make([]float64, classes), make([]float64, classes)
	for i, pair := range pairs(classes) {
		if values[i] > 0 {
			votes[pair[0]]++
		} else {
			votes[pair[1]]++
		}
		margins[pair[0]] += values[i]
		margins[pair[1]] -= values[i]
	}
	// Margins break ties, and never outweigh a vote.
	for class, margin := range margins {
		votes[class] += margin / (3 * (math.Abs(margin) + 1))
	}
	return votes
}

const tolerance = 1e-3

func (t *Trainer) note(status svm.Status) {
	if !status.Converged {
		t.unsettled.Store(true)
	}
}

// Unsettled reports whether any solver so far ran out of passes before it converged.
func (t *Trainer) Unsettled() bool { return t.unsettled.Load() }

// solve trains on the samples of t.q whose label is not negative. For each output it
// returns the samples' coefficients, and every sample's decision value before [Trainer.offsets].
func (t *Trainer) solve(ctx context.Context, scheme Scheme, labels []int) (betas, values [][]float32) {
	c, classes := make([]float32, len(labels)), t.set.Classes
	for i, weight := range balancedWeights(labels) {
		c[i] = float32(t.settings.C * weight)
	}
	random := func(output int) *rand.Rand { return rand.New(rand.NewPCG(t.settings.Seed, uint64(output))) }
	if scheme == Joint {
		betas, values, status := svm.Joint(ctx, t.q, labels, classes, c, tolerance, random(0))
		t.note(status)
		return betas, values
	}
	outputs, allPairs := scheme.outputs(classes), pairs(classes)
	betas, values = vec.Matrix(outputs, len(labels)), vec.Matrix(outputs, len(labels))
	parallel.For(outputs, t.settings.Threads, func(output int) {
		if ctx.Err() != nil {
			return
		}
		y := make([]int8, len(labels))
		for i, label := range labels {
			switch {
			case scheme == OneVersusOne:
				y[i] = [...]int8{0, 1, -1}[1+slices.Index(allPairs[output][:], label)]
			case label == output:
				y[i] = 1
			case label >= 0:
				y[i] = -1
			}
		}
		t.note(svm.Descend(betas[output], values[output], t.q, y, c, tolerance, random(output)))
	})
	return betas, values
}
