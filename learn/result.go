package learn

import (
	"cmp"
	"slices"
)

// Unknown is the label of a video that shows none of a model's actions.
const Unknown = "unknown"

// A Doubt is why a video is [Unknown].
type Doubt string

// The doubts.
const (
	Still      Doubt = "still"      // it is blank or frozen
	Unfamiliar Doubt = "unfamiliar" // it is not enough like any class
)

// A Result is a model's answer for one video.
type Result struct {
	Label string  // the best class, or [Unknown]
	Doubt Doubt   // empty unless the video was rejected
	Top   []Guess // every class, the best first
}

// A Guess is a class and its probability, given that the video shows one of the model's classes.
type Guess struct {
	Label       string  `json:"label"`
	Probability float64 `json:"probability"`
}

// A Verdict is what a model or a list of labels makes of some features.
type Verdict struct {
	Scores, Probabilities []float64 // by class
	// Familiarity is below zero where the video is unknown. Its unit is about the spread among right answers.
	Familiarity float64
}

// Result names the best class, unless the video is still or unfamiliar.
func (v Verdict) Result(classes []string, still bool) Result {
	top := Rank(classes, v.Probabilities)
	switch {
	case still:
		return Result{Unknown, Still, top}
	case v.Familiarity < 0:
		return Result{Unknown, Unfamiliar, top}
	}
	return Result{Label: top[0].Label, Top: top}
}

// Rank pairs classes with their probabilities, the best first.
func Rank(classes []string, probabilities []float64) (top []Guess) {
	for class, p := range probabilities {
		top = append(top, Guess{classes[class], p})
	}
	slices.SortStableFunc(top, func(a, b Guess) int { return cmp.Compare(b.Probability, a.Probability) })
	return top
}
