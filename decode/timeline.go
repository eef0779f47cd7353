package decode

import (
	"fmt"
	"math"
	"slices"

	"actionrec/video"
)

// headFrames is how many frames are read before the scan may skip ahead. A shorter clip is read whole.
const headFrames = 500

// A timeline is what a file's timestamps say, whatever its header claims.
type timeline struct {
	frames      int     // seen by the scan
	first, last float64 // when the first and last frames are shown
	end         float64 // when the last packet of any stream ends
	longestGap  float64
	interval    float64 // median time between frames, or 0 if unknown
	partial     bool    // the scan skipped ahead
	// untimed means that timestamps are absent or start again, so frames must be counted.
	untimed bool

	// pauses are where one frame stays on screen, in seconds from the first frame. A partial scan has none.
	pauses [][2]float64

	times       []float64
	longestStep float64 // a longer one is a new clock
	stated      float64 // a frame's duration according to its packet
	lastDecoded float64
	started     bool
}

// measure reads the start and the end of a file, and all of it unless those bear out its header.
func measure(path string) (*demuxer, timeline, error) {
	d, t, err := scan(path, true)
	if err == nil && d == nil {
		d, t, err = scan(path, false)
	}
	return d, t, err
}

// scan returns no demuxer if it skipped ahead and the header proved wrong.
func scan(path string, maySkip bool) (*demuxer, timeline, error) {
	d, err := openDemuxer(path)
	if err != nil {
		return nil, timeline{}, err
	}
	t := timeline{first: math.Inf(1), last: math.Inf(-1), untimed: !d.hasTimestamps(), longestStep: math.Inf(1)}
	if d.mayJump() {
		t.longestStep = 10 // as FFmpeg's own tool has it
	}
	for d.video != nil || d.mayRevealVideo() {
		p, ok := d.read()
		if !ok {
			break
		}
		t.add(p)
		if maySkip && t.frames == headFrames {
			maySkip = false
			if declared, _ := d.declaredDuration(); declared > t.last-t.first && !t.untimed {
				d.seek(t.first + declared)
				t.partial, t.lastDecoded = true, math.NaN()
			}
		}
	}
	t.findInterval()
	if t.partial {
		declared, _ := d.declaredDuration()
		steady := d.declaredFrames() == 0 || float64(d.declaredFrames())*t.interval > 0.95*declared
		if t.untimed || t.frames == headFrames || t.fallsShortOf(declared) || len(t.pauses) > 0 || !steady {
			d.close()
			return nil, timeline{}, nil
		}
	}
	if err := t.check(d); err != nil {
		d.close()
		return nil, timeline{}, err
	}
	return d, t, nil
}

func (t *timeline) add(p packet) {
	if end := p.shown + p.duration; end > t.end {
		t.end = end
	}
	// Nothing before the first key frame can be decoded.
	t.started = t.started || (p.video && p.key)
	if !p.video || p.hidden || !t.started {
		return
	}
	t.frames++
	t.stated = p.duration
	if math.IsNaN(p.shown) {
		return
	}
	t.first, t.last = min(t.first, p.shown), max(t.last, p.shown)
	if !t.partial {
		t.times = append(t.times, p.shown)
	}
	if gap := p.decoded - t.lastDecoded; len(t.times) > 1 && !math.IsNaN(gap) {
		t.longestGap = max(t.longestGap, gap)
		t.untimed = t.untimed || gap < -1 || gap > t.longestStep
	}
	t.lastDecoded = p.decoded
}

func (t *timeline) findInterval() {
	slices.Sort(t.times)
	var gaps []float64
	for i := 1; i < len(t.times); i++ {
		if gap := t.times[i] - t.times[i-1]; gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		t.untimed, t.interval = true, t.stated
		return
	}
	slices.Sort(gaps)
	t.interval = gaps[len(gaps)/2]
	for i := 1; i < len(t.times) && !t.untimed; i++ {
		if t.times[i]-t.times[i-1] > max(0.5, 4*t.interval) {
			t.pauses = append(t.pauses, [2]float64{t.times[i-1] - t.first, t.times[i] - t.first})
		}
	}
	t.times = nil
}

// fallsShortOf allows for headers that count a few frames too many, and for a
// variable-rate recording whose last frame is held with no duration of its own.
func (t *timeline) fallsShortOf(duration float64) bool {
	found, length := t.lengths(duration)
	return length-found > max(0.3, 0.05*length, 2*t.longestGap)
}

// lengths returns the length that was found and the one that is declared. Some formats
// declare the time of the end and others the length, so it takes the shorter reading.
func (t *timeline) lengths(duration float64) (found, declared float64) {
	start := t.first
	if math.IsInf(start, 0) {
		start = 0
	}
	if start > 0 && duration > start {
		duration -= start
	}
	return t.end - start, duration
}

func (t *timeline) check(d *demuxer) error {
	switch {
	case d.video == nil && d.audio:
		return video.ErrAudioOnly
	case d.video == nil:
		return fmt.Errorf("%w: it has no video stream", video.ErrNotVideo)
	}
	if declared, binding := d.declaredDuration(); binding && t.fallsShortOf(declared) {
		found, length := t.lengths(declared)
		return fmt.Errorf("%w: it ends at %.1f s of the %.1f s that it declares", video.ErrTruncated, found, length)
	}
	switch t.frames {
	case 0:
		return fmt.Errorf("%w: its video stream has no complete frame", video.ErrDamaged)
	case 1:
		return errStill
	}
	return d.sizes.err
}

var errStill = fmt.Errorf("%w: it is a single picture, and motion needs two frames", video.ErrNotVideo)
