package dataset

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// A cellTime is a time as a cell writes it. Frames and timecodes become seconds only once the video's frames are known.
type cellTime struct {
	seconds, frames float64
	kind            timeKind
}

type timeKind int

const (
	absent timeKind = iota
	plainTime
	frameNumber
	timecode
	dropFrameTimecode
)

func (c cellTime) needsVideo() bool { return c.kind >= frameNumber }

var (
	clock        = regexp.MustCompile(`^(?:(?:(\d{1,4}):)?(\d{1,4}):)?((?:\d{1,12}(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d{1,2})?)$`)
	timecodeForm = regexp.MustCompile(`^(\d{1,2})[:;](\d\d)[:;](\d\d)([:;])(\d\d)$`)
	fraction     = regexp.MustCompile(`^\d*([.,])\d+$`)
	withUnit     = regexp.MustCompile(`^([\d.,]+)[\s\x{a0}]*(\pL+)$`)
	thousands    = regexp.MustCompile(`^[1-9]\d{0,2}([.,])\d{3}$`)
)

func number(text string) float64 {
	value, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64) // an absent part is 0
	return value
}

// readTime reads 12.5 or 12,5 in the column's unit, 12.5 s, 0:00:12.5, or the timecode 00:00:12:15.
func readTime(text string, in unit, decimalMark string) (cellTime, error) {
	if text == "" {
		return cellTime{}, nil
	}
	if parts := timecodeForm.FindStringSubmatch(text); parts != nil {
		c := cellTime{3600*number(parts[1]) + 60*number(parts[2]) + number(parts[3]), number(parts[5]), timecode}
		if parts[4] == ";" {
			c.kind = dropFrameTimecode
		}
		return c, nil
	}
	if parts := withUnit.FindStringSubmatch(text); parts != nil {
		if own := timeWords[strings.ToLower(parts[2])].unit; own != "" && (in == "" || in == own) {
			text, in = parts[1], own
		}
	}
	parts, grouped := clock.FindStringSubmatch(text), thousands.FindStringSubmatch(text)
	counted := in == inFrames || in == inMilliseconds || in == inMicroseconds
	switch onClock := strings.Contains(text, ":"); {
	case parts == nil || (onClock && (counted || (in == inHours && parts[1] == ""))):
		return cellTime{}, fmt.Errorf("%q is not a time: write %s", text, in.advice())
	case grouped != nil && grouped[1] != decimalMark && (counted || grouped[1] == ","):
		return cellTime{}, fmt.Errorf("%q could be a fraction or thousands: write it with no separator of thousands, and a fraction as in 1.25", text)
	case onClock:
		return cellTime{seconds: 3600*number(parts[1]) + 60*number(parts[2]) + number(parts[3]), kind: plainTime}, nil
	}
	value := number(text)
	switch in {
	case inFrames:
		if value != math.Trunc(value) {
			return cellTime{}, fmt.Errorf("%q is not a whole number of frames", text)
		}
		return cellTime{frames: value, kind: frameNumber}, nil
	case inMilliseconds:
		value /= 1e3
	case inMicroseconds:
		value /= 1e6
	case inMinutes:
		value = toMicrosecond(value * 60)
	case inHours:
		value = toMicrosecond(value * 3600)
	}
	return cellTime{seconds: value, kind: plainTime}, nil
}

func (u unit) advice() string {
	if u == "" || u == inSeconds {
		return "seconds, or h:mm:ss"
	}
	return "a number of " + string(u)
}

// toMicrosecond keeps the rounding of a sum or a product out of a stretch's name.
func toMicrosecond(seconds float64) float64 { return math.Round(seconds*1e6) / 1e6 }

// A stretch is a row's times. With lasts, end is a duration.
type stretch struct {
	start, end cellTime
	lasts      bool
	mayBePoint bool // it is an event, which may have no length
}

// aroundPoint returns the second that stands for an event with no length.
func aroundPoint(time float64) (start, end float64) { return max(time-0.5, 0), time + 0.5 }

func (s stretch) needsVideo() bool { return s.start.needsVideo() || s.end.needsVideo() }

// seconds returns an end of 0 for the end of the video.
func (s stretch) seconds(frames frameClock) (start, end float64, err error) {
	if start, err = frames.time(s.start); err != nil || s.end.kind == absent {
		return start, 0, err
	}
	if s.lasts && s.end.kind == frameNumber {
		s.end.frames, s.lasts = s.end.frames+frames.frameAt(start), false
	}
	if end, err = frames.time(s.end); s.lasts {
		end = toMicrosecond(start + end)
	}
	switch {
	case err != nil || end > start:
	case end == start && s.mayBePoint:
		start, end = aroundPoint(start)
	case end == 0 && !s.lasts:
		err = errors.New("its end is 0; leave it empty for the end of the video")
	case end == start:
		err = fmt.Errorf("its end, %g s, is also its start; an event with no length is not a clip", end)
	default:
		err = fmt.Errorf("its end, %g s, is not after its start, %g s", end, start)
	}
	return start, end, err
}
