package decode

import (
	"errors"
	"image"

	"gocv.io/x/gocv"
)

// An RGB is a frame whose pixel (x, y) starts at Pix[3*(y*Width+x)].
type RGB struct {
	Width, Height int
	Pix           []uint8
}

// An orientation is applied in the order of its fields.
type orientation struct{ transpose, flipX, flipY bool }

// A converter holds the current frame, and the buffers that resizing it reuses.
type converter struct {
	upright orientation
	source  gocv.Mat
	stages  []gocv.Mat
	used    int
	err     error
}

func (c *converter) close() {
	c.source.Close()
	for _, stage := range c.stages {
		stage.Close()
	}
}

// then runs one step into the next buffer.
func (c *converter) then(step func(dst *gocv.Mat) error) gocv.Mat {
	if c.used == len(c.stages) {
		c.stages = append(c.stages, gocv.NewMat())
	}
	dst := &c.stages[c.used]
	c.used++
	c.err = errors.Join(c.err, step(dst))
	return *dst
}

func (c *converter) grey(size image.Point) *image.Gray {
	grey := c.then(func(dst *gocv.Mat) error { return gocv.CvtColor(c.source, dst, gocv.ColorBGRToGray) })
	fitted := c.fit(grey, size)
	return &image.Gray{Pix: fitted.ToBytes(), Stride: size.X, Rect: image.Rectangle{Max: size}}
}

func (c *converter) colour(size image.Point) *RGB {
	fitted := c.fit(c.source, size)
	rgb := c.then(func(dst *gocv.Mat) error { return gocv.CvtColor(fitted, dst, gocv.ColorBGRToRGB) })
	return &RGB{size.X, size.Y, rgb.ToBytes()}
}

func (c *converter) fit(m gocv.Mat, size image.Point) gocv.Mat {
	if c.upright.transpose {
		size.X, size.Y = size.Y, size.X
	}
	// A bilinear step of more than 2 skips pixels. Halving does not, and is far quicker than area resizing.
	for m.Cols() != size.X || m.Rows() != size.Y {
		next := image.Pt(max(size.X, m.Cols()/2), max(size.Y, m.Rows()/2))
		m = c.then(func(dst *gocv.Mat) error { return gocv.Resize(m, dst, next, 0, 0, gocv.InterpolationLinear) })
		if c.err != nil {
			return m
		}
	}
	if c.upright.transpose {
		m = c.then(func(dst *gocv.Mat) error { return gocv.Transpose(m, dst) })
	}
	if c.upright.flipX {
		m = c.then(func(dst *gocv.Mat) error { return gocv.Flip(m, dst, 1) })
	}
	if c.upright.flipY {
		m = c.then(func(dst *gocv.Mat) error { return gocv.Flip(m, dst, 0) })
	}
	return m
}
