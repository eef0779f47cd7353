// Package classify names a video from its descriptors, one for each stream, with
// one-versus-rest SVMs on a weighted sum of the streams' kernels. It needs no native library.
package classify

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"actionrec/internal/vec"
)

// A Classifier is a trained model. Its kernels are linear, so it keeps no training sample.
type Classifier struct {
	Planes [][][]float32 // by stream, then by class
	Biases []float32     // by class
	// Each stream's kernel is centred on its Mean, scaled by its Factor squared, and
	// given its share of Weights. Planes and Biases already include all three.
	Means   [][]float32
	Factors []float32
	Weights []float64
	// Sharpness multiplies scores before the softmax that makes them probabilities.
	Sharpness float64
}

// A Decision is a classifier's view of one video.
type Decision struct {
	Scores []float64 // by class
	// Lead is how far the best score stands above the mean score, for each unit of distance
	// from the training mean. A video unlike any class goes far for little lead.
	Lead float64
}

func decide(scores []float64, squaredDistance float64) Decision {
	return Decision{scores, (floats.Max(scores) - stat.Mean(scores, nil)) / math.Sqrt(max(squaredDistance, 1e-6))}
}

// Best returns the class with the highest score.
func (d Decision) Best() int { return floats.MaxIdx(d.Scores) }

// Decide scores a video's descriptors, one for each stream.
func (c *Classifier) Decide(descriptors [][]float32) Decision {
	var squaredDistance float64
	for stream, descriptor := range descriptors {
		point := centred(descriptor, c.Means[stream], c.Factors[stream])
		squaredDistance += c.Weights[stream] * float64(vec.Dot(point, point))
	}
	scores := make([]float64, len(c.Biases))
	for class, bias := range c.Biases {
		scores[class] = float64(bias)
		for stream, descriptor := range descriptors {
			scores[class] += float64(vec.Dot(c.Planes[stream][class], descriptor))
		}
	}
	return decide(scores, squaredDistance)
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
	fits := len(c.Biases) == classes && len(c.Planes) == len(lengths) && c.Sharpness > 0 &&
		len(c.Means) == len(lengths) && len(c.Factors) == len(lengths) && len(c.Weights) == len(lengths)
	for stream := 0; fits && stream < len(lengths); stream++ {
		fits = len(c.Planes[stream]) == classes && len(c.Means[stream]) == lengths[stream] &&
			!slices.ContainsFunc(c.Planes[stream], func(plane []float32) bool { return len(plane) != lengths[stream] })
	}
	if !fits {
		return errors.New("the classifier does not fit its classes and streams")
	}
	return nil
}
