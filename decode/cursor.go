package decode

import (
	"fmt"
	"math"

	"actionrec/video"

	"gocv.io/x/gocv"
)

const (
	// grabAttempts gets past a run of bad packets, which OpenCV reports as it does the end.
	grabAttempts = 64
	// reorderFrames is more than B-frames usually move a frame by.
	reorderFrames = 6
	// seekLead is how many frames early OpenCV starts a seek, and one for rounding.
	seekLead = 17
)

// grab decodes the next frame without converting it, and sets v.now.
func (v *Video) grab() bool {
	activity.Add(1)
	if f := v.folder; f != nil {
		if f.next == len(f.names) {
			return false
		}
		v.serial, v.previous, v.now = v.serial+1, v.now, float64(f.next)*v.interval
		f.next++
		return true
	}
	before := v.capture.Get(gocv.VideoCapturePosFrames)
	for attempt := range grabAttempts {
		if v.capture.Grab(1) == nil && v.capture.Get(gocv.VideoCapturePosFrames) != before {
			v.tick(v.capture.Get(gocv.VideoCapturePosMsec) / 1000)
			// A gap that the packets do not have is frames that failed. A partial scan may have missed a real one.
			gap, usual := v.now-v.previous, max(v.timeline.longestGap, v.interval)
			failed := (attempt > 0 && gap > 1.5*usual) || (!v.timeline.partial && gap > reorderFrames*usual)
			if failed && !math.IsInf(gap, 0) && v.now > v.lossFrom {
				v.lost += gap - v.interval
			}
			return true
		}
	}
	return false
}

// retrieve converts the frame that was grabbed last.
func (v *Video) retrieve(dst *gocv.Mat) error {
	if v.folder != nil {
		return v.folder.read(v.folder.next-1, dst)
	}
	if !v.capture.Retrieve(dst) || dst.Empty() {
		return fmt.Errorf("%w: the frame at %.1f s cannot be converted", video.ErrDamaged, v.now)
	}
	return nil
}

func (v *Video) tick(stamp float64) {
	v.serial++
	v.previous = v.now
	switch {
	case math.IsNaN(v.origin):
		v.origin, v.now = stamp, 0
	case !math.IsInf(v.now, 0) && (v.timeline.untimed || stamp-v.origin <= v.now):
		// The frames that a decoder flushes at the end of an AVI have no time, for one. An MP4 copied
		// from an AVI has its times in decoding order from the start, and its frames must be counted.
		v.now += v.interval
		steady := v.timeline.partial || math.Abs(float64(v.timeline.frames-1)*v.interval-v.span) < 0.03*v.span
		v.timeline.untimed = v.timeline.untimed || (steady && v.serial <= 2*reorderFrames && stamp-v.origin < v.previous-v.interval/2)
	default:
		v.now = stamp - v.origin
	}
}

// advance grabs the next frame or, where that saves work, a later one that is still before target.
func (v *Video) advance(target float64) (bool, error) {
	if !v.seekable || math.IsNaN(v.origin) || target == v.consideredTarget {
		return v.grab(), nil
	}
	v.consideredTarget = target
	lead := seekLead / v.capture.Get(gocv.VideoCaptureFPS)
	if target-v.now < 4*lead {
		return v.grab(), nil
	}
	key, found := v.keyFrameBefore(target - lead - 2*v.interval)
	if !found || key < v.now+lead {
		return v.grab(), nil
	}
	// OpenCV counts frames from where it lands, which overshoots when the rate varies.
	for early := 0.0; early < 30; early = 2*early + 2 {
		v.capture.Set(gocv.VideoCapturePosMsec, 1000*max(key+lead-early, 0))
		v.now = math.Inf(-1)
		if v.grab() && v.now > 0 && v.now < target-v.interval {
			return true, nil
		}
	}
	v.seekable = false
	if err := v.rewind(); err != nil {
		return false, err
	}
	return v.grab(), nil
}

func (v *Video) checkLost(tolerance float64) error {
	if v.lost > tolerance {
		return fmt.Errorf("%w: only part of it decodes, and %.1f s are lost before %.1f s", video.ErrDamaged, v.lost, v.now)
	}
	return nil
}

// checkEnd reports frames that ran out well before the given time.
func (v *Video) checkEnd(last, tolerance float64) error {
	if last-v.now > tolerance {
		return fmt.Errorf("%w: only part of it decodes, up to %.1f s of %.1f s", video.ErrDamaged, max(v.now, 0), v.Duration())
	}
	return nil
}

// checkSizes looks for a change of frame size in the part of a long file that the scan skipped.
func (v *Video) checkSizes() error {
	if !v.timeline.partial {
		return nil
	}
	const looks = 25
	for i := range looks {
		v.keyFrameBefore(v.span * (float64(i) + 0.5) / looks)
	}
	return v.demuxer.sizes.err
}

func (v *Video) keyFrameBefore(time float64) (key float64, found bool) {
	if !v.demuxer.seek(v.timeline.first + time) {
		return 0, false
	}
	for {
		p, ok := v.demuxer.read()
		if !ok || p.video {
			return min(p.shown-v.timeline.first, time), ok && !math.IsNaN(p.shown)
		}
	}
}
