package decode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"sync/atomic"

	"actionrec/video"
)

// A Video is an open source.
type Video struct {
	source  Source
	threads Threads
	folder  *folder // or else a file and its track
	file    *os.File
	track   *track
	// directFile names the file for OpenCV, if its packets fit in no carrier. It is then decoded from its start.
	directFile string

	timeline
	shape
	parts     []span // the footage of the source's stretch
	corrected bool   // see [ReadDifferentlyBefore]

	decoded, lostFrames atomic.Int64
}

// Open checks a source and prepares to decode it on at most the given number of threads.
// The path is only ever a file's name, never a URL, a pattern or a camera.
// Errors start with the path.
func Open(source Source, threads int) (*Video, error) { return open(source, Threads{Most: threads}) }

func open(source Source, threads Threads) (*Video, error) {
	setUpNative()
	thread := thread{take: threads.Take}
	thread.hold()
	defer thread.release()
	v := &Video{source: source, threads: threads}
	err := v.open()
	if err == nil {
		err = v.findStretch()
	}
	if err != nil {
		v.Close()
		return nil, v.named(err)
	}
	return v, nil
}

func (v *Video) named(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", v.source.Path, err)
}

func (v *Video) open() error {
	info, err := os.Stat(v.source.Path)
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return v.openFolder()
	case !info.Mode().IsRegular():
		return fmt.Errorf("%w: it is a pipe or a device, and not a file", video.ErrNotVideo)
	case info.Size() == 0:
		return video.ErrEmpty
	}
	if v.file, err = os.Open(v.source.Path); err != nil {
		return err
	}
	s, err := scanFile(v.nativeName(), info.Size(), lacksBytes(v.file, info.Size()))
	if err != nil {
		return err
	}
	defer func() { s.track = nil; s.close() }()
	main := s.mainFormat()
	v.track, v.timeline, v.upright = s.track, newTimeline(s), s.track.upright
	if err := v.setShape(float64(main.size.X), float64(main.size.Y), main.pixelShape); err != nil {
		return err
	}
	if container, _ := containerFor(v.track, main); container == "" {
		v.directFile = v.nativeName()
	}
	origin := 0.0
	if s.needsTrial || v.track.unordered {
		if origin, err = v.firstFrame(); err != nil {
			return err
		}
	}
	v.place(s, origin)
	v.corrected = v.corrects(s)
	return nil
}

// firstFrame returns the time of the first whole picture.
func (v *Video) firstFrame() (float64, error) {
	c := v.newCursor([]want{v.wantFrom(math.Inf(-1))}, 1)
	defer c.close()
	more, err := c.advance(math.Inf(-1))
	if v.lostFrames.Store(0); err == nil && !more {
		err = fmt.Errorf("%w: none of its frames decodes", video.ErrDamaged)
	}
	return c.at().now, err
}

// nativeName hides the user's name for the file from libraries that would interpret it.
func (v *Video) nativeName() string { return fmt.Sprint("/dev/fd/", v.file.Fd()) }

func (v *Video) findStretch() error {
	s, stretch := v.source, span{v.source.Start, v.span}
	if s.End > 0 {
		stretch.to = min(s.End-v.interval, v.span)
	}
	v.parts = v.footage(stretch)
	switch {
	case s.Start >= 0 && s.End <= v.Duration()+1 && v.lengthOf(v.parts) > 1.5*v.interval:
		return nil
	case s.Start == 0 && s.End == 0:
		return errStill
	case len(v.parts) == 0 && s.Start >= 0 && stretch.length() > v.interval:
		return fmt.Errorf("it has no footage from %g s to %g s", s.Start, cmp.Or(s.End, v.Duration()))
	}
	return fmt.Errorf("it lasts %.1f s, so it has no stretch of two frames or more from %g s to %g s", v.Duration(), s.Start, cmp.Or(s.End, v.Duration()))
}

// first and last return the times of the first and last frames to use.
func (v *Video) first() float64 { return v.parts[0].from }
func (v *Video) last() float64  { return v.parts[len(v.parts)-1].to }

// Duration returns when the last frame leaves the screen, in seconds, as measured from the timestamps.
func (v *Video) Duration() float64 { return v.span + v.interval }

// Close frees the file.
func (v *Video) Close() {
	if v.track != nil {
		v.track.close()
	}
	if v.file != nil {
		v.file.Close()
	}
	v.track, v.file = nil, nil
}
