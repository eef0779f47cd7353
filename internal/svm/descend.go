package svm

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"actionrec/internal/vec"
)

const mostPasses = 1000

// Descend solves the hinge-loss SVM whose bias is part of the kernel, by dual
// coordinate descent as LIBLINEAR does (Hsieh et al., 2008, algorithm 1). With β = αy:
//
//	max Σ yᵢβᵢ − ½ βᵀQβ,   0 ≤ yᵢβᵢ ≤ cᵢ
//
// It writes β, and the scores Qβ, to slices of zeros. Samples with y = 0 take no part,
// and still get a score. The diagonal of Q must be positive.
//
// Most samples never leave β = 0, so each round settles only those that have, and the worst
// of the rest, on their own block of Q. A row of Q is then read once a round, and not once a step.
func Descend(beta, scores []float32, q [][]float32, y []int8, c []float32, tolerance float32, random *rand.Rand) (status Status) {
	violation := func(i int) float32 { return violationOf(float32(y[i]), beta[i], scores[i], c[i]) }
	var working, outside []int
	var block []float32
	for ; status.Steps < mostPasses; status.Steps++ {
		var worst float32
		working, outside = working[:0], outside[:0]
		for i := range y {
			if y[i] == 0 {
				continue
			}
			if worst = max(worst, violation(i)); beta[i] != 0 && float32(y[i])*beta[i] < c[i] {
				working = append(working, i)
			} else if violation(i) > tolerance {
				outside = append(outside, i)
			}
		}
		if status.Converged, status.Violation = worst <= tolerance, float64(worst); status.Converged {
			break
		}
		if room := max(len(working), 256); len(outside) > room {
			// At the start all are equally bad, and the shuffle then mixes the classes.
			random.Shuffle(len(outside), func(i, j int) { outside[i], outside[j] = outside[j], outside[i] })
			slices.SortFunc(outside, func(i, j int) int { return cmp.Or(cmp.Compare(violation(j), violation(i)), cmp.Compare(y[j], y[i])) })
			outside = outside[:room]
		}
		working = append(working, outside...)
		slices.Sort(working)

		n := len(working)
		block = slices.Grow(block[:0], n*n)[:n*n]
		part := vec.Matrix(4, n)
		for a, i := range working {
			part[0][a], part[1][a], part[2][a], part[3][a] = float32(y[i]), beta[i], scores[i], c[i]
			row, from := block[a*n:][:n], q[i]
			for b, j := range working {
				row[b] = from[j]
			}
		}
		// Settling further would be wasted while others may still have to move.
		settle(block, part[0], part[1], part[2], part[3], max(worst/50, tolerance/2), random)
		for a, i := range working {
			vec.Add(scores, part[1][a]-beta[i], q[i])
			beta[i] = part[1][a]
		}
	}
	return status
}

// violationOf is zero for a sample that rests on a bound.
func violationOf(sign, beta, score, c float32) float32 {
	alpha, shortfall := sign*beta, 1-sign*score
	if (alpha == 0 && shortfall <= 0) || (alpha == c && shortfall >= 0) {
		return 0
	}
	return max(shortfall, -shortfall)
}

func settle(block, signs, beta, scores, c []float32, tolerance float32, random *rand.Rand) {
	const passes = 200
	n := len(signs)
	order := random.Perm(n)
	for pass, moved := 0, true; moved && pass < passes; pass++ {
		moved = false
		random.Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
		for _, i := range order {
			if sign := signs[i]; violationOf(sign, beta[i], scores[i], c[i]) > tolerance {
				next := sign * min(max(sign*beta[i]+(1-sign*scores[i])/block[i*n+i], 0), c[i])
				vec.Add(scores, next-beta[i], block[i*n:])
				beta[i], moved = next, true
			}
		}
	}
}
