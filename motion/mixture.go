package motion

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"actionrec/internal/vec"
)

// A Mixture is Gaussians with diagonal covariances.
type Mixture struct {
	Priors           []float32
	Means, Variances [][]float32
}

// varianceFloor is added to every variance, as scikit-learn's reg_covar is. The points have unit variance.
const varianceFloor = 1e-3

// moments are each Gaussian's sums of x, of x² and of 1, each point weighed by its posterior.
// They are all that both fitting and Fisher vectors need.
type moments [][]float32

func newMoments(gaussians, length int) moments { return vec.Matrix(gaussians, 2*length+1) }

// expand completes [x, x², 1] from the x at its start.
func expand(row []float32) {
	length := len(row) / 2
	for d, value := range row[:length] {
		row[length+d] = value * value
	}
	row[2*length] = 1
}

// gatherer returns a function that adds points to moments, and returns their log-likelihood.
// load writes x to the start of each row of dst.
func (m Mixture) gatherer(load func(dst, points [][]float32)) func(sums moments, points [][]float32) float64 {
	// A Gaussian's log density is linear in [x, x², 1].
	length := len(m.Means[0])
	weights := newMoments(len(m.Priors), length)
	for k, row := range weights {
		constant := math.Log(float64(m.Priors[k]))
		for d, mean := range m.Means[k] {
			variance := m.Variances[k][d]
			row[d], row[length+d] = mean/variance, -0.5/variance
			constant -= (float64(mean*mean/variance) + math.Log(2*math.Pi*float64(variance))) / 2
		}
		row[2*length] = float32(constant)
	}
	packed := vec.Pack(weights)
	return func(sums moments, points [][]float32) (likelihood float64) {
		const negligible = -12 // in logs, against the likeliest Gaussian
		x, logs, near := newMoments(batch, length), vec.Matrix(batch, len(sums)), make([]int, 0, len(sums))
		for part := range slices.Chunk(points, batch) {
			load(x, part)
			for _, row := range x[:len(part)] {
				expand(row)
			}
			packed.Products(logs, x[:len(part)])
			for i, row := range logs[:len(part)] {
				top, total := row[vec.Largest(row)], float32(0)
				near = near[:0]
				for k, log := range row {
					if log-top > negligible {
						row[k] = float32(math.Exp(float64(log - top)))
						total, near = total+row[k], append(near, k)
					}
				}
				for _, k := range near {
					vec.Add(sums[k], row[k]/total, x[i])
				}
				likelihood += float64(top) + math.Log(float64(total))
			}
		}
		return likelihood
	}
}

func copyRows(dst, points [][]float32) {
	for i, point := range points {
		copy(dst[i], point)
	}
}

// mixture returns the likeliest Gaussians. One that holds next to nothing becomes broad and unlikely.
func (sums moments) mixture(points int) Mixture {
	length := len(sums[0]) / 2
	m := Mixture{make([]float32, len(sums)), vec.Matrix(len(sums), length), vec.Matrix(len(sums), length)}
	for k, row := range sums {
		const least = 0.01
		count := max(row[2*length], least)
		m.Priors[k] = count / float32(points)
		for d := range length {
			mean := row[d] / count
			m.Means[k][d], m.Variances[k][d] = mean, max(row[length+d]/count-mean*mean, 0)+varianceFloor
			if count == least {
				m.Variances[k][d] = 1
			}
		}
	}
	return m
}

// FitMixture fits Gaussians to one or more points by expectation-maximisation, from k-means.
func FitMixture(ctx context.Context, points [][]float32, gaussians int, random *rand.Rand, threads int) Mixture {
	sums, row := newMoments(gaussians, len(points[0])), newMoments(1, len(points[0]))[0]
	_, owners := kMeans(ctx, points, gaussians, random, threads)
	for i, owner := range owners {
		copy(row, points[i])
		expand(row)
		vec.Add(sums[owner], 1, row)
	}
	return sums.mixture(len(points)).refine(ctx, points, 40, threads)
}

// refine stops early once a round adds less than 0.001 to a point's mean log-likelihood, as scikit-learn does.
func (m Mixture) refine(ctx context.Context, points [][]float32, rounds, threads int) Mixture {
	previous := math.Inf(-1)
	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		var sums [shares]moments
		var likelihoods [shares]float64
		gather := m.gatherer(copyRows)
		inShares(points, threads, func(share, _ int, points [][]float32) {
			sums[share] = newMoments(len(m.Priors), len(m.Means[0]))
			likelihoods[share] = gather(sums[share], points)
		})
		for share := 1; share < shares; share++ {
			likelihoods[0] += likelihoods[share]
			for k, row := range sums[share] {
				vec.Add(sums[0][k], 1, row)
			}
		}
		if m = sums[0].mixture(len(points)); likelihoods[0]-previous < 1e-3*float64(len(points)) {
			break
		}
		previous = likelihoods[0]
	}
	return m
}

// appendFisher appends the improved Fisher vector of the points behind some moments: every Gaussian's
// mean part and then every variance part, with signed square roots, at unit length. With u = (x − μ)/σ,
//
//	mean part = Σ γu / √π,   variance part = Σ γ(u² − 1) / √(2π)
func (m Mixture) appendFisher(dst []float32, sums moments) []float32 {
	length := len(m.Means[0])
	fisher := make([]float32, 2*len(sums)*length)
	for k, row := range sums {
		count, prior := float64(row[2*length]), float64(m.Priors[k])
		for d := range length {
			mean, variance, first, second := float64(m.Means[k][d]), float64(m.Variances[k][d]), float64(row[d]), float64(row[length+d])
			fisher[k*length+d] = float32((first - mean*count) / math.Sqrt(variance*prior))
			fisher[(len(sums)+k)*length+d] = float32(((second-2*mean*first+mean*mean*count)/variance - count) / math.Sqrt(2*prior))
		}
	}
	vec.RootUnit(fisher)
	return append(dst, fisher...)
}
