package decode

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/url"
	"os"
	"path"
	"syscall"
	"time"

	"gocv.io/x/gocv"
)

// The causes that the feeds of [Camera] and [Stream] wrap in their errors.
var (
	ErrNoCamera     = errors.New("no camera")
	ErrNoPermission = errors.New("no permission to use the camera")
	ErrUnplugged    = errors.New("the camera was unplugged, or stopped sending pictures")
	ErrNoStream     = errors.New("no video comes from it")
	ErrStreamLost   = errors.New("the stream broke off")
)

// OpenCV properties that gocv does not name.
const (
	propertyOpenTimeout gocv.VideoCaptureProperties = 53
	propertyReadTimeout gocv.VideoCaptureProperties = 54
)

// Camera returns a feed from a Video4Linux device, such as /dev/video0. Its errors start with the device.
func Camera(device string) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		if err := CheckCamera(device); err != nil {
			return err
		}
		setUpNative()
		capture, err := gocv.VideoCaptureFileWithAPI(device, gocv.VideoCaptureV4L2)
		defer capture.Close() //nolint:staticcheck // gocv returns one with its error too
		unusable := fmt.Errorf("%s: %w: it gives no pictures, or another program is using it", device, ErrNoCamera)
		if err != nil {
			return unusable
		}
		var clock time.Time
		frames, err := play(ctx, capture, plans, threads, use, func() (float64, bool) { return since(&clock), true })
		switch {
		case err != nil:
			return err
		case frames == 0:
			return unusable
		}
		return fmt.Errorf("%s: %w", device, ErrUnplugged)
	}
}

// CheckCamera reports why a device cannot be opened, which OpenCV would not say.
func CheckCamera(device string) error {
	file, err := os.OpenFile(device, os.O_RDWR|syscall.O_NONBLOCK, 0)
	if err != nil {
		return cameraError(device, err)
	}
	return file.Close()
}

func cameraError(device string, err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%s: %w; join its group with `sudo usermod -aG video $USER`, and log in again", device, ErrNoPermission)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENODEV), errors.Is(err, syscall.ENXIO):
		return fmt.Errorf("%s: %w is plugged in there", device, ErrNoCamera)
	}
	return fmt.Errorf("%s: %w", device, errors.Unwrap(err))
}

// since starts a clock that is not running yet, and returns its seconds.
func since(start *time.Time) float64 {
	if start.IsZero() {
		*start = time.Now()
	}
	return time.Since(*start).Seconds()
}

// Stream returns a feed from an address that FFmpeg reads, such as RTSP or HTTP. Its errors start with [StreamName].
func Stream(address *url.URL) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		setUpNative()
		const patience = 10_000 // ms
		// Each of a decoder's threads would hold a frame back.
		capture, err := gocv.VideoCaptureFileWithAPIParams(address.String(), gocv.VideoCaptureFFmpeg,
			[]gocv.VideoCaptureProperties{propertyOpenTimeout, patience, propertyReadTimeout, patience, propertyThreads, 1})
		defer capture.Close() //nolint:staticcheck // gocv returns one with its error too
		if err != nil {
			return fmt.Errorf("%s: %w; check the address, and any name and password in it", StreamName(address), ErrNoStream)
		}
		length, codec := capture.Get(gocv.VideoCaptureFrameCount), capture.CodecString()
		// A file comes all at once, and HLS in bursts. Anything else is read as it arrives, so that nothing waits in a buffer.
		recorded := length > 0 || path.Ext(address.Path) == ".m3u8"
		var clock pacer
		var previous float64
		frames, err := play(ctx, capture, plans, threads, use, func() (float64, bool) {
			stamp := capture.Get(gocv.VideoCapturePosMsec) / 1000
			switch {
			case recorded:
				if length <= 0 && math.Abs(stamp-previous) > 5 {
					clock = pacer{} // the stream's own clock jumped
				}
				previous = stamp
				return stamp, clock.due(ctx, stamp) || length <= 0
			case codec == "MJPG" || codec == "mjpe":
				return since(&clock.start), true // a camera's JPEGs carry no times, and FFmpeg makes some up
			}
			return stamp, true
		})
		if err == nil && (length <= 0 || float64(frames) < 0.9*length) {
			return fmt.Errorf("%s: %w", StreamName(address), ErrStreamLost)
		}
		return err
	}
}

// StreamName returns an address without the parts that may hold a password.
func StreamName(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// play samples a capture until its frames run out. when gives the time of the one just read, and whether to use it.
func play(ctx context.Context, capture *gocv.VideoCapture, plans []Plan, threads Threads, use func(Sample) error, when func() (float64, bool)) (frames int, err error) {
	s := newLiveSampler(plans, threads, use)
	defer s.converter.close()
	var origin float64
	// A damaged frame fails as the end does, so only a run of failures, or one that took its time, is the end.
	for failures, last := 0, time.Now(); failures < grabAttempts && ctx.Err() == nil; {
		if !capture.Read(&s.converter.source) || s.converter.source.Empty() {
			if failures++; time.Since(last) > 2*time.Second {
				break
			}
			continue
		}
		now, wanted := when()
		if frames == 0 {
			origin, err = now, s.measureShape(capture)
		} else if now-origin < s.previous-1 {
			origin = now - s.previous - plans[0].Interval // its clock started again
		}
		if err == nil && wanted {
			err = s.add(now - origin)
		}
		if frames, failures, last = frames+1, 0, time.Now(); err != nil {
			return frames, err
		}
	}
	return frames, ctx.Err()
}
