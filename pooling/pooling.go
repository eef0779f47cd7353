// Package pooling turns a bag of features, one for each sample of a video, into one descriptor.
// It needs no native library.
package pooling

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"actionrec/internal/vec"
)

// A Method is a way of pooling.
type Method string

// The methods.
const (
	SVMP Method = "svmp" // the hyperplane that separates the bag from a fixed negative bag
	Mean Method = "mean"
	Max  Method = "max"
)

// Settings choose the method.
type Settings struct {
	Method Method
	C      float64 // SVMP's cost of a margin violation
}

// Default returns SVMP with C = 10.
func Default() Settings { return Settings{SVMP, 10} }

// Validate reports settings that cannot be run.
func (s Settings) Validate() error {
	if s.Method != SVMP && s.Method != Mean && s.Method != Max {
		return fmt.Errorf("no pooling method %q: choose svmp, mean or max", s.Method)
	}
	if s.Method == SVMP && !(s.C > 0 && s.C <= 1e9) {
		return errors.New("the C of SVM pooling must be above 0, and at most 1e9")
	}
	return nil
}

// Normalise replaces each feature by its signed square root, at unit length.
func Normalise(bag [][]float32) {
	for _, feature := range bag {
		for i, value := range feature {
			feature[i] = float32(math.Copysign(math.Sqrt(math.Abs(float64(value))), float64(value)))
		}
		vec.Unit(feature)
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
}

// New returns a pooler. Only SVMP uses the training statistics and the negative bag.
func New(settings Settings, statistics Statistics, negatives [][]float32) (*Pooler, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	p := &Pooler{settings: settings, statistics: statistics}
	if settings.Method != SVMP {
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
func (s Settings) Length(features int) int {
	if s.Method == SVMP {
		return features + 1
	}
	return features
}

// Takes reports whether features of that length can be pooled.
func (p *Pooler) Takes(length int) bool { return length == len(p.statistics.Mean) }

// Pool returns the descriptor of a bag that is not empty, at unit length.
func (p *Pooler) Pool(bag [][]float32) []float32 {
	var descriptor []float32
	switch p.settings.Method {
	case SVMP:
		descriptor = p.hyperplane(bag)
	case Mean:
		descriptor = vec.Mean(bag)
	case Max:
		descriptor = slices.Clone(bag[0])
		for _, feature := range bag[1:] {
			for i, value := range feature {
				descriptor[i] = max(descriptor[i], value)
			}
		}
	}
	vec.Unit(descriptor)
	return descriptor
}
