package decode

import (
	"math"
	"slices"
	"sort"
)

// A span is a stretch of time, in seconds.
type span struct{ from, to float64 }

func (s span) length() float64 { return s.to - s.from }

// A timeline places a video's frames on a player's clock, which starts with the first sound or picture.
type timeline struct {
	start    float64 // the time of the first frame
	span     float64 // and of the last
	interval float64 // usual time between frames
	gaps     []span  // from the last frame before each stretch with no footage, to the first one after it

	keys      []stamps
	exactKeys bool // they were read, and not taken from an index
	seekable  bool
	guessed   bool  // some packets have no time
	clock     clock // as it is before the first packet
	unit      tick
	zero      float64 // the stamp of the first packet
	origin    float64 // seconds from that to the first frame that decodes
	// lag is how much later than a packet's time its own frame is shown. Only an unordered track has one.
	lag float64
}

func newTimeline(s *scan) timeline {
	t := timeline{
		interval: s.interval(), keys: s.keys, exactKeys: !s.partial, seekable: !s.clock.counted && !s.clock.restarted, guessed: s.guessed,
		clock: clock{counted: s.clock.counted, mayJump: s.clock.mayJump, closeLeaps: s.clock.closeLeaps}, unit: s.unit(), zero: s.first,
	}
	t.span = t.unit.seconds(s.last) - t.unit.seconds(s.first)
	return t
}

// place starts the timeline at the first frame that decodes, which comes origin seconds after the first packet.
func (t *timeline) place(s *scan, origin float64) {
	if t.origin = origin; s.track.unordered && origin <= reorderFrames*t.interval {
		t.lag = origin
	}
	// Encoders delay the picture by a few frames, which no one sees.
	if late := t.unit.seconds(s.first) + origin - t.lag - s.soundStart(); late > max(0.1, 2.5*t.interval) && !t.clock.counted {
		t.start = late
	}
	t.span += t.start - (origin - t.lag)
	for _, gap := range gapsAmong(s.pauses(t.interval), t.span-t.start, s.clock.mayJump) {
		t.gaps = append(t.gaps, span{gap.from - origin + t.start, gap.to - origin + t.start})
	}
}

// gapsAmong returns the pauses that are no part of the footage: leaps of the clock, and those that would take most of the samples.
func gapsAmong(pauses []span, length float64, mayJump bool) []span {
	const shortestGap, footageTimes = 5, 2
	longestPause, paused := 600.0, 0.0
	if mayJump {
		longestPause = longestStep
	}
	pauses = slices.DeleteFunc(pauses, func(p span) bool { return p.length() < shortestGap })
	for _, p := range pauses {
		if p.length() > longestPause {
			length -= p.length()
		} else {
			paused += p.length()
		}
	}
	if paused > footageTimes*(length-paused) {
		return pauses
	}
	return slices.DeleteFunc(pauses, func(p span) bool { return p.length() <= longestPause })
}

// timeOf returns the time of the frame that a packet brings out of the decoder.
func (t *timeline) timeOf(s stamps, unordered bool) float64 {
	stamp := s.shown
	if unordered && !math.IsNaN(s.decoded) {
		stamp = s.decoded
	}
	// It goes through milliseconds as OpenCV's own times do, so that both give the same number to the last bit.
	milliseconds := (stamp - t.zero) * (t.unit.numerator / t.unit.denominator) * 1000
	return milliseconds/1000 - t.origin + t.start
}

// keyTime returns when a key frame is shown. One from an index may be out by a few frames.
func (v *Video) keyTime(key int) float64 { return v.timeOf(v.keys[key], v.track.unordered) + v.lag }

// keyBefore returns the last key frame at or before a time, or else the first.
func (v *Video) keyBefore(time float64) int {
	return max(sort.Search(len(v.keys), func(key int) bool { return v.keyTime(key) > time })-1, 0)
}

// footage returns the times of the first and last frames of each part of a stretch that gaps divide.
func (t *timeline) footage(stretch span) (parts []span) {
	from := max(stretch.from, t.start)
	for _, gap := range t.gaps {
		if to := min(gap.from, stretch.to); to >= from {
			parts = append(parts, span{from, to})
		}
		from = max(from, gap.to)
	}
	// The last part may be one frame, whose time was rounded in two ways.
	if stretch.to > from-1e-6 {
		parts = append(parts, span{min(from, stretch.to), stretch.to})
	}
	return parts
}

// lengthOf returns how long some parts are on screen.
func (t *timeline) lengthOf(parts []span) (seconds float64) {
	for _, part := range parts {
		seconds += part.length() + t.interval
	}
	return seconds
}
