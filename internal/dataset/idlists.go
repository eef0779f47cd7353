package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"actionrec/video"
)

// Kinetics and Something-Something name their clips by id, and each mirror lays the files out in its own way.

// kineticsRows gives each clip the name that Kinetics' own downloader does: ID_START_END, with six digits for each time.
func kineticsRows(lines []string) (rows []row, isKinetics bool, err error) {
	column := func(t table, name string) int {
		return slices.IndexFunc(t.headings, func(h heading) bool { return bare(h.text) == bare(name) })
	}
	t, isKinetics := findHeader(lines, func(t table) bool {
		hasPaths := slices.ContainsFunc(t.headings, func(h heading) bool { return usualPathHeading.MatchString(bare(h.text)) })
		return !hasPaths && min(column(t, "youtube_id"), column(t, "time_start"), column(t, "time_end")) >= 0
	})
	if !isKinetics {
		return nil, false, nil
	}
	err = t.readRecords(lines)
	label, id, from, to, split := t.firstOf(labelRole), column(t, "youtube_id"), column(t, "time_start"), column(t, "time_end"), column(t, "split")
	for _, r := range t.records {
		start, startErr := strconv.ParseFloat(strings.Replace(r.cell(from), ",", ".", 1), 64)
		end := number(r.cell(to))
		if startErr != nil || !(start >= 0 && end > start && end < 1e6) || r.cell(id) == "" {
			return nil, true, lineError{r.line, "it needs a youtube_id, and a time_start before its time_end, in seconds"}
		}
		clip := video.Clip{Path: fmt.Sprintf("%s_%06d_%06d", r.cell(id), int(start), int(end)), Label: r.cell(label)}
		rows = append(rows, row{Clip: clip, line: r.line, part: partWithin(r.cell(split))})
	}
	return rows, true, err
}

var kineticsName = regexp.MustCompile(`^(.+)_(\d{6})_(\d{6})$`)

// trimIfWhole is for a Kinetics file that is named by its id alone, which may be the clip or all of its YouTube video.
func (r *reader) trimIfWhole(row *row, name string) {
	parts := kineticsName.FindStringSubmatch(name)
	if r.FrameTimes == nil {
		return
	}
	const slack = 1.5 // seconds, for clips that were cut at key frames
	start, end := number(parts[2]), number(parts[3])
	// A file that cannot be read is reported when it is used.
	if times, _ := r.FrameTimes(row.Source()); len(times) > 0 && times[len(times)-1] > max(end-start+slack, start) {
		row.Start, row.End = start, min(end, times[len(times)-1])
	}
}

// idAndLabel also takes the tab, or the comma and quotes, that a spreadsheet saves in place of the semicolon.
var idAndLabel = regexp.MustCompile(`^"?(\d+)"? *(?:[;\t,] *"([^"]*)"|[;\t]([^;\t"]*)|,([^,;\t"]*))?[;,\s]*$`)

// numberedRows reads Something-Something's first version: an id, or an id, a semicolon and a label that may hold commas.
func numberedRows(lines []string) (rows []row, ok bool) {
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if parts := idAndLabel.FindStringSubmatch(line); parts != nil {
			rows = append(rows, row{Clip: video.Clip{Path: parts[1], Label: cmp.Or(parts[2:]...)}, line: i + 1})
		} else if strings.Trim(line, "; \t") != "" && bare(line) != bare("id;label") {
			return nil, false
		}
	}
	return rows, rows != nil
}

// templateRows reads Something-Something's second version. The class is the template: its label names the very objects.
func templateRows(lines []string) (rows []row, err error) {
	var entries []struct {
		ID       json.Number
		Template string
	}
	if err := json.Unmarshal([]byte(strings.Join(lines, "\n")), &entries); err != nil {
		if syntax, is := errors.AsType[*json.SyntaxError](err); is {
			return nil, fmt.Errorf("not valid JSON, at byte %d: %w", syntax.Offset, err)
		}
		entries = nil
	}
	unbracket := strings.NewReplacer("[", "", "]", "")
	for _, entry := range entries {
		rows = append(rows, row{Clip: video.Clip{Path: entry.ID.String(), Label: unbracket.Replace(entry.Template)}})
	}
	if rows == nil || slices.ContainsFunc(rows, func(r row) bool { _, err := strconv.Atoi(r.Path); return err != nil }) {
		return nil, errors.New("a JSON list must be Something-Something's, with an id for each clip; for annotated recordings, add --recordings")
	}
	return rows, nil
}

// idRows reports false for a list of paths.
func idRows(lines []string, extension string) (rows []row, ok bool, err error) {
	if extension == ".json" {
		rows, err = templateRows(lines)
		return rows, true, err
	}
	if rows, ok = numberedRows(lines); ok {
		return rows, true, nil
	}
	return kineticsRows(lines)
}

// idList adds the clips of a list of ids.
func (r *reader) idList(name string, rows []row) (err error) {
	if rows, err = r.takeParts(name, rows); err != nil {
		return err
	}
	files := indexOfIDs(r.foldersOfClips(name), rows)
	bareID := map[string]string{} // the full name, by the path of each file that has only an id
	rows = r.locateRows(name, func(id string) location {
		at, shortened, doubt := files.find(id)
		if err = cmp.Or(err, doubt); shortened {
			bareID[at.path] = id
		}
		return at
	}, rows)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for i, row := range rows {
		if full, is := bareID[row.Path]; is {
			r.trimIfWhole(&rows[i], full)
		}
	}
	r.add(rows...)
	return nil
}
