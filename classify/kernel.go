package classify

import (
	"math"
	"slices"

	"actionrec/internal/parallel"
	"actionrec/internal/vec"
)

// A kernel is one stream's linear kernel, centred and scaled to a mean diagonal of
// 1, so that no stream outweighs another by the size of its features.
type kernel struct {
	mean   []float32
	factor float32
	points [][]float32 // factor·(descriptor − mean)
	gram   [][]float32
}

func matrix(rows, columns int) [][]float32 {
	return slices.Collect(slices.Chunk(make([]float32, rows*columns), columns))
}

func centred(descriptor, mean []float32, factor float32) []float32 {
	point := vec.Difference(descriptor, mean)
	vec.Scale(point, factor)
	return point
}

func newKernel(descriptors [][]float32, threads int) *kernel {
	n := len(descriptors)
	k := &kernel{mean: vec.Mean(descriptors), gram: matrix(n, n)}
	var spread float64
	for _, descriptor := range descriptors {
		point := centred(descriptor, k.mean, 1)
		k.points = append(k.points, point)
		spread += float64(vec.Dot(point, point)) / float64(n)
	}
	// A stream that is the same for every sample holds only rounding error, which must not be scaled up.
	if spread > 1e-9*float64(vec.Dot(k.mean, k.mean)) {
		k.factor = float32(1 / math.Sqrt(spread))
	}
	for _, point := range k.points {
		vec.Scale(point, k.factor)
	}
	// A band of rows stays in cache while the other points stream past it.
	const band = 16
	parallel.For((n+band-1)/band, threads, func(b int) {
		for j := b * band; j < n; j++ {
			for i := b * band; i < min((b+1)*band, j+1); i++ {
				dot := vec.Dot(k.points[i], k.points[j])
				k.gram[i][j], k.gram[j][i] = dot, dot
			}
		}
	})
	return k
}

// combine writes the weighted sum of the kernels to q, plus the 1 that gives the SVM its bias.
func combine(q [][]float32, kernels []*kernel, weights []float64) {
	for i, row := range q {
		for j := range row {
			row[j] = 1
		}
		for stream, k := range kernels {
			vec.Add(row, float32(weights[stream]), k.gram[i])
		}
	}
}

// plane returns the stream's part of a solution, as a function of raw descriptors.
func (k *kernel) plane(beta []float32, weight float64) (plane []float32, offset float32) {
	plane = make([]float32, len(k.mean))
	for i, b := range beta {
		vec.Add(plane, b*float32(weight)*k.factor, k.points[i])
	}
	return plane, -vec.Dot(plane, k.mean)
}
