package dataset

import (
	"regexp"
	"slices"
	"strings"
)

// A unit is what a column's numbers count. It is "" where the heading does not say, which means seconds.
type unit string

const (
	inSeconds      unit = "seconds"
	inMilliseconds unit = "milliseconds"
	inMicroseconds unit = "microseconds"
	inMinutes      unit = "minutes"
	inHours        unit = "hours"
	inFrames       unit = "frames"
)

// unitsByPreference puts last the one that needs the video to be opened.
var unitsByPreference = []unit{inSeconds, inMilliseconds, inMicroseconds, inMinutes, inHours, inFrames}

// A timeWord is one word of a heading such as "Clip start time (ms)". One with neither a role nor a unit adds nothing.
type timeWord struct {
	role role
	unit unit
}

var timeWords = func() map[string]timeWord {
	words := map[string]timeWord{}
	for meaning, spellings := range map[timeWord]string{
		{role: startRole}:      "start starts starting started begin begins beginning onset from in first",
		{role: endRole}:        "end ends ending ended stop stops stopped finish finished offset until till to out last",
		{role: durationRole}:   "duration dur length len",
		{unit: inSeconds}:      "s sec secs second seconds",
		{unit: inMilliseconds}: "ms msec msecs millis millisec millisecs millisecond milliseconds",
		{unit: inMicroseconds}: "us µs μs usec microsecond microseconds",
		{unit: inMinutes}:      "min mins minute minutes",
		{unit: inHours}:        "h hr hrs hour hours",
		{unit: inFrames}:       "f fr frm frame frames",
		{}: "t ts time timestamp stamp timecode tc code at of point pos position index idx number num no nr id " +
			"clip segment seg action event activity behavior behaviour label annotation temporal video source src mark trim cue",
	} {
		for _, spelling := range strings.Fields(spellings) {
			words[spelling] = meaning
		}
	}
	return words
}()

var (
	clockFormat = regexp.MustCompile(`\b(?:(?:h+:)?(?:m+|min):(?:s+|sec)(?:[.,:;](?:ms|msec|[fmsx0]+))?|s+[.,](?:ms|msec|s+))\b`)
	inUnit      = regexp.MustCompile(`(\pL[^\pL]+)in[^\pL]+(\pL)`)
)

// nameFormats takes h:mm:ss and its like for seconds, and drops the "in" of "start in ms".
func nameFormats(heading string) string {
	heading = clockFormat.ReplaceAllString(heading, " seconds ")
	if shorter := inUnit.ReplaceAllString(heading, "$1$2"); slices.ContainsFunc(word.FindAllString(shorter, -1), func(w string) bool { return timeWords[w].role != "" }) {
		return shorter
	}
	return heading
}

// runTogether divides a word such as starttime into at most the given number of time words, or returns nil.
func runTogether(text string, most int) []string {
	if _, known := timeWords[text]; known {
		return []string{text}
	}
	for cut := min(len(text)-1, len("milliseconds")); cut > 0 && most > 1; cut-- {
		if _, known := timeWords[text[:cut]]; known {
			if rest := runTogether(text[cut:], most-1); rest != nil {
				return append([]string{text[:cut]}, rest...)
			}
		}
	}
	return nil
}

// readAsTime gives the heading a role if all its words are known, and they name one role and at most one unit.
func (h *heading) readAsTime() {
	var words []string
	for _, written := range h.words {
		parts := runTogether(written, 3)
		if parts == nil {
			return
		}
		words = append(words, parts...)
	}
	var meaning timeWord
	for _, w := range words {
		switch m := timeWords[w]; {
		case (m.role != "" && meaning.role != "") || (m.unit != "" && meaning.unit != "" && m.unit != meaning.unit):
			return
		case m.role != "":
			meaning.role = m.role
		case m.unit != "":
			meaning.unit = m.unit
		}
	}
	countsSomething := meaning.unit != inFrames && h.has(counterWord)
	if meaning.role == "" || countsSomething || (meaning.role == durationRole && slices.Contains(words, "video")) {
		return
	}
	h.words, h.role, h.unit = words, meaning.role, meaning.unit
	h.rank = h.timeRank()
}

// timeRank prefers the better unit, and then the heading that is nearest to the role's own name.
func (h heading) timeRank() int {
	rank := 100 * max(slices.Index(unitsByPreference, h.unit), 0)
	for _, w := range h.words {
		switch {
		case w == string(h.role):
		case w == "time":
			rank++
		case timeWords[w].unit != "":
			rank += 2
		default:
			rank += 5
		}
	}
	return rank
}

var (
	counterWord = regexp.MustCompile(`^(?:index|idx|number|num|no|nr|id)$`)
	// looseWord may as well mean something other than the edge of a stretch.
	looseWord = regexp.MustCompile(`^(?:from|in|first|to|out|last|offset)$`)
	// timeLikeWord suggests a place in a video.
	timeLikeWord = regexp.MustCompile(`^(?:(?:start|begin|stop|time|onset|offset).*|.*(?:time|start)|end(?:s|ed|ing)?|finish|until|from|to|` +
		`t|ts|tc|pts|t(?:min|max)|s|m?secs?|ms|(?:milli)?seconds?|minutes?|(?:key)?frames?|segments?|intervals?|range|span|period|moment)$`)
	// lengthWord suggests how long the whole video is, or the stretch.
	lengthWord = regexp.MustCompile(`^(?:duration|dur|length|len|runtime|count|n|nb|num|n?frames|(?:num|frame)(?:frames|count))$`)
	// factWord heads numbers that are plainly not places in a video.
	factWord = regexp.MustCompile(`^(?:total|width|height|w|[xy](?:min|max)?|size|resolution|bytes|rate|score|confidence|probability|rank|weight|fold|age|year|date|` +
		`created|creation|modified|updated|uploaded|recorded|lead|comments?|notes?|unnamed|row)$`)
)

// isFact reports a heading whose numbers cannot be a start or an end, such as a size or a row's number.
func (h heading) isFact() bool {
	return h.has(factWord) || (h.has(counterWord) && !h.has(timeLikeWord))
}

// pairsWith reports headings that differ in one word at most, as a start and an end do in any language, and that name no known quantity.
func (h heading) pairsWith(other heading) bool {
	known := func(h heading) bool { return h.has(factWord) || h.has(lengthWord) || slices.Contains(h.words, "id") }
	if len(h.words) != len(other.words) || known(h) || known(other) || h.has(counterWord) != other.has(counterWord) {
		return false
	}
	return len(slices.DeleteFunc(slices.Clone(h.words), func(w string) bool { return slices.Contains(other.words, w) })) <= 1
}
