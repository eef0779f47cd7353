package decode

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"

	"actionrec/video"

	"gocv.io/x/gocv"
)

// OpenCV properties that gocv does not name.
const (
	propertyAutoRotate gocv.VideoCaptureProperties = 49
	propertyThreads    gocv.VideoCaptureProperties = 70
)

// A Video is an open source. It serves one goroutine at a time.
type Video struct {
	source  Source
	folder  *folder // or else the rest
	file    *os.File
	demuxer *demuxer
	capture *gocv.VideoCapture
	threads int
	thread  thread

	timeline timeline
	span     float64 // from the first frame to the last
	interval float64 // usual time between frames
	shape
	seekable bool

	origin        float64 // OpenCV's time of the first frame
	now, previous float64 // times of the frame just grabbed, and of the one before
	lost          float64 // seconds of frames that failed to decode
	lossFrom      float64 // the time before which they do not count
	serial        int     // counts grabs, so that it names a frame

	consideredTarget float64 // the last time that a seek was weighed for
}

// Open checks a source and prepares to decode it on at most the given number of threads.
// The path is only ever a file's name, never a URL, a pattern or a camera.
// Errors start with the path.
func Open(source Source, threads int) (*Video, error) { return open(source, Threads{Most: threads}) }

func open(source Source, threads Threads) (*Video, error) {
	setUpNative()
	v := &Video{source: source, threads: threads.Most, thread: thread{take: threads.Take}, now: math.Inf(-1), lossFrom: source.Start}
	v.thread.hold()
	defer v.thread.release()
	if err := cmp.Or(v.open(), v.checkStretch()); err != nil {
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
	if v.demuxer, v.timeline, err = measure(v.nativeName()); err != nil {
		return err
	}
	width, height := v.demuxer.declaredSize()
	if err := checkSize(width, height); err != nil {
		return err
	}
	// Threads cost more than they save on small frames, and each holds frames of its own.
	v.threads = max(min(v.threads, 4), 1)
	if width > 0 && width*height < 400*300 {
		v.threads = 1
	}
	if err := v.rewind(); err != nil {
		return err
	}
	v.measureTime()
	v.upright = v.demuxer.orientation()
	return v.measureShape(v.capture)
}

// nativeName hides the user's name for the file from libraries that would interpret it.
func (v *Video) nativeName() string { return fmt.Sprint("/dev/fd/", v.file.Fd()) }

// rewind starts a new decoder before the first frame.
func (v *Video) rewind() (err error) {
	if v.capture != nil {
		v.capture.Close()
	}
	v.capture, err = gocv.VideoCaptureFileWithAPIParams(v.nativeName(), gocv.VideoCaptureFFmpeg,
		[]gocv.VideoCaptureProperties{propertyThreads, gocv.VideoCaptureProperties(v.threads)})
	if err != nil {
		return fmt.Errorf("%w or %w: its video (codec %s) cannot be decoded", video.ErrDamaged, video.ErrUnsupported, v.demuxer.codec())
	}
	// Rotating is cheaper after resizing.
	v.capture.Set(propertyAutoRotate, 0)
	v.origin, v.now = math.NaN(), math.Inf(-1)
	return nil
}

func (v *Video) measureTime() {
	rate := v.capture.Get(gocv.VideoCaptureFPS)
	v.interval, v.span = v.timeline.interval, v.timeline.last-v.timeline.first
	if !(v.interval > 0) {
		v.interval = 1.0 / 25 // as players assume
	}
	if v.timeline.untimed {
		v.span = float64(v.timeline.frames-1) * v.interval
		return
	}
	// OpenCV seeks by its own count and rate, and goes astray where they are absent.
	v.seekable = v.capture.Get(gocv.VideoCaptureFrameCount)/rate > 0.9*v.span
}

// last returns the time of the last frame to use.
func (v *Video) last() float64 {
	if v.source.End > 0 {
		return min(v.source.End-v.interval, v.span)
	}
	return v.span
}

func (v *Video) checkStretch() error {
	if s := v.source; (s.Start != 0 || s.End != 0) && (!(s.Start >= 0 && v.last()-s.Start > v.interval/2) || s.End > v.Duration()+1) {
		return fmt.Errorf("it lasts %.1f s, so it has no stretch of two frames or more from %g s to %g s", v.Duration(), s.Start, cmp.Or(s.End, v.Duration()))
	}
	return nil
}

// Duration returns the length in seconds, as measured from the timestamps.
func (v *Video) Duration() float64 { return v.span + v.interval }

// Close frees the decoder and the file.
func (v *Video) Close() {
	if v.capture != nil {
		v.capture.Close()
	}
	if v.demuxer != nil {
		v.demuxer.close()
	}
	if v.file != nil {
		v.file.Close()
	}
	v.capture, v.demuxer, v.file = nil, nil, nil
}
