package media

import (
	"image"
	"image/color"
	"sync"

	"actionrec/video"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

var typeface = sync.OnceValue(func() *opentype.Font {
	parsed, _ := opentype.Parse(gomedium.TTF) // it is part of the program
	return parsed
})

// lettering returns one line of text as a mask, with a margin. It is the given height, and at most the given width.
func lettering(text string, width, height int) *image.Alpha {
	face, _ := opentype.NewFace(typeface(), &opentype.FaceOptions{Size: 0.62 * float64(height), DPI: 72}) // it has no way to fail
	margin := height / 3
	mask := image.NewAlpha(image.Rect(0, 0, min(font.MeasureString(face, text).Ceil()+2*margin, width), height))
	pen := font.Drawer{Dst: mask, Src: image.NewUniform(color.Opaque), Face: face, Dot: fixed.P(margin, height*18/25)}
	pen.DrawString(text)
	return mask
}

// A Captioner writes on frames of one size. Its zero value is ready.
type Captioner struct {
	text string
	mask *image.Alpha
}

// Caption puts white text on a dark band at a frame's lower left.
func (c *Captioner) Caption(frame *video.RGB, text string) {
	height := min(max(min(frame.Height, frame.Width)/12, 16), frame.Height)
	inset := min(height/2, frame.Height-height, frame.Width/4)
	if c.mask == nil || c.text != text {
		c.text, c.mask = text, lettering(text, frame.Width-2*inset, height)
	}
	for y := range height {
		row := frame.Pix[3*((frame.Height-inset-height+y)*frame.Width+inset):]
		for i := range 3 * c.mask.Stride {
			ink := int(c.mask.Pix[y*c.mask.Stride+i/3])
			row[i] = uint8(ink + int(row[i])/4*(255-ink)/255)
		}
	}
}
