package learn

import (
	"cmp"
	"math"
	"slices"

	"actionrec/video"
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
	// By is [ByFirst] or [BySecond] where either could have answered, and otherwise empty.
	By string
	// Box is the part of the picture that the model looked at, where it follows the action.
	Box video.Box
}

// The models that the default may answer with.
const (
	ByFirst  = "ucf20" // the bundled two-stream model
	BySecond = "xclip" // its second opinion
)

// A Guess is how well one class fits a video.
type Guess struct {
	Label string `json:"label"`
	// Probability is given that the video shows one of the classes, so it only compares those.
	Probability float64 `json:"probability"`
	// Score also allows that the video shows none of them, so it compares videos. It is from 0 to 1.
	Score float64 `json:"score"`
}

// A Verdict is what a model or a list of labels makes of some features.
type Verdict struct {
	Scores, Probabilities []float64 // by class
	// Familiarity is below zero where the video is unknown. Its unit is about the spread among right answers.
	Familiarity float64
	By          string // as in a [Result]
}

// Known turns the familiarity into the probability that the video shows one of the classes. It is a half at the threshold.
func (v Verdict) Known() float64 { return 1 / (1 + math.Exp(-2*v.Familiarity)) }

// Result names the best class, unless the video is still or unfamiliar. A still video scores 0 for every class.
func (v Verdict) Result(classes []string, still bool) Result {
	top := Rank(classes, v.Probabilities)
	if still {
		return Result{Label: Unknown, Doubt: Still, Top: top, By: v.By}
	}
	for i := range top {
		top[i].Score = top[i].Probability * v.Known()
	}
	if v.Familiarity < 0 {
		return Result{Label: Unknown, Doubt: Unfamiliar, Top: top, By: v.By}
	}
	return Result{Label: top[0].Label, Top: top, By: v.By}
}

// Rank pairs classes with their probabilities, the best first.
func Rank(classes []string, probabilities []float64) (top []Guess) {
	for class, p := range probabilities {
		top = append(top, Guess{Label: classes[class], Probability: p})
	}
	slices.SortStableFunc(top, func(a, b Guess) int { return cmp.Compare(b.Probability, a.Probability) })
	return top
}
