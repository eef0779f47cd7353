package video

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// This file tells a number that says whose frame it is, as in cam2_0001, from one that is part of a time, as in 12_040.

var (
	// dateOrTime captures a date, a Unix time or h:mm:ss, with the numbers that follow it, or else a time with a unit.
	dateOrTime = regexp.MustCompile(`(?:^|\D)((?:(?:(?:19|20)\d\d\D?[01]\d\D?[0-3]\d\d*|\d\d\D\d\d\D(?:19|20)\d\d|[1-9]\d{5,}|\d\d?[-_.:][0-5]\d[-_.:][0-5]\d)` +
		`(?:(?:[-_.:, t]|ns| at )\d+)*)|\d+ns)(?:\D|$)`)
	// These match the text before a number.
	sourceWord = regexp.MustCompile(`(?:\pL|(?:^|\PL)(?:cam|camera|ch|channel|view|video|vid|clip|take|scene|seq|person|subject|track)[-_ ])$`)
	frameWord  = regexp.MustCompile(`(?:(?:^|\PL)f|frame|img|image)[-_ ]?$`)
	timeWord   = regexp.MustCompile(`(?:^|\PL)(?:t|time|sec|second)[-_ =]?$`)
)

// A changingNumber is one of the numbers in a series' names.
type changingNumber struct {
	place  int    // among the numbers of a name
	values int    // how many it takes
	before string // the text since the number before it
	isTime bool
}

func (n changingNumber) in(p picture) string {
	if n.place < len(p.numbers) {
		return p.numbers[n.place]
	}
	return ""
}

// changingNumbers takes the form of the names from the last.
func (s pictureSeries) changingNumbers() (changing []changingNumber) {
	stem, from := strings.ToLower(s[len(s)-1].stem), 0
	times := dateOrTime.FindAllStringSubmatchIndex(stem, -1)
	for place, at := range numberRun.FindAllStringIndex(stem, -1) {
		n := changingNumber{place: place, before: stem[from:at[0]]}
		n.isTime = timeWord.MatchString(n.before) || slices.ContainsFunc(times, func(time []int) bool { return time[2] <= at[0] && at[0] < time[3] })
		if n.values, from = len(s.splitBy(n.in)), at[1]; n.values > 1 {
			changing = append(changing, n)
		}
	}
	return changing
}

// bySource divides names of one pattern by the number that says whose frames they are, if there is one.
func (s pictureSeries) bySource() []pictureSeries {
	changing := s.changingNumbers()
	if len(changing) < 2 || changing[0].values == len(s) {
		return []pictureSeries{s}
	}
	for _, n := range changing {
		if !n.isTime && 2*n.values <= len(s) && sourceWord.MatchString(n.before) && !frameWord.MatchString(n.before) {
			return s.splitBy(n.in)
		}
	}
	switch outer, inner := changing[0], changing[1]; {
	case outer.isTime || s.risesWithout(outer) || s.dividesSeconds(outer, inner):
		return []pictureSeries{s}
	case inner.values < outer.values:
		return s.splitBy(inner.in)
	default:
		return s.splitBy(outer.in)
	}
}

// risesWithout reports whether the later numbers alone give the same order, as in 1_8, 1_9, 2_10.
func (s pictureSeries) risesWithout(n changingNumber) bool {
	for i := 1; i < len(s); i++ {
		if slices.Compare(s[i-1].numbers[n.place+1:], s[i].numbers[n.place+1:]) >= 0 {
			return false
		}
	}
	return true
}

// dividesSeconds reports whether two numbers are plainly seconds and then a fraction, as in 12_960, or a count, as in 12_24.
func (s pictureSeries) dividesSeconds(seconds, within changingNumber) bool {
	const fewestPerSecond, mostPerSecond = 5, 120
	if within.place != seconds.place+1 || len(within.before) > 1 || len(s) > mostPerSecond*seconds.values {
		return false
	}
	var values []int
	width := 0
	for _, p := range s {
		text := numberRun.FindAllString(p.stem, -1)[within.place]
		value, _ := strconv.Atoi(text) // one with a point is neither
		values, width = append(values, value), max(width, len(text))
	}
	highest := strconv.Itoa(slices.Max(values))
	countsFromOne := slices.Min(values) == 1 && slices.Max(values) == within.values
	isFraction := len(highest) == width && highest[0] >= '5' && !countsFromOne
	return isFraction || (width <= 2 && max(within.values, slices.Max(values)) >= fewestPerSecond && seconds.values > 2)
}
