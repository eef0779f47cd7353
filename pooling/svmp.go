package pooling

import (
	"slices"

	"actionrec/internal/svm"
	"actionrec/internal/vec"
)

const tolerance = 1e-4

func (p *Pooler) centred(bag [][]float32) [][]float32 {
	mean, factor := p.statistics.Mean, 1/p.statistics.Scale
	all := slices.Collect(slices.Chunk(make([]float32, len(bag)*len(mean)), len(mean)))
	for i, feature := range bag {
		vec.Add(all[i], factor, feature)
		vec.Add(all[i], -factor, mean)
	}
	return all
}

func (p *Pooler) cacheNegatives(negatives [][]float32) {
	p.negatives = p.centred(negatives)
	p.negativeGram = make([]float64, len(negatives)*len(negatives))
	fillGram(p.negativeGram, p.negatives, len(negatives))
}

// fillGram writes the first rows of the Gram matrix of points, and their mirror images.
func fillGram(gram []float64, points [][]float32, rows int) {
	n := len(points)
	for i := range rows {
		for j := i; j < n; j++ {
			dot := float64(vec.Dot(points[i], points[j]))
			gram[i*n+j], gram[j*n+i] = dot, dot
		}
	}
}

// hyperplane returns [w; b] of Wang, Cherian, Porikli and Gould's equation 1, with a fixed C:
//
//	min ½|w|² + C Σ ξᵢ,   yᵢ(wᵀxᵢ + b) ≥ 1 − ξᵢ,   ξᵢ ≥ 0
//
// where y is 1 for the bag and −1 for the negatives. The paper omits the ½, so its C₁ is 2C.
func (p *Pooler) hyperplane(bag [][]float32) []float32 {
	points := append(p.centred(bag), p.negatives...)
	n, positives, negatives := len(points), len(bag), len(p.negatives)
	gram := make([]float64, n*n)
	fillGram(gram, points, positives)
	for i := range negatives {
		copy(gram[(positives+i)*n+positives:], p.negativeGram[i*negatives:][:negatives])
	}
	beta, bias, _ := svm.SMO(gram, n, positives, p.settings.C, tolerance)

	length := len(p.statistics.Mean)
	descriptor := make([]float32, length+1)
	for i, weight := range beta {
		vec.Add(descriptor[:length], float32(weight), points[i])
	}
	descriptor[length] = float32(bias)
	return descriptor
}
