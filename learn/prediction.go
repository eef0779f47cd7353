package learn

import (
	"slices"

	"actionrec/video"
)

// A Prediction is a model's answer for a labelled clip, with no video rejected.
type Prediction struct {
	video.Clip
	Best Guess
	Rank int // of the clip's label among the classes, from 1
}

// Predict takes every class, the best first.
func Predict(clip video.Clip, top []Guess) Prediction {
	return Prediction{clip, top[0], 1 + slices.IndexFunc(top, func(g Guess) bool { return g.Label == clip.Label })}
}

// Predictions are the answers for a test set.
type Predictions []Prediction

// Within counts the clips whose label is among the best k classes.
func (p Predictions) Within(k int) (count int) {
	for _, prediction := range p {
		if prediction.Rank <= k {
			count++
		}
	}
	return count
}

// Accuracy returns the share of the clips that were named rightly.
func (p Predictions) Accuracy() float64 { return float64(p.Within(1)) / float64(len(p)) }
