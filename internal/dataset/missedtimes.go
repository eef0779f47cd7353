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
	pair := [2]int{t.used[startRole], t.closing()}
	for i, column := range pair {
		isPlainNumber := func(cell string) bool {
			return cell != "" && !strings.Contains(cell, ":") && !withUnit.MatchString(cell)
		}
		if column < 0 || t.headings[column].unit != "" || !t.holds(column, isPlainNumber) {
			continue
		}
		if other := pair[1-i]; other >= 0 && isOtherThanSeconds(t.headings[other].unit) {
			return t.fault("column %s is in %s, and column %s has no unit; add one to its heading", t.name(other), t.headings[other].unit, t.name(column))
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
	start, end := t.used[startRole], t.closing()
	if start >= 0 && end >= 0 {
		return nil
	}
	suspects := slices.DeleteFunc(t.unused(), func(column int) bool {
		h := t.headings[column]
		return h.isFact() || !slices.Contains([]role{"", startRole, endRole, durationRole}, h.role) || !t.holds(column, couldBePlace)
	})
	for _, column := range suspects {
		h := t.headings[column]
		isLength := h.has(lengthWord) && !t.holds(column, func(cell string) bool { return strings.ContainsAny(cell, "-–[") })
		if (h.has(timeLikeWord) || h.role != "") && !isLength {
			return t.fault("column %s looks like a time, and is not understood; %s, or else remove or rename it", t.name(column), timesAdvice)
		}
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
