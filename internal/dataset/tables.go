package dataset

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// spaceAfterQuote matches what people type and the CSV reader takes for an open quote.
var spaceAfterQuote = regexp.MustCompile(`(?m)" +([,;\t]|$)`)

// A table is a header and the records below it.
type table struct {
	line      int // index of the header
	separator rune
	headings  []heading
	records   []record
}

// A record is the trimmed cells of one line.
type record struct {
	cells []string
	line  int
}

// cell is empty for a column that is absent, which is numbered -1.
func (r record) cell(column int) string {
	if column < 0 || column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

func cellReader(lines []string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(spaceAfterQuote.ReplaceAllString(strings.Join(lines, "\n"), `"$1`)))
	r.Comma, r.FieldsPerRecord, r.LazyQuotes, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
	return r
}

// findHeader looks past any title for the line and the separator that give the most roles, among those that accept takes.
func findHeader(lines []string, accept func(table) bool) (best table, found bool) {
	const titleLines, longestHeader = 30, 1 << 16
	most := 0
	for i, line := range lines[:min(len(lines), titleLines)] {
		for _, separator := range ",\t;| " {
			t := table{line: i, separator: separator}
			cells, _ := cellReader([]string{line[:min(len(line), longestHeader)]}, separator).Read() // a line that is not CSV is not a header
			for _, cell := range cells {
				t.headings = append(t.headings, readHeading(cell))
			}
			score := 2 * t.roles()
			// Words with spaces between may be a title, such as "Video list".
			if separator == ' ' {
				if score--; t.roles() < len(cells) {
					continue
				}
			}
			if score > most && accept(t) {
				best, found, most = t, true, score
			}
		}
	}
	return best, found
}

// roles counts the different roles of the headings.
func (t table) roles() int {
	roles := map[role]bool{"": true}
	for _, h := range t.headings {
		roles[h.role] = true
	}
	return len(roles) - 1
}

// firstOf returns the first column of a role, or -1.
func (t table) firstOf(r role) int {
	return slices.IndexFunc(t.headings, func(h heading) bool { return h.role == r })
}

// readRecords reads the lines below the header.
func (t *table) readRecords(lines []string) error {
	for reader := cellReader(lines[t.line+1:], t.separator); ; {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		line, _ := reader.FieldPos(0)
		line += t.line + 1
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		if !slices.ContainsFunc(cells, filled) || strings.TrimSpace(lines[line-1]) == strings.TrimSpace(lines[t.line]) {
			continue // blank, or the header again
		}
		if slices.ContainsFunc(cells[min(len(cells), len(t.headings)):], filled) {
			return lineError{line, fmt.Sprintf("it has more cells than the header's %d; put quotes round a cell that holds %q", len(t.headings), t.separator)}
		}
		t.records = append(t.records, record{cells, line})
	}
}

func filled(cell string) bool { return cell != "" }

// holds reports whether any cell of a column passes a test.
func (t table) holds(column int, test func(string) bool) bool {
	return slices.ContainsFunc(t.records, func(r record) bool { return test(r.cell(column)) })
}

// best returns the column of the lowest rank among those of a role that fit, or -1. An empty column comes last.
func (t table) best(r role, fits func(column int) bool) (int, error) {
	rank := func(column int) int {
		const belowAll = 1 << 20
		if !t.holds(column, filled) {
			return t.headings[column].rank + belowAll
		}
		return t.headings[column].rank
	}
	best, rival := -1, -1
	for i, h := range t.headings {
		switch {
		case h.role != r || !fits(i):
		case best < 0 || rank(i) < rank(best):
			best, rival = i, -1
		case rank(i) == rank(best):
			rival = i
		}
	}
	if rival >= 0 {
		return -1, t.fault("two columns give the %s, %s and %s; head the right one %q", r, t.name(best), t.name(rival), r)
	}
	return best, nil
}

// name is how messages speak of a column.
func (t table) name(column int) string {
	if t.headings[column].text == "" {
		return fmt.Sprintf("number %d", column+1)
	}
	return fmt.Sprintf("%.60q", t.headings[column].text)
}

func (t table) fault(format string, arguments ...any) error {
	return lineError{t.line + 1, fmt.Sprintf(format, arguments...)}
}
