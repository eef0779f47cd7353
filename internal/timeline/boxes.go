package timeline

import (
	"math"
	"sort"

	"actionrec/video"
)

// A TimedBox is where the action is from one time, in seconds, until the next box's.
type TimedBox struct {
	Time float64   `json:"time"`
	Box  video.Box `json:"box"`
}

func round(seconds float64) float64 { return math.Round(1000*seconds) / 1000 }

// noteBox adds a sample's box, if it has one that differs from the last.
func noteBox(boxes []TimedBox, s video.Sample) []TimedBox {
	if s.Box == (video.Box{}) || (len(boxes) > 0 && boxes[len(boxes)-1].Box == s.Box) {
		return boxes
	}
	return append(boxes, TimedBox{round(s.Time), s.Box})
}

// from returns the boxes from the one that holds at a time.
func from(boxes []TimedBox, time float64) []TimedBox {
	return boxes[max(sort.Search(len(boxes), func(i int) bool { return boxes[i].Time > time })-1, 0):]
}

// withBoxes gives each segment its share of the boxes.
func withBoxes(segments []Segment, boxes []TimedBox) []Segment {
	for i := range segments {
		s := &segments[i]
		for j, b := range from(boxes, s.Start) {
			if j == 0 {
				b.Time = s.Start
			} else if b.Time >= s.End {
				break
			}
			s.Boxes = append(s.Boxes, b)
		}
	}
	return segments
}

// BoxAt returns where the action is at a time within the segment, or no box.
func (s Segment) BoxAt(time float64) video.Box {
	if len(s.Boxes) == 0 {
		return video.Box{}
	}
	return from(s.Boxes, time)[0].Box
}
