package decode

import (
	"errors"
	"image"

	"gocv.io/x/gocv"
)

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

// load makes a picture the current frame.
func (c *converter) load(picture *RGB) error {
	rgb, err := gocv.NewMatFromBytes(picture.Height, picture.Width, gocv.MatTypeCV8UC3, picture.Pix)
	if err != nil {
		return err
	}
	defer rgb.Close()
	return gocv.CvtColor(rgb, &c.source, gocv.ColorRGBToBGR)
}

func (c *converter) frame(plan Plan, s shape, time float64) *Frame {
	frame := &Frame{Gray: c.grey(s.sizeOf(plan.Grey, plan.ShrinkOnly)), Time: time}
	for _, size := range plan.Others {
		frame.Others = append(frame.Others, c.grey(s.sizeOf(size, true)))
	}
	return frame
}

func (c *converter) colours(plan Plan, s shape) (all []*RGB) {
	for _, size := range plan.Colour {
		all = append(all, c.colour(s.sizeOf(size, plan.ShrinkOnly)))
	}
	return all
}

func (c *converter) grey(size image.Point) *image.Gray {
	grey := c.then(func(dst *gocv.Mat) error { return gocv.CvtColor(c.source, dst, gocv.ColorBGRToGray) })
	fitted := c.fit(grey, size)
	return &image.Gray{Pix: fitted.ToBytes(), Stride: size.X, Rect: image.Rectangle{Max: size}}
}

func (c *converter) colour(size image.Point) *RGB {
	fitted := c.fit(c.source, size)
	rgb := c.then(func(dst *gocv.Mat) error { return gocv.CvtColor(fitted, dst, gocv.ColorBGRToRGB) })
	return &RGB{Width: size.X, Height: size.Y, Pix: rgb.ToBytes()}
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
