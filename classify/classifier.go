// Package classify names a video from its descriptors, one for each stream, with
// one-versus-rest SVMs on a weighted sum of the streams' kernels. It needs no native library.
package classify

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/vec"
)

// A Classifier is a trained model. Its kernels are linear, so it keeps no training sample.
type Classifier struct {
	Planes [][][]float32 // by stream, then by class
	Biases []float32     // by class
	// Weights are the streams' shares of the kernel, which Planes already include.
	Weights []float64
	// Sharpness multiplies scores before the softmax that makes them probabilities.
	Sharpness float64
}

// Scores returns each class's decision value.
func (c *Classifier) Scores(descriptors [][]float32) []float64 {
	scores := make([]float64, len(c.Biases))
	for class, bias := range c.Biases {
		scores[class] = float64(bias)
		for stream, descriptor := range descriptors {
			scores[class] += float64(vec.Dot(c.Planes[stream][class], descriptor))
		}
	}
	return scores
}

// Probabilities returns the calibrated probability of each class, given that the video shows one of them.
func (c *Classifier) Probabilities(scores []float64) []float64 {
	p := logSoftmax(scores, c.Sharpness)
	for class := range p {
		p[class] = math.Exp(p[class])
	}
	return p
}

func logSoftmax(scores []float64, sharpness float64) []float64 {
	logs := floats.ScaleTo(make([]float64, len(scores)), sharpness, scores)
	floats.AddConst(-floats.LogSumExp(logs), logs)
	return logs
}

// Validate reports a classifier that does not fit the given number of classes and descriptor lengths.
func (c *Classifier) Validate(classes int, lengths []int) error {
	fits := len(c.Biases) == classes && len(c.Planes) == len(lengths) && len(c.Weights) == len(lengths) && c.Sharpness > 0
	for stream := 0; fits && stream < len(lengths); stream++ {
		fits = len(c.Planes[stream]) == classes &&
			!slices.ContainsFunc(c.Planes[stream], func(plane []float32) bool { return len(plane) != lengths[stream] })
	}
	if !fits {
		return errors.New("the classifier does not fit its classes and streams")
	}
	return nil
}
