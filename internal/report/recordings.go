package report

import (
	"cmp"
	"encoding/json"
	"io"

	"actionrec/events"
	"actionrec/internal/output"
)

// Recordings is an evaluation on annotated recordings.
type Recordings struct {
	events.Scores
	Recordings []events.Comparison `json:"recordings"`
}

// OfRecordings scores the timelines.
func OfRecordings(all []events.Comparison) Recordings { return Recordings{events.ScoreAll(all), all} }

// WriteJSON writes the report on one line.
func (r Recordings) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

var (
	recordingsFile = output.File{Name: "report.json", Kind: output.StartsWith(`\{"annotated":\d+,"found":\d+,"annotated_seconds":`)}
	timelinesFile  = output.File{Name: "timelines.png", Kind: TimelinesFile}
)

// PrepareRecordingsFolder reports, before any work, why [Recordings.Save] would refuse a folder.
func PrepareRecordingsFolder(dir string, inputs []string) error {
	return output.PrepareFolder(dir, inputs, recordingsFile, timelinesFile)
}

// Save writes report.json and timelines.png in a folder.
func (r Recordings) Save(dir string) error {
	return cmp.Or(recordingsFile.WriteIn(dir, r.WriteJSON), timelinesFile.WriteIn(dir, r.Draw))
}

// Draw writes a PNG with each recording's annotated timeline above the one that was found.
func (r Recordings) Draw(w io.Writer) error {
	var all []Band
	for _, c := range r.Recordings {
		all = append(all, Band{c.Video + ": true", c.Start, c.End, c.Annotated}, Band{"found", c.Start, c.End, c.Found}, Band{})
	}
	return DrawTimelines(w, all)
}
