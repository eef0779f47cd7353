package svm

import "math"

// SMO solves the soft-margin SVM with a free bias, as LIBSVM does. With β = αy:
//
//	max Σ yᵢβᵢ − ½ βᵀGβ,   0 ≤ yᵢβᵢ ≤ c,   Σ βᵢ = 0
//
// G is n by n. The first positives samples have y = 1 and the rest y = −1, and there
// must be some of each. The decision value of x is Σ βᵢ⟨xᵢ, x⟩ + bias. Pairs are
// chosen by second-order gain (Fan, Chen and Lin, 2005).
func SMO(gram []float64, n, positives int, c, tolerance float64) (beta []float64, bias float64, status Status) {
	beta = make([]float64, n)
	// residual[i] = yᵢ − (Gβ)ᵢ is the bias that would put sample i on its margin.
	residual, low, high := make([]float64, n), make([]float64, n), make([]float64, n)
	for i := range n {
		if i < positives {
			residual[i], high[i] = 1, c
		} else {
			residual[i], low[i] = -1, -c
		}
	}
	var top, bottom float64
	for ; ; status.Steps++ {
		up := -1
		top, bottom = math.Inf(-1), math.Inf(1)
		for i, r := range residual {
			if beta[i] < high[i] && r > top {
				up, top = i, r
			}
		}
		if up < 0 {
			return beta, 0, status // only where G is not finite
		}
		row, down, bestGain, step := gram[up*n:][:n], -1, 0.0, 0.0
		for j, r := range residual {
			if beta[j] <= low[j] {
				continue
			}
			bottom = min(bottom, r)
			if gap := top - r; gap > 0 {
				curvature := max(row[up]+gram[j*n+j]-2*row[j], 1e-12)
				if gap*gap > bestGain*curvature {
					down, bestGain, step = j, gap*gap/curvature, gap/curvature
				}
			}
		}
		status.Violation = max(top-bottom, 0)
		if status.Converged = status.Violation < tolerance; status.Converged || down < 0 || status.Steps == 1000*n {
			break
		}
		step = min(step, high[up]-beta[up], beta[down]-low[down])
		beta[up], beta[down] = moveTowards(beta[up], high[up], step), moveTowards(beta[down], low[down], -step)
		for k, other := range gram[down*n:][:n] {
			residual[k] -= step * (row[k] - other)
		}
	}

	free := 0
	for i, b := range beta {
		if b > low[i] && b < high[i] {
			bias += residual[i]
			free++
		}
	}
	if free == 0 {
		return beta, (top + bottom) / 2, status
	}
	return beta, bias / float64(free), status
}

// moveTowards lands exactly on the bound, where rounding might leave a sample just free.
func moveTowards(value, bound, step float64) float64 {
	if step == bound-value {
		return bound
	}
	return value + step
}
