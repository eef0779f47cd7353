package svm

import (
	"context"
	"math/rand/v2"
	"slices"

	"actionrec/internal/vec"
)

// Joint solves Weston and Watkins' multi-class SVM, whose biases are part of the kernel:
//
//	min ½ Σₖ |wₖ|² + Σᵢ cᵢ Σₖ ξᵢₖ,   f_yᵢ(xᵢ) − fₖ(xᵢ) ≥ 1 − ξᵢₖ,   ξᵢₖ ≥ 0,   for k ≠ yᵢ
//
// Its dual has 0 ≤ αᵢₖ ≤ cᵢ, with βᵢₖ = −αᵢₖ and β_iyᵢ = Σₖ αᵢₖ, and maximises Σα − ½ tr(βᵀQβ). Each
// step solves for one sample's α exactly. Samples with a negative label take no part, and still get
// scores, which are Qβ. Both results are by class and then by sample.
func Joint(ctx context.Context, q [][]float32, labels []int, classes int, costs []float32, tolerance float32, random *rand.Rand) (beta, scores [][]float32, status Status) {
	beta, scores = vec.Matrix(classes, len(labels)), vec.Matrix(classes, len(labels))
	var targets []float32
	var rivals []int
	for ; !status.Converged && status.Steps < mostPasses && ctx.Err() == nil; status.Steps++ {
		var worst float32
		for _, i := range random.Perm(len(labels)) {
			label, c := labels[i], costs[i]
			if label < 0 {
				continue
			}
			var violation float32
			targets, rivals = targets[:0], rivals[:0]
			for k := range classes {
				alpha, shortfall := -beta[k][i], 1-scores[label][i]+scores[k][i]
				if k == label {
					continue
				}
				if (alpha > 0 || shortfall > 0) && (alpha < c || shortfall < 0) {
					violation = max(violation, shortfall, -shortfall)
				}
				if target := alpha + beta[label][i] + shortfall/q[i][i]; target > 0 || alpha > 0 {
					targets, rivals = append(targets, target), append(rivals, k)
				}
			}
			if worst = max(worst, violation); violation <= tolerance {
				continue
			}
			set := func(k int, value float32) {
				vec.Add(scores[k], value-beta[k][i], q[i])
				beta[k][i] = value
			}
			shift, total := balance(targets, c), float32(0)
			for r, k := range rivals {
				alpha := min(max(targets[r]-shift, 0), c)
				set(k, -alpha)
				total += alpha
			}
			set(label, total)
		}
		status.Converged, status.Violation = worst <= tolerance, float64(worst)
	}
	return beta, scores, status
}

// balance solves t = Σₖ clip(targetₖ − t, 0, c) by Newton's method, within a bracket.
func balance(targets []float32, c float32) (t float32) {
	low, high := float32(0), max(slices.Max(targets), 0)
	for range 50 {
		excess, slope := -t, float32(1)
		for _, target := range targets {
			if excess += min(max(target-t, 0), c); target > t && target-t < c {
				slope++
			}
		}
		if max(excess, -excess) <= 1e-6*(t+1e-3) {
			break
		}
		if excess > 0 {
			low = t
		} else {
			high = t
		}
		if t += excess / slope; t <= low || t >= high {
			t = (low + high) / 2
		}
	}
	return t
}
