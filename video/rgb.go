package video

import (
	"image"
	"image/draw"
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
