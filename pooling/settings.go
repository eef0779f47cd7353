package pooling

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Method is a way of pooling, or several joined by +, which each give a descriptor.
type Method string

// The methods.
const (
	SVMP  Method = "svmp"  // the hyperplane that separates the bag from a fixed negative bag
	NSVMP Method = "nsvmp" // the coefficients of the same with an RBF kernel
	Mean  Method = "mean"
	Max   Method = "max"
	Rank  Method = "rank" // the direction along which the bag evolves

	// These three stand alone, and keep the bag's scale. The last two pool a classifier's
	// probabilities for each sample, and then average the streams or fuse them by an SVM.
	None        Method = "none" // a bag of one vector, as it is
	Scores      Method = "scores"
	ScoreFusion Method = "score-fusion"
)

// Parts splits a method at each +.
func (m Method) Parts() (parts []Method) {
	for part := range strings.SplitSeq(string(m), "+") {
		parts = append(parts, Method(part))
	}
	return parts
}

// Has reports whether a method is one of m's parts.
func (m Method) Has(part Method) bool { return slices.Contains(m.Parts(), part) }

// ReadsScores reports whether the bags hold probabilities, and not features.
func (m Method) ReadsScores() bool { return m == Scores || m == ScoreFusion }

// Settings choose the method.
type Settings struct {
	Method Method
	// C is the cost of a margin violation for SVMP and NSVMP. With an Eta, it is the most that C grows to.
	C float64
	// Eta, if not zero, is the share of a bag that C grows to separate from the negatives.
	Eta float64 `json:",omitzero"`
	// Positives is the most features that NSVMP takes of a bag.
	Positives int `json:",omitzero"`
}

// Default returns SVMP with C = 3.
func Default() Settings { return Settings{Method: SVMP, C: 3} }

// Paper returns the SVM pooling paper's algorithm 1. Its C₁ = 10 is our C = 5.
func Paper() Settings { return Settings{Method: SVMP, C: 5, Eta: 0.9} }

// Validate reports settings that cannot be run.
func (s Settings) Validate() error {
	parts := s.Method.Parts()
	for i, part := range parts {
		switch {
		case part == None || part.ReadsScores():
			if len(parts) > 1 {
				return fmt.Errorf("pooling method %s cannot be joined with others", part)
			}
		case !slices.Contains([]Method{SVMP, NSVMP, Mean, Max, Rank}, part):
			return fmt.Errorf("no pooling method %q: choose svmp, nsvmp, mean, max or rank, or several joined by +; or scores, score-fusion or none", part)
		case slices.Contains(parts[:i], part):
			return fmt.Errorf("pooling method %s is named twice", part)
		}
	}
	switch {
	case (s.Method.Has(SVMP) || s.Method.Has(NSVMP)) && !(s.C >= 1e-9 && s.C <= 1e9):
		return errors.New("the C of SVM pooling must be 1e-9 to 1e9")
	case !(s.Eta >= 0 && s.Eta <= 1):
		return errors.New("the eta of SVM pooling must be 0 to 1")
	case s.Method.Has(NSVMP) && (s.Positives < 1 || s.Positives > 1<<12):
		return errors.New("NSVMP takes 1 to 4,096 positives")
	}
	return nil
}
