package answer

import (
	"cmp"
	"fmt"
	"io"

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

// A TimelineTable is the output of `classify --timeline --csv`, which training reads.
type TimelineTable struct{ rows events.Table }

// StartTimelineTable writes the header.
func StartTimelineTable(out io.Writer) (TimelineTable, error) {
	rows, err := events.StartTable(out, "probability")
	return TimelineTable{rows}, err
}

// Add writes a row for each of a video's segments.
func (t TimelineTable) Add(video string, segments []actionrec.Segment) (err error) {
	for _, s := range segments {
		err = cmp.Or(err, t.rows.Add(video, s.Event(), fmt.Sprintf("%.4f", s.Probability)))
	}
	return err
}
