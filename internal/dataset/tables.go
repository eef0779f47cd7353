package dataset

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"actionrec/video"
)

// columnNames maps the headings that people use to the five columns.
var columnNames = map[string]string{
	"path": "path", "video": "path", "file": "path", "filename": "path", "videopath": "path", "filepath": "path",
	"label": "label", "class": "label", "action": "label", "group": "group",
	"start": "start", "timestart": "start", "starttime": "start", "end": "end", "timeend": "end", "endtime": "end",
}

var notOfAHeading = regexp.MustCompile(`\(.*\)|[^a-z]`)

// spaceAfterQuote matches what people type and the CSV reader takes for an open quote.
var spaceAfterQuote = regexp.MustCompile(`(?m)" +([,;\t]|$)`)

// A table is where a header stands, and what it says.
type table struct {
	line      int // index of the header
	separator rune
	columns   []string // "" for one that is not used
}

func (t table) reader(lines []string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(spaceAfterQuote.ReplaceAllString(strings.Join(lines, "\n"), `"$1`)))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = t.separator, -1, true, t.separator != '\t'
	return r
}

// findHeader looks past any title for a line with a path column, and takes the separator that gives it the most known columns.
func findHeader(lines []string) (best table, found bool) {
	const titleLines = 30
	for i, line := range lines[:min(len(lines), titleLines)] {
		most := 0
		for _, separator := range ",\t;| " {
			t, known := table{line: i, separator: separator}, 0
			cells, _ := t.reader([]string{line}).Read() // a line that is not CSV is not a header
			for _, cell := range cells {
				column := columnNames[notOfAHeading.ReplaceAllString(strings.ToLower(cell), "")]
				if strings.ContainsAny(cell, "./\\0123456789") {
					column = "" // video1 is a clip
				}
				if t.columns = append(t.columns, column); column != "" {
					known++
				}
			}
			// In a title such as "Video list", one word is not enough.
			if slices.Contains(t.columns, "path") && known > most && (separator != ' ' || known == len(cells)) {
				best, found, most = t, true, known
			}
		}
		if found {
			break
		}
	}
	return best, found
}

func (t table) rows(lines []string) (rows []row, err error) {
	for i, column := range t.columns {
		if column != "" && slices.Contains(t.columns[:i], column) {
			return nil, lineError{t.line + 1, "two columns give the " + column}
		}
	}
	reader := t.reader(lines[t.line+1:])
	for {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		line, _ := reader.FieldPos(0)
		line += t.line + 1
		if strings.TrimSpace(strings.Join(cells, "")) == "" || strings.TrimSpace(lines[line-1]) == strings.TrimSpace(lines[t.line]) {
			continue // blank, or the header again
		}
		clip, err := t.clip(cells)
		if err != nil {
			return nil, lineError{line, err.Error()}
		}
		rows = append(rows, row{clip, line})
	}
}

func (t table) clip(cells []string) (clip video.Clip, err error) {
	for i, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		if i >= len(t.columns) {
			return clip, fmt.Errorf("it has more cells than the header's %d; put quotes round a cell that holds %q", len(t.columns), t.separator)
		}
		switch t.columns[i] {
		case "path":
			clip.Path = cell
		case "label":
			clip.Label = cell
		case "group":
			clip.Group = cell
		case "start":
			clip.Start, err = seconds(cell)
		case "end":
			if clip.End, err = seconds(cell); err == nil && clip.End == 0 {
				err = errors.New("its end is 0; leave it empty for the end of the video")
			}
		}
		if err != nil {
			return clip, err
		}
		if t.columns[i] != "" && strings.Contains(cell, "\n") {
			return clip, errors.New("a quote is left open, or a cell holds a line break")
		}
	}
	switch {
	case clip.Path == "":
		return clip, errors.New("it has no path")
	case clip.End != 0 && clip.End <= clip.Start:
		return clip, fmt.Errorf("its end, %g s, is not after its start, %g s", clip.End, clip.Start)
	}
	return clip, nil
}

var (
	clock     = regexp.MustCompile(`^(?:(?:(\d{1,4}):)?(\d{1,4}):)?((?:\d{1,9}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?)$`)
	thousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
)

// seconds reads 12.5, 12,5 or 0:00:12.5.
func seconds(text string) (total float64, err error) {
	parts := clock.FindStringSubmatch(text)
	if parts == nil {
		return 0, fmt.Errorf("%q is not a time: write seconds, or h:mm:ss", text)
	}
	if thousands.MatchString(text) {
		return 0, fmt.Errorf("%q could be seconds or thousands of them: write it with a decimal point, or with no comma", text)
	}
	for _, part := range parts[1:] {
		value, _ := strconv.ParseFloat(strings.Replace(part, ",", ".", 1), 64) // an absent part is 0
		total = 60*total + value
	}
	return total, nil
}
