// Package pooling turns a bag of features, one for each sample of a video, into one descriptor.
// It needs no native library.
package pooling

import (
	"errors"
	"math"
	"slices"

	"actionrec/internal/vec"
)

// Normalise replaces each feature by its signed square root, at unit length.
func Normalise(bag [][]float32) {
	for _, feature := range bag {
		vec.RootUnit(feature)
	}
}

// Statistics describe the features of a training set.
type Statistics struct {
	Mean  []float32
	Scale float32 // root mean square distance from the mean
}

// Measure returns the statistics of all the features in some bags.
func Measure(bags [][][]float32) Statistics {
	sums := make([]float64, len(bags[0][0]))
	var squares, n float64
	for _, bag := range bags {
		for _, feature := range bag {
			for i, value := range feature {
				sums[i] += float64(value)
				squares += float64(value) * float64(value)
			}
			n++
		}
	}
	s, variance := Statistics{Mean: make([]float32, len(sums)), Scale: 1}, squares/n
	for i, sum := range sums {
		s.Mean[i] = float32(sum / n)
		variance -= sum * sum / (n * n)
	}
	if variance > 1e-9*squares/n {
		s.Scale = float32(math.Sqrt(variance))
	}
	return s
}

// A Pooler pools bags. It is safe for concurrent use.
type Pooler struct {
	settings   Settings
	statistics Statistics
	// The negative bag, centred and scaled, and its block of the Gram matrix.
	negatives    [][]float32
	negativeGram []float64
	width        float64 // the mean squared distance from a training feature to a negative
}

// New returns a pooler for one method. Only SVMP and NSVMP use the training statistics and the negative bag.
func New(settings Settings, statistics Statistics, negatives [][]float32) (*Pooler, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	if len(settings.Method.Parts()) > 1 {
		return nil, errors.New("a pooler takes one method")
	}
	p := &Pooler{settings: settings, statistics: statistics}
	if settings.Method != SVMP && settings.Method != NSVMP {
		return p, nil
	}
	misfit := func(feature []float32) bool { return len(feature) != len(statistics.Mean) }
	if len(negatives) == 0 || slices.ContainsFunc(negatives, misfit) || !(statistics.Scale > 0) {
		return nil, errors.New("SVM pooling needs negatives as long as the training mean, and a positive scale")
	}
	p.cacheNegatives(negatives)
	return p, nil
}

// Length returns the length of the descriptors of features of a given length.
func (p *Pooler) Length(features int) int {
	switch p.settings.Method {
	case SVMP:
		return features + 1
	case NSVMP:
		return mapSize * (p.settings.Positives + len(p.negatives))
	}
	return features
}

// Takes reports whether features of that length can be pooled.
func (p *Pooler) Takes(length int) bool { return length == len(p.statistics.Mean) }

// Pool returns the descriptor of a bag that is not empty, at unit length unless the method keeps the bag's scale.
// The descriptor of [None] may be the bag's own vector.
func (p *Pooler) Pool(bag [][]float32) []float32 { return p.PoolWith(bag, nil) }

// PoolWith is [Pooler.Pool] with one more positive for SVMP, which is not centred and does
// not count towards Eta: the virtual point of the paper's algorithm 2. The other methods ignore it.
func (p *Pooler) PoolWith(bag [][]float32, virtual []float32) []float32 {
	var descriptor []float32
	switch p.settings.Method {
	case SVMP:
		descriptor = p.hyperplane(bag, virtual)
	case NSVMP:
		descriptor = p.coefficients(bag)
	case Rank:
		descriptor = rank(bag)
	case Mean:
		descriptor = vec.Mean(bag)
	case Max:
		descriptor = slices.Clone(bag[0])
		for _, feature := range bag[1:] {
			for i, value := range feature {
				descriptor[i] = max(descriptor[i], value)
			}
		}
	case None:
		return bag[0]
	default:
		return vec.Mean(bag)
	}
	vec.Unit(descriptor)
	return descriptor
}
