package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"actionrec/video"
)

// A clipTable is a table of clips, and the column that it uses for each role, or -1.
type clipTable struct {
	table
	used        map[role]int
	exists      func(path string) bool
	decimalMark string // "" unless some time shows which it is
	ofEvents    bool
}

// usualPathHeading is a header even where a folder has that name.
var usualPathHeading = regexp.MustCompile(`^(?:video|file|filename|(?:video|file)?path)$`)

// findClipTable takes a line that only names a clip, such as a folder called recording, for no header.
func findClipTable(lines []string, exists func(string) bool) (clipTable, bool) {
	t, found := findHeader(lines, func(t table) bool {
		path := t.firstOf(pathRole)
		return path >= 0 && (t.roles() > 1 || usualPathHeading.MatchString(bare(t.headings[path].text)) || !exists(t.headings[path].text))
	})
	return clipTable{table: t, used: map[role]int{}, exists: exists}, found
}

// rows also returns the headings of the columns that play no part.
func (t clipTable) rows(lines []string) (rows []row, unused []string, err error) {
	if err := t.readRecords(lines); err != nil {
		return nil, nil, err
	}
	if err := t.chooseColumns(); err != nil {
		return nil, nil, err
	}
	if err := cmp.Or(t.checkUnits(), t.checkWholeTimes(), t.checkMissedTimes(), t.checkObservations()); err != nil {
		return nil, nil, err
	}
	t.decimalMark = t.findDecimalMark()
	for _, record := range t.records {
		row, err := t.row(record)
		if err != nil {
			return nil, nil, lineError{record.line, err.Error()}
		}
		rows = append(rows, row)
	}
	for _, column := range t.unused() {
		unused = append(unused, t.name(column))
	}
	return rows, unused, nil
}

func (t clipTable) chooseColumns() (err error) {
	// A duration and a rate come after the columns that they depend on.
	for _, r := range []role{pathRole, labelRole, groupRole, partRole, startRole, endRole, durationRole, rateRole} {
		if t.used[r], err = t.best(r, t.fits); err != nil {
			return err
		}
	}
	return nil
}

// fits reports whether a column's cells, and the columns already chosen, bear out its heading.
func (t clipTable) fits(column int) bool {
	switch h := t.headings[column]; h.role {
	case pathRole:
		// A column of names that are not files gives way to one of files.
		if h.rank == 0 || t.holds(column, t.exists) {
			return true
		}
		for other, rival := range t.headings {
			if other != column && rival.role == pathRole && t.holds(other, t.exists) {
				return false
			}
		}
	case groupRole:
		first := ""
		return h.rank == 0 || t.holds(column, func(cell string) bool {
			first = cmp.Or(first, groupIn(cell))
			return groupIn(cell) != "" && !strings.EqualFold(cell, first)
		})
	case partRole:
		if vague := h.rank > 1; vague { // as "phase"
			return t.holds(column, func(cell string) bool { return partNamed(cell) == trainPart }) &&
				t.holds(column, func(cell string) bool { return partNamed(cell) > trainPart })
		}
		return t.holds(column, func(cell string) bool { return partWithin(cell) == trainPart }) &&
			t.holds(column, func(cell string) bool { return cell != "" && partWithin(cell) != trainPart })
	case startRole, endRole:
		if slices.Contains(h.words, string(h.role)) {
			return true
		}
		return t.holds(column, couldBeTime) && (!h.has(looseWord) || t.isPaired(h))
	case durationRole:
		// With no start, it is the length of the whole video.
		return t.used[startRole] >= 0 && (t.used[endRole] < 0 || t.suppliesEnds(column))
	}
	return true
}

// suppliesEnds reports whether a duration stands for some empty end, and agrees with the ends that are given.
func (t clipTable) suppliesEnds(duration int) (needed bool) {
	const rounding = 0.11
	for _, r := range t.records {
		value := func(column int) float64 {
			c, _ := t.timeIn(r, column) // a bad cell is reported with its row
			return c.seconds + c.frames
		}
		switch start, end := t.used[startRole], t.used[endRole]; {
		case r.cell(duration) == "":
		case r.cell(end) == "":
			needed = needed || r.cell(start) != ""
		case math.Abs(value(start)+value(duration)-value(end)) > rounding:
			return false
		}
	}
	return needed
}

// isPaired reports whether another column makes a loose word, such as "in" or "offset", the edge of a stretch.
func (t clipTable) isPaired(h heading) bool {
	return slices.ContainsFunc(t.headings, func(other heading) bool {
		if slices.Contains(h.words, "offset") {
			return slices.Contains(other.words, "onset")
		}
		return other.role != h.role && (other.role == startRole || other.role == endRole || (other.role == durationRole && h.role == startRole))
	})
}

// groupIn takes BORIS's word for no subject as none.
func groupIn(cell string) string {
	if cell == "No focal subject" {
		return ""
	}
	return cell
}

// unused returns the columns that hold something and play no part.
func (t clipTable) unused() (columns []int) {
	for i, h := range t.headings {
		if (h.role == "" || t.used[h.role] != i) && t.holds(i, filled) {
			columns = append(columns, i)
		}
	}
	return columns
}

// timeColumns returns the columns that are used for times.
func (t clipTable) timeColumns() []int {
	return slices.DeleteFunc([]int{t.used[startRole], t.used[endRole], t.used[durationRole]}, func(column int) bool { return column < 0 })
}

// findDecimalMark looks for a time such as 0,000 or 12,5, which shows that 4,000 is not thousands.
func (t clipTable) findDecimalMark() string {
	for _, column := range t.timeColumns() {
		for _, r := range t.records {
			if parts := fraction.FindStringSubmatch(r.cell(column)); parts != nil && !thousands.MatchString(parts[0]) {
				return parts[1]
			}
		}
	}
	return ""
}

func (t clipTable) row(r record) (row, error) {
	for _, column := range t.used {
		if strings.Contains(r.cell(column), "\n") {
			return row{}, errors.New("a quote is left open, or a cell holds a line break")
		}
	}
	clip := video.Clip{Path: r.cell(t.used[pathRole]), Label: r.cell(t.used[labelRole]), Group: groupIn(r.cell(t.used[groupRole]))}
	if label := t.used[labelRole]; strings.ContainsAny(clip.Label, commas) && t.headings[label].isPlural() {
		return row{}, errors.New(hasSeveralLabels(clip))
	}
	if clip.Path == "" {
		return row{}, errors.New("it has no path")
	}
	start, startErr := t.timeIn(r, t.used[startRole])
	closing := endRole
	if r.cell(t.used[endRole]) == "" {
		closing = durationRole
	}
	end, endErr := t.timeIn(r, t.used[closing])
	read := row{Clip: clip, line: r.line, stretch: stretch{start, end, closing == durationRole, t.ofEvents}, part: partWithin(r.cell(t.used[partRole]))}
	if rate := number(r.cell(t.used[rateRole])); rate >= MinFrameRate && rate <= MaxFrameRate {
		read.rate = rate
	}
	err := cmp.Or(startErr, endErr)
	if err == nil && !read.stretch.needsVideo() {
		read.Start, read.End, err = read.stretch.seconds(frameClock{})
	}
	return read, err
}

func (t clipTable) timeIn(r record, column int) (cellTime, error) {
	if column < 0 {
		return cellTime{}, nil
	}
	c, err := readTime(r.cell(column), t.headings[column].unit, t.decimalMark)
	if err != nil {
		return c, fmt.Errorf("%w (column %s)", err, t.name(column))
	}
	return c, nil
}
