package classify

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// defaultSharpness stands where nothing could be held out. It makes scores on
// the margins, 1 against -1, odds of about 7 to 1.
const defaultSharpness = 1

// Calibrate returns the [Classifier.Sharpness] under which held-out scores are likeliest, with every class weighing the same.
func Calibrate(held []HeldOut) float64 {
	sharpness, _ := calibrate(held)
	return sharpness
}

// calibrate also returns each sample's weighted loss.
// As in Platt's method the targets fall short of certainty, by
// 1/(n+2), so that a few easy samples cannot make the classifier sure of everything.
func calibrate(held []HeldOut) (sharpness float64, losses []float64) {
	if len(held) == 0 {
		return defaultSharpness, nil
	}
	labels := make([]int, len(held))
	for i, h := range held {
		labels[i] = h.Label
	}
	weights, doubt := balancedWeights(labels), 1/float64(len(held)+2)
	// expected is the mean of some values, one for each class, under a sample's target.
	expected := func(h HeldOut, values []float64) float64 {
		return (1-doubt)*values[h.Label] + doubt*(floats.Sum(values)-values[h.Label])/float64(len(values)-1)
	}
	// The loss is convex in the sharpness, so bisect on its slope.
	low, high := 0.05, 50.0
	for range 16 {
		sharpness = math.Sqrt(low * high)
		slope := 0.0
		for i, h := range held {
			for class, logP := range logSoftmax(h.Scores, sharpness) {
				slope += weights[i] * math.Exp(logP) * h.Scores[class]
			}
			slope -= weights[i] * expected(h, h.Scores)
		}
		if slope > 0 {
			high = sharpness
		} else {
			low = sharpness
		}
	}
	for i, h := range held {
		losses = append(losses, -weights[i]*expected(h, logSoftmax(h.Scores, sharpness)))
	}
	return sharpness, losses
}
