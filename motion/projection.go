package motion

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"actionrec/internal/vec"
)

// A Projection takes points to their principal components, each at unit variance.
type Projection struct {
	Mean []float32
	Axes [][]float32 // the strongest first, each divided by the deviation along it
}

// FitProjection finds the given number of components of one or more points.
func FitProjection(points [][]float32, components, threads int) Projection {
	p, columns := Projection{Mean: vec.Mean(points)}, vec.Transpose(points)
	for d, column := range columns {
		for i := range column {
			column[i] -= p.Mean[d]
		}
	}
	covariance := mat.NewSymDense(len(columns), nil)
	for i, row := range vec.Gram(columns, nil, threads) {
		for j, value := range row {
			covariance.SetSym(i, j, float64(value)/float64(max(len(points)-1, 1)))
		}
	}
	var eigen mat.EigenSym
	var vectors mat.Dense
	eigen.Factorize(covariance, true)
	eigen.VectorsTo(&vectors)
	variances := eigen.Values(nil)
	p.Axes = vec.Matrix(components, len(columns))
	for c, axis := range p.Axes {
		which := len(columns) - 1 - c
		// The floor keeps a direction that too few points span from being magnified without end.
		deviation := math.Sqrt(max(variances[which], 1e-6))
		for d := range axis {
			axis[d] = float32(vectors.At(d, which) / deviation)
		}
	}
	return p
}

// projector returns a function that writes the components of points to the start of dst's rows.
func (p Projection) projector() func(dst, points [][]float32) {
	axes, offsets := vec.Pack(p.Axes), vec.Matrix(1, len(p.Axes))
	axes.Products(offsets, [][]float32{p.Mean})
	return func(dst, points [][]float32) {
		axes.Products(dst, points)
		for _, row := range dst[:len(points)] {
			vec.Add(row[:len(p.Axes)], -1, offsets[0])
		}
	}
}
