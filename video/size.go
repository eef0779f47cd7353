package video

import (
	"cmp"
	"errors"
	"image"
	"math"
)

// A Size says how large frames are made. At most one of its three forms is set, and none means the video's own size.
type Size struct {
	// Area keeps the frame's shape, to the nearest 8 px, at about this many pixels.
	Area int `json:",omitempty"`
	// ShortSide keeps the frame's shape, with its shorter side this long.
	ShortSide int `json:",omitempty"`
	// Width and Height stretch the frame. One alone keeps its shape.
	Width  int `json:",omitempty"`
	Height int `json:",omitempty"`
}

const (
	smallestSide = 16
	largestSide  = 800
)

// Validate reports a size that is ambiguous, or out of range for a network.
func (s Size) Validate() error {
	fits := func(side int) bool { return side >= smallestSide && side <= largestSide }
	switch s {
	case Size{Area: s.Area}:
		if fits(int(math.Sqrt(float64(s.Area)))) {
			return nil
		}
	case Size{ShortSide: s.ShortSide}:
		if fits(s.ShortSide) {
			return nil
		}
	case Size{Width: s.Width, Height: s.Height}:
		if fits(s.Width) && fits(s.Height) {
			return nil
		}
	}
	return errors.New("a frame size needs one of an area, a shorter side, or a width and height, at 16 to 800 px a side")
}

// For returns the size of a frame whose width is aspect times its height.
func (s Size) For(aspect float64) image.Point {
	switch {
	case s.Area > 0:
		side := func(ratio float64) int { return 8 * max(int(math.Round(math.Sqrt(float64(s.Area)*ratio)/8)), 1) }
		return image.Pt(side(aspect), side(1/aspect))
	case s.ShortSide > 0:
		side := func(ratio float64) int { return int(math.Round(float64(s.ShortSide) * max(ratio, 1))) }
		return image.Pt(side(aspect), side(1/aspect))
	}
	other := func(side int, ratio float64) int { return max(int(math.Round(float64(side)*ratio)), 1) }
	return image.Pt(cmp.Or(s.Width, other(s.Height, aspect)), cmp.Or(s.Height, other(s.Width, 1/aspect)))
}
