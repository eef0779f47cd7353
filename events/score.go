package events

import (
	"maps"
	"slices"
)

// A Comparison is a recording's annotated events and those that were found in it.
type Comparison struct {
	Video string `json:"video"`
	// Start and End are those of the footage.
	Start     float64 `json:"start"`
	End       float64 `json:"end"`
	Annotated []Event `json:"annotated"`
	Found     []Event `json:"found"`
}

// Compare flattens both kinds of event, and cuts them to the footage.
func Compare(video string, start, end float64, annotated, found []Event) Comparison {
	tidy := func(all []Event) []Event { return append([]Event{}, Within(Flatten(all), start, end)...) }
	return Comparison{video, start, end, tidy(annotated), tidy(found)}
}

// Detection scores the found events that overlap an annotated one of their label enough. An annotated event counts once.
type Detection struct {
	Matched   int     `json:"matched"`
	Precision float64 `json:"precision"`
	Recall    float64 `json:"recall"`
	F1        float64 `json:"f1"`
}

// A Score is that of one class, or of all of them together.
type Score struct {
	Label     string  `json:"label,omitempty"`
	Annotated int     `json:"annotated"`
	Found     int     `json:"found"`
	Seconds   float64 `json:"annotated_seconds"`
	// TimeRight is the share of the annotated time that got its label.
	TimeRight float64 `json:"time_right"`
	// Loose and Strict need an intersection over union of 0.25 and of 0.5.
	Loose  Detection `json:"overlap_0.25"`
	Strict Detection `json:"overlap_0.5"`

	secondsRight float64
}

// Scores say how well the events of some recordings were found.
type Scores struct {
	Score
	// BackgroundRight is the share of the time between annotated events in which none was found, or 1 if there is no such time.
	BackgroundRight   float64 `json:"background_right"`
	BackgroundSeconds float64 `json:"background_seconds"`
	Classes           []Score `json:"classes"`
}

// ScoreAll pools the events of all the recordings.
func ScoreAll(recordings []Comparison) (s Scores) {
	classes, falseSeconds := map[string]*Score{}, 0.0
	scoresOf := func(e Event) [2]*Score {
		if classes[e.Label] == nil {
			classes[e.Label] = &Score{Label: e.Label}
		}
		return [2]*Score{classes[e.Label], &s.Score}
	}
	for _, r := range recordings {
		s.BackgroundSeconds += r.End - r.Start
		for _, e := range r.Annotated {
			for _, score := range scoresOf(e) {
				score.Annotated, score.Seconds = score.Annotated+1, score.Seconds+e.Seconds()
			}
		}
		takenLoosely, takenStrictly := map[Event]bool{}, map[Event]bool{}
		for _, e := range r.Found {
			best, overlap, right, annotated := bestMatch(r.Annotated, e)
			falseSeconds += e.Seconds() - annotated
			for _, score := range scoresOf(e) {
				if score.Found, score.secondsRight = score.Found+1, score.secondsRight+right; overlap >= 0.25 && !takenLoosely[best] {
					score.Loose.Matched++
				}
				if overlap >= 0.5 && !takenStrictly[best] {
					score.Strict.Matched++
				}
			}
			takenLoosely[best], takenStrictly[best] = takenLoosely[best] || overlap >= 0.25, takenStrictly[best] || overlap >= 0.5
		}
	}
	s.finish()
	s.BackgroundSeconds = max(s.BackgroundSeconds-s.Seconds, 0)
	s.BackgroundRight = max(1-ratio(falseSeconds, s.BackgroundSeconds), 0)
	for _, label := range slices.Sorted(maps.Keys(classes)) {
		classes[label].finish()
		s.Classes = append(s.Classes, *classes[label])
	}
	return s
}

// bestMatch also returns the seconds of a found event that are annotated with its label, and with any.
func bestMatch(annotated []Event, found Event) (best Event, overlap, right, labelled float64) {
	for _, e := range meeting(annotated, found) {
		common := shared(e, found)
		if labelled += common; e.Label != found.Label {
			continue
		}
		right += common
		if own := common / (e.Seconds() + found.Seconds() - common); own > overlap {
			best, overlap = e, own
		}
	}
	return best, overlap, right, labelled
}

func (s *Score) finish() {
	s.TimeRight = ratio(s.secondsRight, s.Seconds)
	for _, d := range []*Detection{&s.Loose, &s.Strict} {
		matched := float64(d.Matched)
		d.Precision, d.Recall, d.F1 = ratio(matched, float64(s.Found)), ratio(matched, float64(s.Annotated)), ratio(2*matched, float64(s.Found+s.Annotated))
	}
}

func ratio(part, whole float64) float64 {
	if whole < touching {
		return 0
	}
	return part / whole
}
