package events

import (
	"cmp"
	"io"
	"math"
	"strconv"

	"actionrec/internal/spreadsheet"
)

// A Table is the CSV that training reads: a row for each event. It is safe to open in a spreadsheet.
type Table struct{ rows spreadsheet.Table }

// StartTable writes the header: path, label, start, end, and any more.
func StartTable(out io.Writer, more ...string) (Table, error) {
	rows, err := spreadsheet.Start(out, append([]string{"path", "label", "start", "end"}, more...)...)
	return Table{rows}, err
}

// Add writes an event. One of [Background] adds nothing to training but the video's name.
func (t Table) Add(path string, e Event, more ...string) error {
	return t.rows.Add(append([]string{spreadsheet.Text(path), spreadsheet.Text(e.Label), seconds(e.Start), seconds(e.End)}, more...)...)
}

// seconds is empty for the end of the recording.
func seconds(time float64) string {
	if math.IsInf(time, 1) {
		return ""
	}
	return strconv.FormatFloat(time, 'f', -1, 64)
}

// WriteTable writes the recordings' events. A recording with none gets a row of [Background].
func WriteTable(out io.Writer, recordings []Recording) error {
	table, err := StartTable(out, "group")
	for _, r := range recordings {
		if len(r.Events) == 0 {
			r.Events = []Event{{0, math.Inf(1), Background}}
		}
		for _, e := range r.Events {
			err = cmp.Or(err, table.Add(r.Path, e, spreadsheet.Text(r.Group)))
		}
	}
	return err
}
