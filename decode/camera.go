package decode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io/fs"
	"os"
	"syscall"
	"time"
)

// The causes that the feed of [Camera] wraps in its errors.
var (
	ErrNoCamera     = errors.New("no camera")
	ErrNoPermission = errors.New("no permission to use the camera")
	ErrUnplugged    = errors.New("the camera was unplugged, or stopped sending pictures")
)

// Camera returns a feed from a Video4Linux device, such as /dev/video0. Its errors start with the device.
func Camera(device string) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		if err := CheckCamera(device); err != nil {
			return err
		}
		s := newLiveSampler(plans, threads, use)
		defer s.close()
		if camera := captureCamera(device); camera != nil {
			defer camera.close()
			if err := s.film(ctx, camera); err != nil {
				return err
			}
		}
		if s.previous < 0 {
			return fmt.Errorf("%s: %w: it gives no pictures, or another program is using it", device, ErrNoCamera)
		}
		return fmt.Errorf("%s: %w", device, ErrUnplugged)
	}
}

// film samples a camera until its frames run out. A damaged frame fails as the end
// does, so only a run of failures, or one that took its time, is the end.
func (s *liveSampler) film(ctx context.Context, camera *capture) error {
	var start time.Time
	frame := &s.converter.source
	for failures, last := 0, time.Now(); failures < grabAttempts && ctx.Err() == nil; {
		s.release()
		grabbed, now := camera.grab(), time.Now()
		if s.hold(); !grabbed || !camera.retrieve(frame, format{}, image.Point{}) {
			if failures++; now.Sub(last) > 2*time.Second {
				break
			}
			continue
		}
		failures, last, start = 0, now, cmp.Or(start, now)
		s.converter.reset(0, nil)
		if err := s.takeShape(image.Pt(frame.Cols(), frame.Rows()), 1, orientation{}); err != nil {
			return err
		}
		if err := s.addAndSend(now.Sub(start).Seconds()); err != nil {
			return err
		}
	}
	return ctx.Err()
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
