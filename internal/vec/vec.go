// Package vec is float32 linear algebra on plain slices: gonum's routines, and vector kernels where those are too slow.
package vec

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
)

var blas gonum.Implementation

// Dot returns the inner product of vectors of one length.
func Dot(x, y []float32) float32 {
	whole := len(x) &^ (strip - 1)
	if whole == len(x) {
		return chosen.dot(x, y[:whole])
	}
	return chosen.dot(x[:whole], y[:whole]) + dot(x[whole:], y[whole:])
}

// Add adds weight times x to dst.
func Add(dst []float32, weight float32, x []float32) {
	whole := len(dst) &^ (strip - 1)
	if whole > 0 && weight != 0 {
		chosen.add(dst[:whole], weight, x[:whole])
	}
	if whole < len(dst) {
		add(dst[whole:], weight, x[whole:])
	}
}

// Difference returns x − y.
func Difference(x, y []float32) []float32 {
	d := slices.Clone(x)
	Add(d, -1, y)
	return d
}

// Cosine returns the cosine of the angle between two vectors, or 0 if either is zero.
func Cosine(x, y []float32) float64 {
	lengths := math.Sqrt(float64(Dot(x, x)) * float64(Dot(y, y)))
	if lengths == 0 {
		return 0
	}
	return float64(Dot(x, y)) / lengths
}

// Scale multiplies x by a factor.
func Scale(x []float32, factor float32) { blas.Sscal(len(x), factor, x, 1) }

// Unit scales x to unit length, unless it is zero.
func Unit(x []float32) {
	if square := Dot(x, x); square > 0 {
		Scale(x, float32(1/math.Sqrt(float64(square))))
	}
}

// Mean returns the mean of one or more vectors.
func Mean(vectors [][]float32) []float32 {
	mean := make([]float32, len(vectors[0]))
	for _, x := range vectors {
		Add(mean, 1/float32(len(vectors)), x)
	}
	return mean
}

// ExactMean is [Mean] summed in 64 bits, so that a value which all the vectors share comes out as it is.
func ExactMean(vectors [][]float32) []float32 {
	sums, mean := make([]float64, len(vectors[0])), make([]float32, len(vectors[0]))
	for _, x := range vectors {
		for i, value := range x {
			sums[i] += float64(value)
		}
	}
	for i, sum := range sums {
		mean[i] = float32(sum / float64(len(vectors)))
	}
	return mean
}

// RootUnit replaces x by its signed square root, at unit length.
func RootUnit(x []float32) {
	for i, value := range x {
		x[i] = float32(math.Copysign(math.Sqrt(math.Abs(float64(value))), float64(value)))
	}
	Unit(x)
}

// Evenly returns n indices below total at even steps, or all of them if there are no more.
func Evenly(total, n int) []int {
	indices := make([]int, min(n, total))
	for i := range indices {
		indices[i] = (2*i + 1) * total / (2 * len(indices))
	}
	return indices
}

// Spread returns the items that [Evenly] chooses.
func Spread[T any](items []T, n int) (chosen []T) {
	for _, i := range Evenly(len(items), n) {
		chosen = append(chosen, items[i])
	}
	return chosen
}
