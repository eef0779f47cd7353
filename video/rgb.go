package video

import (
	"image"
	"image/draw"
	"slices"
)

// An RGB is a frame whose pixel (x, y) starts at Pix[3*(y*Width+x)].
type RGB struct {
	Width, Height int
	Pix           []uint8
}

// RGBOf copies any picture.
func RGBOf(picture image.Image) *RGB {
	size := picture.Bounds().Size()
	rgba, rgb := image.NewRGBA(image.Rectangle{Max: size}), &RGB{size.X, size.Y, make([]uint8, 3*size.X*size.Y)}
	draw.Draw(rgba, rgba.Rect, picture, picture.Bounds().Min, draw.Src)
	for i := range size.X * size.Y {
		*(*[3]uint8)(rgb.Pix[3*i:]) = [3]uint8(rgba.Pix[4*i:])
	}
	return rgb
}

// RGBA returns a copy that Go's image packages take.
func (f *RGB) RGBA() *image.RGBA {
	rgba := image.NewRGBA(image.Rect(0, 0, f.Width, f.Height))
	for i := range f.Width * f.Height {
		*(*[4]uint8)(rgba.Pix[4*i:]) = [4]uint8{f.Pix[3*i], f.Pix[3*i+1], f.Pix[3*i+2], 255}
	}
	return rgba
}

// Outlined returns a copy of the frame, which shows the given part of the picture, with a line round the box if there is one.
func (f *RGB) Outlined(picture, box Box) *RGB {
	outlined := &RGB{f.Width, f.Height, slices.Clone(f.Pix)}
	if box == (Box{}) {
		return outlined
	}
	whole := Box{Width: f.Width, Height: f.Height}
	outer := box.Moved(picture, whole).Rect().Intersect(whole.Rect())
	inner := outer.Inset(max(min(f.Width, f.Height)/200, 2))
	for y := outer.Min.Y; y < outer.Max.Y; y++ {
		for x := outer.Min.X; x < outer.Max.X; x++ {
			if !image.Pt(x, y).In(inner) {
				*(*[3]uint8)(outlined.Pix[3*(y*f.Width+x):]) = [3]uint8{94, 234, 182}
			}
		}
	}
	return outlined
}
