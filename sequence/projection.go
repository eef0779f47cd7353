package sequence

import (
	"math"
	"math/rand/v2"

	"actionrec/internal/vec"
)

// A projection takes a stream's features to the few directions in which they vary most, at a mean squared length of about 1.
type projection struct {
	Mean []float32
	Axes vec.Rows
}

// fitProjection finds the directions by subspace iteration (Halko, Martinsson and Tropp, 2011). They need no order, since what follows is linear.
func fitProjection(features [][]byte, directions, threads int) projection {
	const rounds = 4
	points := vec.Matrix(len(features), len(features[0]))
	for i, feature := range features {
		unpack(points[i], feature)
	}
	p, spread := projection{Mean: vec.ExactMean(points)}, 0.0
	for _, point := range points {
		vec.Add(point, -1, p.Mean)
		spread += float64(vec.Dot(point, point)) / float64(len(points))
	}
	random, packed := rand.New(rand.NewPCG(0, 0)), vec.Pack(points)
	shares := vec.Matrix(min(directions, len(p.Mean)), len(points))
	for _, row := range shares {
		for i := range row {
			row[i] = float32(random.NormFloat64())
		}
	}
	for round := range rounds {
		if round > 0 {
			packed.Products(shares, p.Axes)
		}
		p.Axes = vec.Combine(shares, points, nil, threads)
		orthonormalise(p.Axes)
	}
	for _, axis := range p.Axes {
		vec.Scale(axis, float32(1/math.Sqrt(max(spread, 1e-6))))
	}
	return p
}

// orthonormalise leaves zeros for a vector that adds nothing to those before it.
func orthonormalise(vectors [][]float32) {
	for i, v := range vectors {
		vec.Unit(v)
		for range 2 { // once more for what rounding left
			for _, earlier := range vectors[:i] {
				vec.Add(v, -vec.Dot(v, earlier), earlier)
			}
		}
		if vec.Dot(v, v) < 1e-10 {
			clear(v)
		}
		vec.Unit(v)
	}
}

// project returns a moment's point: its streams' coordinates, side by side.
func project(streams []projection, features [][]byte) (point []float32) {
	for s, p := range streams {
		feature := make([]float32, len(p.Mean))
		unpack(feature, features[s])
		vec.Add(feature, -1, p.Mean)
		for _, axis := range p.Axes {
			point = append(point, vec.Dot(axis, feature))
		}
	}
	return point
}
