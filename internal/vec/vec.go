// Package vec gives gonum's float32 routines the signatures of plain slices.
package vec

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
)

var blas gonum.Implementation

// Dot returns the inner product of vectors of one length.
func Dot(x, y []float32) float32 { return blas.Sdot(len(x), x, 1, y, 1) }

// Add adds weight times x to dst.
func Add(dst []float32, weight float32, x []float32) { blas.Saxpy(len(dst), weight, x, 1, dst, 1) }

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
