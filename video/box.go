package video

import (
	"encoding/json"
	"fmt"
	"image"
	"strconv"
	"strings"
)

// A Box is a part of the picture, in pixels from the top left corner of the frame as a player shows it. The zero value is no box.
type Box struct{ X, Y, Width, Height int }

// BoxOf converts a rectangle.
func BoxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// Whole returns the box that a frame of some size fills.
func Whole(size image.Point) Box { return Box{Width: size.X, Height: size.Y} }

// Rect returns the box as a rectangle.
func (b Box) Rect() image.Rectangle { return image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height) }

// String returns X,Y,W,H.
func (b Box) String() string { return fmt.Sprintf("%d,%d,%d,%d", b.X, b.Y, b.Width, b.Height) }

// MarshalJSON gives [X, Y, W, H].
func (b Box) MarshalJSON() ([]byte, error) { return []byte("[" + b.String() + "]"), nil }

// UnmarshalJSON reads what [Box.MarshalJSON] gives.
func (b *Box) UnmarshalJSON(text []byte) error {
	var n [4]int
	err := json.Unmarshal(text, &n)
	*b = Box{n[0], n[1], n[2], n[3]}
	return err
}

// ParseBox reads X,Y,W,H.
func ParseBox(text string) (Box, error) {
	const largest = 1 << 16
	var n []int
	parts := strings.Split(text, ",")
	for _, part := range parts {
		if value, err := strconv.Atoi(strings.TrimSpace(part)); err == nil && value >= 0 && value < largest {
			n = append(n, value)
		}
	}
	if len(parts) != 4 || len(n) != 4 || min(n[2], n[3]) < smallestSide {
		return Box{}, fmt.Errorf("%q is not X,Y,W,H: the left, top, width and height in whole pixels, at least %d wide and high", text, smallestSide)
	}
	return Box{n[0], n[1], n[2], n[3]}, nil
}

// Moved returns where the box lies once one part of the picture has been moved and resized into another.
func (b Box) Moved(from, to Box) Box {
	at := func(p image.Point) image.Point {
		return image.Pt(to.X+((p.X-from.X)*to.Width+from.Width/2)/from.Width, to.Y+((p.Y-from.Y)*to.Height+from.Height/2)/from.Height)
	}
	return BoxOf(image.Rectangle{at(b.Rect().Min), at(b.Rect().Max)})
}
