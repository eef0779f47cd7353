package events

import (
	"cmp"
	"container/heap"
	"math"
	"slices"
)

// touching is the gap, in seconds, that rounding may leave between events that follow each other.
const touching = 0.0015

// An Overlap is a stretch in which one label hides another.
type Overlap struct {
	Event         // with the label that is hidden
	Winner string // the label that hides it
}

// Flatten gives each moment one label, and returns the events in order. Where events overlap, the shorter
// interrupts the longer. Events of one label that overlap or touch become one, and [Background] is left out.
func Flatten(all []Event) (flat []Event) {
	var open shortestFirst
	waiting := slices.DeleteFunc(slices.Clone(all), func(e Event) bool { return e.Label == Background || !(e.End > e.Start) })
	slices.SortStableFunc(waiting, func(a, b Event) int { return cmp.Compare(a.Start, b.Start) })
	for now := 0.0; len(waiting)+len(open) > 0; {
		if len(open) == 0 {
			now = waiting[0].Start
		}
		for ; len(waiting) > 0 && waiting[0].Start <= now; waiting = waiting[1:] {
			heap.Push(&open, waiting[0])
		}
		piece := Event{now, open[0].End, open[0].Label}
		if len(waiting) > 0 {
			piece.End = min(piece.End, waiting[0].Start)
		}
		if last := len(flat) - 1; last >= 0 && flat[last].Label == piece.Label && now-flat[last].End < touching {
			flat[last].End = piece.End
		} else {
			flat = append(flat, piece)
		}
		for now = piece.End; len(open) > 0 && open[0].End <= now; {
			heap.Pop(&open)
		}
	}
	return flat
}

type shortestFirst []Event

func (h shortestFirst) Len() int      { return len(h) }
func (h shortestFirst) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *shortestFirst) Push(e any)   { *h = append(*h, e.(Event)) }

func (h shortestFirst) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[i].Seconds(), h[j].Seconds()), cmp.Compare(h[j].Start, h[i].Start), cmp.Compare(h[i].Label, h[j].Label)) < 0
}

func (h *shortestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// Overlaps returns what [Flatten] hides of some events, label by label.
func Overlaps(all []Event) (hidden []Overlap) {
	flat, byLabel := Flatten(all), map[string][]Event{}
	for _, e := range all {
		byLabel[e.Label] = append(byLabel[e.Label], e)
	}
	for _, label := range Labels([]Recording{{Events: all}}) {
		for _, e := range Flatten(byLabel[label]) {
			for _, shown := range meeting(flat, e) {
				if shown.Label != label && shared(e, shown) >= touching {
					hidden = append(hidden, Overlap{Event{max(e.Start, shown.Start), min(e.End, shown.End), label}, shown.Label})
				}
			}
		}
	}
	return hidden
}

// meeting returns those of some flat events that share time with another.
func meeting(flat []Event, e Event) []Event {
	first, _ := slices.BinarySearchFunc(flat, e.Start, func(f Event, start float64) int { return cmp.Or(cmp.Compare(f.End, start), -1) })
	count, _ := slices.BinarySearchFunc(flat[first:], e.End, func(f Event, end float64) int { return cmp.Compare(f.Start, end) })
	return flat[first : first+count]
}

// LabelAt returns the label that some flat events give a moment.
func LabelAt(flat []Event, time float64) string {
	if found := meeting(flat, Event{Start: time, End: math.Nextafter(time, math.Inf(1))}); len(found) > 0 {
		return found[0].Label
	}
	return Background
}
