package dataset

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// ReadLabels reads one label a line, a single line of labels, JSON, or the label column of a table.
func ReadLabels(path string) ([]string, error) {
	lines, err := readLines(path)
	if err != nil {
		return nil, err
	}
	return labelsIn(lines, extension(path))
}

func labelsIn(lines []string, extension string) ([]string, error) {
	text := strings.TrimSpace(strings.Join(lines, "\n"))
	if list := withoutListName(text); list != text {
		text, lines = list, strings.Split(list, "\n")
	}
	switch {
	case text == "":
		return nil, nil
	case extension == ".json" && !isJSON(text):
		return nil, errors.New("it is not valid JSON")
	case extension == ".yaml" || extension == ".yml":
		return nil, errors.New("YAML is not read; write one label a line")
	case isJSON(text) || !strings.Contains(text, "\n") || bracketed.MatchString(text):
		return SplitLabels(strings.TrimRight(text, ",;"))
	}
	isTable := extension == ".csv" || extension == ".tsv"
	if t, found := findHeader(lines, func(t table) bool { return t.headsLabels(lines, isTable) }); found {
		return t.labels(lines)
	}
	return labelLines(lines, isTable)
}

// labelColumn also takes a column of names, as beside id, over one of numbers.
func (t table) labelColumn() (int, error) {
	hasWords := func(column int) bool { return t.records == nil || t.holds(column, aLetter.MatchString) }
	column, err := t.best(labelRole, hasWords)
	if column < 0 && err == nil {
		column = slices.IndexFunc(t.headings, func(h heading) bool { return bare(h.text) == "name" })
	}
	return column, err
}

var aLetter = regexp.MustCompile(`\pL`)

// headsLabels tells a header from a label such as "exercise" or "dance, class".
func (t table) headsLabels(lines []string, isTable bool) bool {
	column, err := t.labelColumn()
	if (column < 0 && err == nil) || t.separator == ' ' {
		return false
	}
	isFirst := strings.TrimSpace(strings.Join(lines[:t.line], "")) == ""
	if len(t.headings) == 1 {
		name := bare(t.headings[0].text)
		return name == "label" || name == "labels" || (isTable && isFirst && name != "exercise" && name != "gesture")
	}
	return isTable || (isFirst && (t.roles() > 1 || slices.ContainsFunc(t.headings, heading.isFact)))
}

// labels gives each label once, as a table of clips repeats them.
func (t table) labels(lines []string) (labels []string, err error) {
	if len(t.headings) == 1 {
		return labelLines(append(make([]string, t.line+1), lines[t.line+1:]...), false)
	}
	if err := t.readRecords(lines); err != nil {
		return nil, err
	}
	column, err := t.labelColumn()
	if column < 0 && err == nil {
		err = t.fault("its labels are numbers, and words are needed")
	}
	seen := map[string]bool{"": true}
	for _, r := range t.records {
		if label := r.cell(column); strings.Contains(label, "\n") {
			return nil, lineError{r.line, "a quote is left open, or a cell holds a line break"}
		} else if !seen[label] {
			labels, seen[label] = append(labels, label), true
		}
	}
	return labels, err
}

// labelLines reads a label a line. It may hold commas, unless every line of a table does.
func labelLines(lines []string, isTable bool) (labels []string, err error) {
	for _, line := range lines {
		if line = strings.TrimSpace(strings.Trim(line, ",; \t")); line != "" {
			labels = append(labels, bullet.ReplaceAllString(line, ""))
		}
	}
	labels = withoutNumbering(labels)
	divided := 0
	for i, line := range labels {
		// A spreadsheet quotes a cell that holds a comma.
		cells, _ := cellReader([]string{line}, ',').Read()
		if len(cells) == 1 && strings.HasPrefix(line, `"`) && strings.HasSuffix(line, `"`) && !strings.Contains(line, `";"`) {
			labels[i] = strings.TrimSpace(cells[0])
		} else if strings.ContainsAny(line, "\t;|") || (isTable && len(cells) > 1) {
			divided++
		}
	}
	if divided > 1 && divided == len(labels) {
		return nil, fmt.Errorf(`%.60q has several columns, as has every line; write one label a line, or head the labels' column "label"`, labels[0])
	}
	return labels, checkNoMarkup(labels)
}

var numbered = regexp.MustCompile(`^"?(\d+)"?[.):]?[\s,;]+(.+)$`)

// withoutNumbering drops numbers that count the lines from 0 or 1.
func withoutNumbering(lines []string) []string {
	names, first := make([]string, len(lines)), 0
	for i, line := range lines {
		match := numbered.FindStringSubmatch(line)
		if match == nil {
			return lines
		}
		number, _ := strconv.Atoi(match[1]) // one that is too long counts nothing
		if i == 0 {
			first = min(number, 1)
		}
		if names[i] = match[2]; number != first+i {
			return lines
		}
	}
	return names
}
