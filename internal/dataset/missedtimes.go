package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// This file refuses tables whose stretches would be other than their authors meant.

var (
	beginsWithNumber = regexp.MustCompile(`^(?:[-+\[(.,~ ]*|PT)\d`)
	calendarDate     = regexp.MustCompile(`^(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d?[- ]\pL{3,}[- ]\d{2,4})(?:$|[ T,])`)
	clockTime        = regexp.MustCompile(`^[[(]?\d+:[0-5]\d(?:$|\D)`)
	unixTime         = regexp.MustCompile(`^1\d{9}(?:\d{3})?(?:\.\d+)?$`)
)

func couldBeTime(cell string) bool {
	return beginsWithNumber.MatchString(cell) && !calendarDate.MatchString(cell)
}

// couldBePlace also rules out a count of seconds since 1970.
func couldBePlace(cell string) bool { return couldBeTime(cell) && !unixTime.MatchString(cell) }

const timesAdvice = `head the times "start" and "end", with any unit as in "start (ms)" or "start frame"`

// checkUnits refuses a unit that might hold for a column that does not state it.
func (t clipTable) checkUnits() error {
	isPlainNumber := func(cell string) bool {
		return cell != "" && !strings.Contains(cell, ":") && !withUnit.MatchString(cell)
	}
	for _, column := range t.timeColumns() {
		if t.headings[column].unit != "" || !t.holds(column, isPlainNumber) {
			continue
		}
		for _, other := range t.timeColumns() {
			if in := t.headings[other].unit; isOtherThanSeconds(in) {
				return t.fault("column %s is in %s, and column %s has no unit; add one to its heading", t.name(other), in, t.name(column))
			}
		}
		for other, h := range t.headings {
			namesUnit := func(cell string) bool { return isOtherThanSeconds(timeWords[strings.ToLower(cell)].unit) }
			if strings.Contains(bare(h.text), "unit") && t.holds(other, namesUnit) {
				return t.fault("column %s gives units, which are read only from headings; %s", t.name(other), timesAdvice)
			}
		}
	}
	return nil
}

// checkWholeTimes refuses a time that is spread over a column of whole minutes and one of seconds.
func (t clipTable) checkWholeTimes() error {
	for _, column := range t.unused() {
		h := t.headings[column]
		if used := t.used[h.role]; (h.unit == inMinutes || h.unit == inHours) && used >= 0 && t.headings[used].unit != "" && !t.holds(column, fraction.MatchString) {
			return t.fault("columns %s and %s may be two parts of one time; write it in one column, as h:mm:ss", t.name(column), t.name(used))
		}
	}
	return nil
}

func isOtherThanSeconds(u unit) bool { return u != "" && u != inSeconds }

// checkMissedTimes looks for a start or an end among the unused columns of a table that lacks one.
func (t clipTable) checkMissedTimes() error {
	start, end := t.used[startRole], t.used[durationRole]
	if end < 0 {
		end = t.used[endRole]
	}
	if t.holds(start, filled) && t.holds(end, filled) {
		return nil
	}
	numeric := slices.DeleteFunc(t.unused(), func(column int) bool {
		return !slices.Contains([]role{"", startRole, endRole, durationRole}, t.headings[column].role) || !t.holds(column, couldBePlace)
	})
	suspects := slices.DeleteFunc(slices.Clone(numeric), func(column int) bool { return t.headings[column].isFact() })
	if i := slices.IndexFunc(suspects, t.looksLikeTime); i >= 0 {
		return t.fault("column %s looks like a time, and is not understood; %s, or else remove or rename it", t.name(suspects[i]), timesAdvice)
	}
	for _, column := range numeric {
		if slices.Contains(numeric, column+1) && t.lookLikeStretch(column, column+1) {
			return t.fault("columns %s and %s look like a start and an end, and are not understood; %s, or else remove one", t.name(column), t.name(column+1), timesAdvice)
		}
	}
	if start >= 0 && end >= 0 {
		return nil
	}
	lone, lacking := start, endRole
	if start < 0 {
		lone, lacking = end, startRole
	}
	switch {
	case lone >= 0 && len(suspects) > 0:
		return t.fault("column %s has no %s to go with it, and column %s may be that; %s, or else add an empty column %q",
			t.name(lone), lacking, t.name(suspects[0]), timesAdvice, lacking)
	case lone >= 0:
		if r, varies := t.variesWithinVideo(lone); varies {
			return lineError{r.line, fmt.Sprintf("column %s gives this video several stretches, and no column gives their %ss; add a column %q", t.name(lone), lacking, lacking)}
		}
	}
	for _, column := range suspects {
		// A first column with no heading numbers the rows.
		if r, varies := t.variesWithinVideo(column); varies && (column > 0 || t.headings[0].text != "") {
			return lineError{r.line, fmt.Sprintf("column %s tells the rows of this video apart, and is not understood; %s", t.name(column), timesAdvice)}
		}
	}
	return nil
}

// looksLikeTime goes by the heading or by the cells. The length of a whole video does not count.
func (t clipTable) looksLikeTime(column int) bool {
	h := t.headings[column]
	if h.has(lengthWord) && !t.holds(column, func(cell string) bool { return strings.ContainsAny(cell, "-–[") }) {
		return false
	}
	return h.has(timeLikeWord) || h.role != "" || t.holds(column, clockTime.MatchString)
}

// lookLikeStretch reports columns whose headings make a pair, and whose numbers rise from one to the other in nine rows of ten.
func (t clipTable) lookLikeStretch(first, second int) bool {
	rising, others := 0, 0
	for _, r := range t.records {
		start, startErr := readTime(r.cell(first), "", ",")
		end, endErr := readTime(r.cell(second), "", ",")
		switch {
		case startErr != nil || endErr != nil || start.kind == absent || end.kind == absent:
		case start.seconds < end.seconds:
			rising++
		default:
			others++
		}
	}
	return rising > 0 && rising >= 9*others && t.headings[first].pairsWith(t.headings[second])
}

func (t clipTable) variesWithinVideo(column int) (record, bool) {
	return t.variesWithin(t.used[pathRole], column)
}

// variesWithin finds a record that has the key of an earlier one, and another value.
func (t table) variesWithin(key, column int) (record, bool) {
	values := map[string]string{}
	for _, r := range t.records {
		if earlier, seen := values[r.cell(key)]; seen && earlier != r.cell(column) {
			return r, true
		}
		values[r.cell(key)] = r.cell(column)
	}
	return record{}, false
}

// checkObservations refuses a BORIS observation of several files, whose clock runs on from one file into the next.
func (t clipTable) checkObservations() error {
	observation := slices.IndexFunc(t.headings, func(h heading) bool { return bare(h.text) == "observationid" })
	if observation < 0 || t.used[startRole] < 0 || t.headings[t.used[pathRole]].rank == 0 {
		return nil
	}
	if r, varies := t.variesWithin(observation, t.used[pathRole]); varies {
		return lineError{r.line, fmt.Sprintf("column %s gives one observation several videos, so its times may count from the first of them; "+
			"give each video times of its own, and remove that column", t.name(observation))}
	}
	return nil
}
