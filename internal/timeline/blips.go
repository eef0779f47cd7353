package timeline

import (
	"slices"

	"actionrec/events"
	"actionrec/learn"
)

// Event returns the segment without what only a model can say of it.
func (s Segment) Event() events.Event {
	return events.Event{Start: s.Start, End: s.End, Label: s.Label}
}

// Events returns the event of each segment.
func Events(segments []Segment) (all []events.Event) {
	for _, s := range segments {
		all = append(all, s.Event())
	}
	return all
}

// WithoutBlips returns a timeline in which nothing is shorter than some seconds. A blip within an event becomes
// part of it. Any other is unknown, unless that too would be a blip, and then its neighbours share it.
func WithoutBlips(segments []Segment, least float64) (kept []Segment) {
	isBlip := func(s Segment) bool { return s.Event().Seconds() < least-1e-6 }
	var bridged []Segment
	for _, s := range segments {
		if n := len(bridged); n > 1 && bridged[n-2].Label == s.Label && isBlip(bridged[n-1]) &&
			bridged[n-1].Event().Seconds() <= min(bridged[n-2].Event().Seconds(), s.Event().Seconds()) {
			bridged = bridged[:n-1]
		}
		bridged = continued(bridged, s)
	}
	var doubted []Segment
	for _, s := range bridged {
		if isBlip(s) && s.Label != learn.Unknown {
			s = Segment{Start: s.Start, End: s.End, Label: learn.Unknown, Probability: 1 - s.Probability}
		}
		doubted = continued(doubted, s)
	}
	for i := range doubted {
		switch s, last := doubted[i], i == len(doubted)-1; {
		case !isBlip(s) || len(doubted) == 1:
			kept = continued(kept, s)
		case i == 0:
			doubted[1].Start = s.Start
		case last:
			kept[len(kept)-1].End = s.End
		default:
			middle := round((s.Start + s.End) / 2)
			kept[len(kept)-1].End, doubted[i+1].Start = middle, middle
		}
	}
	return kept
}

// continued adds a segment to a timeline, as part of the last if they have one label.
func continued(segments []Segment, next Segment) []Segment {
	if len(segments) == 0 || segments[len(segments)-1].Label != next.Label {
		return append(segments, next)
	}
	last := &segments[len(segments)-1]
	before, after := last.Event().Seconds(), next.Event().Seconds()
	last.Probability, last.End = (last.Probability*before+next.Probability*after)/(before+after), next.End
	last.Boxes = slices.Concat(last.Boxes, next.Boxes)
	return segments
}
