// Package classify names a video from its descriptors, one for each stream, with
// SVMs on a weighted sum of the streams' kernels. It needs no native library.
package classify

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"actionrec/internal/vec"
)

// A Classifier is a trained model. Only a kernel that is not linear keeps the training samples.
type Classifier struct {
	Planes []vec.Rows // by stream, then by output: a class, or a pair of them
	Biases []float32  // by output
	Scheme Scheme
	// Supports are by stream, and nil for a linear one. With one, the plane and the mean are of the kernel's row.
	Supports []*Support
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

func (c *Classifier) support(stream int) *Support {
	if c.Supports == nil {
		return nil
	}
	return c.Supports[stream]
}

func (c *Classifier) classes() int {
	if c.Scheme == OneVersusOne {
		return int(math.Sqrt(2*float64(len(c.Biases)))) + 1
	}
	return len(c.Biases)
}

// Decide scores a video's descriptors, one for each stream.
func (c *Classifier) Decide(descriptors [][]float32) Decision {
	values, squaredDistance := make([]float64, len(c.Biases)), 0.0
	for output, bias := range c.Biases {
		values[output] = float64(bias)
	}
	for stream, x := range descriptors {
		var square float32
		if s := c.support(stream); s != nil {
			x = s.row(x)
			square = 1 - 2*average(x) + average(c.Means[stream])
		} else {
			offset := vec.Difference(x, c.Means[stream])
			square = vec.Dot(offset, offset)
		}
		squaredDistance += c.Weights[stream] * float64(square*c.Factors[stream]*c.Factors[stream])
		for output, plane := range c.Planes[stream] {
			values[output] += float64(vec.Dot(plane, x))
		}
	}
	return decide(c.Scheme.scores(values, c.classes()), squaredDistance)
}

// Averaging returns a classifier that learns nothing: each stream's descriptor holds a score for each class, and it takes their mean.
func Averaging(streams, classes int) *Classifier {
	share := 1 / float64(streams)
	return &Classifier{
		Planes: slices.Repeat([]vec.Rows{affine(vec.Matrix(classes, classes), 0, float32(share))}, streams), Biases: make([]float32, classes),
		// With no factor, the lead is the best score's alone.
		Means: vec.Matrix(streams, classes), Factors: make([]float32, streams), Weights: slices.Repeat([]float64{share}, streams),
		Sharpness: defaultSharpness,
	}
}

// Single returns the classifier of one class, which has nothing to decide, for descriptors of some lengths.
func Single(lengths []int) *Classifier {
	streams := len(lengths)
	c := &Classifier{Biases: []float32{0}, Factors: make([]float32, streams), Weights: slices.Repeat([]float64{1 / float64(streams)}, streams), Sharpness: defaultSharpness}
	for _, length := range lengths {
		c.Planes, c.Means = append(c.Planes, vec.Matrix(1, length)), append(c.Means, make([]float32, length))
	}
	return c
}

// Probabilities returns the calibrated probability of each class, given that the video shows one of them.
func (c *Classifier) Probabilities(scores []float64) []float64 {
	return Softmax(scores, c.Sharpness)
}

// Softmax turns scores, multiplied by a sharpness, into probabilities.
func Softmax(scores []float64, sharpness float64) []float64 {
	p := logSoftmax(scores, sharpness)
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
	streams, outputs := len(lengths), c.Scheme.outputs(classes)
	fits := c.Scheme.known() && len(c.Biases) == outputs && len(c.Planes) == streams && c.Sharpness > 0 &&
		len(c.Means) == streams && len(c.Factors) == streams && len(c.Weights) == streams && (c.Supports == nil || len(c.Supports) == streams)
	for stream := 0; fits && stream < streams; stream++ {
		length := lengths[stream]
		if s := c.support(stream); s != nil {
			fits = s.takes(length) && len(s.Rates) == max(s.Parts, 1) && len(s.Points) > 0 && vec.HasShape(s.Points, len(s.Points), length)
			length = len(s.Points)
		}
		fits = fits && len(c.Means[stream]) == length && vec.HasShape(c.Planes[stream], outputs, length)
	}
	if !fits {
		return errors.New("the classifier does not fit its classes and streams")
	}
	return nil
}
