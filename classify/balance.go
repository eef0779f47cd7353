package classify

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"actionrec/internal/vec"
)

// balancedWeights returns a weight for each sample, so that every class weighs the same and
// the mean is 1. A sample with a negative label takes no part, and weighs nothing.
func balancedWeights(labels []int) []float64 {
	sizes, total := map[int]int{}, 0
	for _, label := range labels {
		if label >= 0 {
			sizes[label]++
			total++
		}
	}
	weights := make([]float64, len(labels))
	for i, label := range labels {
		if label >= 0 {
			weights[i] = float64(total) / float64(len(sizes)*sizes[label])
		}
	}
	return weights
}

// offsets returns what to add to each output, so that a small class is not at a disadvantage.
//
// Weights alone cannot do that where every training sample is on its margin, as is usual with long
// descriptors. The mean of a class of n samples holds 1/n of a sample's novelty, which the plane
// learns and no new sample shares, so new samples fall short of the margin by more where n is small.
// Moving each plane by half the difference would put it midway between new samples again.
func (t *Trainer) offsets(betas [][]float32, labels []int) []float32 {
	// On real clips, the whole move lets a tiny class take clips from several large ones.
	const trust = 0.75
	sizes := make([]float32, t.set.Classes)
	for i, label := range labels {
		if label >= 0 && !t.set.isCopy(i) {
			sizes[label]++
		}
	}
	var novelty float32
	for stream, k := range t.kernels {
		novelty += float32(t.weights[stream]) * k.novelty
	}
	if t.deformed {
		novelty *= t.embedding.scale
	}
	// Only a class of at most half the size of the largest is helped. Between nearly equal ones the move costs accuracy.
	shortfalls, largest := make([]float32, len(labels)), slices.Max(sizes)
	for i, label := range labels {
		if label >= 0 && sizes[label] > 0 && sizes[label] <= largest/2 {
			shortfalls[i] = novelty * (1/sizes[label] - 1/largest)
		}
	}
	offsets := make([]float32, len(betas))
	for output, beta := range betas {
		// Beyond a margin, the other side's own training samples would be wrong.
		offsets[output] = min(max(trust*vec.Dot(beta, shortfalls)/2, -1), 1)
	}
	return offsets
}

// oneOfEachGroup returns the samples that novelty is measured on, up to a number that takes milliseconds.
func oneOfEachGroup(groups []string) (samples []int) {
	const most = 256
	seen := map[string]bool{}
	for i, group := range groups {
		if !seen[group] {
			seen[group], samples = true, append(samples, i)
		}
	}
	return vec.Spread(samples, most)
}

// noveltyOf returns the mean squared distance from one of the samples to the span of the others, which is 1/(Q⁻¹)ᵢᵢ.
func noveltyOf(gram [][]float32, samples []int) (novelty float32) {
	const ridge = 1e-4 // above the rounding of 32 bits, so that Q has an inverse
	n := len(samples)
	q := mat.NewSymDense(n, nil)
	for a, i := range samples {
		for b, j := range samples[:a] {
			q.SetSym(a, b, float64(gram[i][j])+1)
		}
		q.SetSym(a, a, float64(gram[i][i])+1+ridge)
	}
	var factor mat.Cholesky
	if n < 2 || !factor.Factorize(q) || factor.InverseTo(q) != nil {
		return 0
	}
	for a := range n {
		novelty += float32(1 / q.At(a, a) / float64(n))
	}
	return novelty
}
