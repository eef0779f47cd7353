// Package events is what happened when in a recording: annotations, summaries, and the scores of a timeline. It needs no native library.
package events

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"actionrec/video"
)

// Background is the label of the time between events.
const Background = "unknown"

// An Event is a labelled stretch of a recording, in seconds on a player's clock.
type Event struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"` // infinite for an event that lasts until the recording ends
	Label string  `json:"label"`
}

// Seconds returns how long it lasts.
func (e Event) Seconds() float64 { return e.End - e.Start }

// shared returns the seconds that two events have in common.
func shared(a, b Event) float64 { return max(min(a.End, b.End)-max(a.Start, b.Start), 0) }

// A Recording is a video that is annotated throughout: whatever its events leave out is [Background].
type Recording struct {
	video.Clip
	// Events may overlap, and be in any order: see [Flatten].
	Events []Event
}

// Within returns the parts of the events that lie between two times.
func Within(all []Event, start, end float64) (parts []Event) {
	for _, e := range all {
		if e.Start, e.End = max(e.Start, start), min(e.End, end); e.End > e.Start {
			parts = append(parts, e)
		}
	}
	return parts
}

// Labels returns the labels of the recordings' events, sorted, without [Background].
func Labels(recordings []Recording) []string {
	labels := map[string]bool{}
	for _, r := range recordings {
		for _, e := range r.Events {
			labels[e.Label] = true
		}
	}
	delete(labels, Background)
	return slices.Sorted(maps.Keys(labels))
}

// A Total is how often one label occurs, and for how long.
type Total struct {
	Label   string  `json:"label"`
	Count   int     `json:"count"`
	Seconds float64 `json:"seconds"`
	Share   float64 `json:"share"` // of all the events' time
}

// Summarise returns each label's total, the longest first.
func Summarise(all []Event) (totals []Total) {
	byLabel, whole := map[string]Total{}, 0.0
	for _, e := range all {
		t := byLabel[e.Label]
		byLabel[e.Label], whole = Total{Label: e.Label, Count: t.Count + 1, Seconds: t.Seconds + e.Seconds()}, whole+e.Seconds()
	}
	for _, t := range byLabel {
		t.Share, t.Seconds = t.Seconds/whole, math.Round(1e6*t.Seconds)/1e6
		totals = append(totals, t)
	}
	slices.SortFunc(totals, func(a, b Total) int { return cmp.Or(cmp.Compare(b.Seconds, a.Seconds), cmp.Compare(a.Label, b.Label)) })
	return totals
}

// ParseSeconds reads a length of time, as a number of seconds or with a unit.
func ParseSeconds(text string) (float64, error) {
	length, err := time.ParseDuration(text)
	if err != nil {
		length, err = time.ParseDuration(text + "s")
	}
	if err != nil || length < 0 {
		return 0, fmt.Errorf("%.60q is not a length of time, such as 2, 1.5s or 1m", text)
	}
	return length.Seconds(), nil
}
