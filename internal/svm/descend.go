package svm

import (
	"math/rand/v2"
	"slices"

	"actionrec/internal/vec"
)

const mostPasses = 1000

// Descend solves the hinge-loss SVM whose bias is part of the kernel, by dual
// coordinate descent as LIBLINEAR does (Hsieh et al., 2008, algorithm 1). With β = αy:
//
//	max Σ yᵢβᵢ − ½ βᵀQβ,   0 ≤ yᵢβᵢ ≤ c
//
// Samples with y = 0 take no part, and still get a score: scores is Qβ.
// The diagonal of Q must be positive.
func Descend(q [][]float32, y []int8, c, tolerance float32, random *rand.Rand) (beta, scores []float32, status Status) {
	beta, scores = make([]float32, len(y)), make([]float32, len(y))
	var all []int
	for i := range y {
		if y[i] != 0 {
			all = append(all, i)
		}
	}
	active := slices.Clone(all)
	for ; !status.Converged && status.Steps < mostPasses; status.Steps++ {
		random.Shuffle(len(active), func(i, j int) { active[i], active[j] = active[j], active[i] })
		whole, moving, worst := len(active) == len(all), active[:0], float32(0)
		for _, i := range active {
			sign := float32(y[i])
			alpha, shortfall := sign*beta[i], 1-sign*scores[i]
			if (alpha == 0 && shortfall <= 0) || (alpha == c && shortfall >= 0) {
				continue // it rests on a bound, and is left out until the rest have settled
			}
			moving, worst = append(moving, i), max(worst, shortfall, -shortfall)
			if max(shortfall, -shortfall) > tolerance {
				next := sign * min(max(alpha+shortfall/q[i][i], 0), c)
				vec.Add(scores, next-beta[i], q[i])
				beta[i] = next
			}
		}
		active, status.Violation = moving, float64(worst)
		// Samples that were left out may need to move by now, so settling further would be wasted.
		if status.Converged = whole && worst <= tolerance; worst <= tolerance || status.Steps%5 == 4 {
			active = append(active[:0], all...)
		}
	}
	return beta, scores, status
}
