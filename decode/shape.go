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

func (s shape) sizeOf(size Size, shrinkOnly bool) image.Point {
	if size == (Size{}) || (shrinkOnly && size.ShortSide > min(s.native.X, s.native.Y)) {
		return s.native
	}
	return size.For(s.aspect)
}
