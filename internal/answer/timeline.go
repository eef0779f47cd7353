package answer

import (
	"actionrec"
	"actionrec/events"
	"actionrec/internal/timeline"
)

// A Timeline is one line of `classify --timeline --json`.
type Timeline struct {
	Video    string              `json:"video"`
	Segments []actionrec.Segment `json:"segments"`
	Summary  []events.Total      `json:"summary"`
}

// TimelineOf returns a video's line.
func TimelineOf(video string, segments []actionrec.Segment) Timeline {
	return Timeline{video, segments, events.Summarise(timeline.Events(segments))}
}
