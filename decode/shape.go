package decode

import (
	"fmt"
	"image"
	"math"

	"actionrec/video"
)

// Limits on a frame, well above 8K and the widest panoramas.
const (
	MaxPixels = 8192 * 8192
	MaxAspect = 20
)

// A shape is that of a source's frames, once upright and with square pixels.
type shape struct {
	aspect  float64 // width over height
	native  image.Point
	upright orientation
}

func checkSize(width, height int) error {
	if width*height > MaxPixels {
		return fmt.Errorf("%w: frames are %dx%d, and the limit is %d megapixels", video.ErrTooLarge, width, height, MaxPixels/1_000_000)
	}
	return nil
}

func (s *shape) setShape(width, height, pixelShape float64) error {
	s.aspect, s.native = width*pixelShape/height, image.Pt(max(int(math.Round(width*pixelShape)), 1), int(height))
	if s.upright.transpose {
		s.aspect, s.native = 1/s.aspect, image.Pt(s.native.Y, s.native.X)
	}
	if ratio := max(s.aspect, 1/s.aspect); !(ratio <= MaxAspect) {
		return fmt.Errorf("%w: one side of its frames is %.0f times the other, and the limit is %d", video.ErrTooLarge, ratio, MaxAspect)
	}
	return checkSize(int(width), int(height))
}

// checkRegions reports a plan whose region does not lie within the frame.
func (s shape) checkRegions(plans []Plan) error {
	for _, plan := range plans {
		r := plan.Region
		if r == (video.Box{}) {
			continue
		}
		if min(r.Width, r.Height) < 1 || !r.Rect().In(image.Rectangle{Max: s.native}) {
			return fmt.Errorf("the region %v (X,Y,W,H) does not lie within its frames, which are %dx%d", r, s.native.X, s.native.Y)
		}
		if max(r.Width, r.Height) > MaxAspect*min(r.Width, r.Height) {
			return fmt.Errorf("one side of the region %v is over %d times the other", r, MaxAspect)
		}
	}
	return nil
}

// stored returns where a box lies before the frame is made upright.
func (s shape) stored(box video.Box) image.Rectangle {
	if s.upright.flipX {
		box.X = s.native.X - box.X - box.Width
	}
	if s.upright.flipY {
		box.Y = s.native.Y - box.Y - box.Height
	}
	if s.upright.transpose {
		box = video.Box{X: box.Y, Y: box.X, Width: box.Height, Height: box.Width}
	}
	return box.Rect()
}

func (s shape) sizeOf(size Size, plan Plan) image.Point {
	if r := plan.Region; r != (video.Box{}) {
		s.aspect, s.native = float64(r.Width)/float64(r.Height), r.Rect().Size()
	}
	if size == (Size{}) || (plan.ShrinkOnly && size.ShortSide > min(s.native.X, s.native.Y)) {
		return s.native
	}
	return size.For(s.aspect)
}
