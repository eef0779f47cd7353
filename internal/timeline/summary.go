package timeline

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/stream"
	"actionrec/learn"
)

// A Summary makes one answer of a whole timeline, for a model that knows only timelines. Its zero value is ready.
type Summary struct {
	peaks map[string]float64 // each class's best score
	kept  []Update           // spread over the video
	due   float64
}

// summaryEvidence is about how many samples are shown.
const summaryEvidence = 25

// Add takes each update in order.
func (s *Summary) Add(u Update) {
	if s.peaks == nil {
		s.peaks = map[string]float64{}
	}
	for _, guess := range u.Top {
		s.peaks[guess.Label] = max(s.peaks[guess.Label], guess.Score)
	}
	if u.Time >= s.due {
		s.kept = append(s.kept, u)
		s.due = u.Time + (u.End-s.kept[0].Time)/summaryEvidence
	}
}

// Answer names the class whose events last longest. A class's probability is its share of all the events' time.
// Evidence is the probability of that class at each of some samples.
func (s *Summary) Answer(classes []string, segments []Segment) (learn.Result, []stream.Evidence) {
	seconds := make([]float64, len(classes))
	for class, label := range classes {
		seconds[class] = 1e-6 * (s.peaks[label] + 1e-9) // which ranks those that have no event
	}
	r := learn.Result{Label: learn.Unknown, Doubt: learn.Unfamiliar}
	for _, segment := range segments {
		if class := slices.Index(classes, segment.Label); class >= 0 {
			seconds[class], r.Doubt = seconds[class]+segment.Event().Seconds(), ""
		}
	}
	floats.Scale(1/floats.Sum(seconds), seconds)
	if r.Top = learn.Rank(classes, seconds); r.Doubt == "" {
		r.Label = r.Top[0].Label
	}
	for i, guess := range r.Top {
		r.Top[i].Score = guess.Probability * s.peaks[guess.Label]
	}
	var evidence []stream.Evidence
	for _, u := range s.kept {
		best := u.Top[slices.IndexFunc(u.Top, func(g learn.Guess) bool { return g.Label == r.Top[0].Label })]
		evidence = append(evidence, stream.Evidence{Time: u.Time, Score: best.Score, Preview: u.Preview})
	}
	return r, evidence
}
