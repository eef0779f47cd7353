package answer

import (
	"fmt"
	"io"

	"actionrec"
	"actionrec/internal/spreadsheet"
)

// A Table is the CSV of `classify --csv`: a row for each video.
type Table struct {
	rows spreadsheet.Table
	top  int
}

// StartTable writes the header, with columns for that many of the best classes.
func StartTable(out io.Writer, top int) (Table, error) {
	header := []string{"video", "start", "end", "label", "score", "by"}
	for place := 1; place <= top; place++ {
		header = append(header, fmt.Sprint("top", place), fmt.Sprint("top", place, "_probability"))
	}
	rows, err := spreadsheet.Start(out, header...)
	return Table{rows, top}, err
}

// Add leaves the start and the end empty for a whole video.
func (t Table) Add(a Answer) error {
	row := []string{spreadsheet.Text(a.Video), "", "", spreadsheet.Text(a.Label), fmt.Sprintf("%.6f", a.Score), a.By}
	if a.Start > 0 || a.End > 0 {
		row[1] = fmt.Sprint(a.Start)
	}
	if a.End > 0 {
		row[2] = fmt.Sprint(a.End)
	}
	for _, guess := range a.Top {
		row = append(row, spreadsheet.Text(guess.Label), fmt.Sprintf("%.4f", guess.Probability))
	}
	return t.rows.Add(append(row, make([]string, 2*(t.top-len(a.Top)))...)...)
}

// WriteHits writes the CSV of `search --csv`.
func WriteHits(out io.Writer, hits []actionrec.Hit) error {
	rows, err := spreadsheet.Start(out, "video", "start", "end", "score")
	for i := 0; err == nil && i < len(hits); i++ {
		hit := hits[i]
		err = rows.Add(spreadsheet.Text(hit.Video), fmt.Sprint(hit.Start), fmt.Sprint(hit.End), fmt.Sprintf("%.6f", hit.Score))
	}
	return err
}
