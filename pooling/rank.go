package pooling

import (
	"math"

	"actionrec/internal/vec"
)

// rank returns the direction along which a video evolves (Fernando et al., 2015). It regresses each
// sample's number t on the running mean vₜ of the features, at unit length, by coordinate descent on the dual of
//
//	min ½|w|² + C Σ max(|wᵀvₜ − t| − ε, 0)²
func rank(bag [][]float32) []float32 {
	const c, epsilon, mostPasses = 1, 0.1, 10_000
	n := len(bag)
	means, sum := vec.Matrix(n, len(bag[0])), make([]float32, len(bag[0]))
	for t, feature := range bag {
		vec.Add(sum, 1, feature)
		copy(means[t], sum)
		vec.Unit(means[t])
	}
	gram, beta, fitted := vec.Gram(means, nil, 1), make([]float32, n), make([]float32, n)
	for pass, moved := 0, true; moved && pass < mostPasses; pass++ {
		moved = false
		for t, row := range gram {
			pull := float64(float32(t+1) - fitted[t] + row[t]*beta[t])
			next := float32(math.Copysign(max(math.Abs(pull)-epsilon, 0), pull)) / (row[t] + 0.5/c)
			moved = moved || math.Abs(float64(next-beta[t])) > tolerance*float64(n)
			vec.Add(fitted, next-beta[t], row)
			beta[t] = next
		}
	}
	return vec.Combine([][]float32{beta}, means, nil, 1)[0]
}
