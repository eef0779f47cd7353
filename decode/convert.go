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

	fullGrey *gocv.Mat
	greys    map[version]*Frame
	rgbs     map[version]*RGB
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

// A version is one size of the current frame.
type version struct {
	size   image.Point
	mirror bool
}

// reset forgets what was made of the frame before.
func (c *converter) reset() {
	c.used, c.fullGrey, c.greys, c.rgbs = 0, nil, map[version]*Frame{}, map[version]*RGB{}
}

func (c *converter) frame(plan Plan, s shape, time float64) *Frame {
	v := version{s.sizeOf(plan.Grey, plan.ShrinkOnly), plan.Mirror}
	if c.greys[v] == nil {
		if c.fullGrey == nil {
			c.fullGrey = new(c.then(func(dst *gocv.Mat) error { return gocv.CvtColor(c.source, dst, gocv.ColorBGRToGray) }))
		}
		fitted := c.fit(*c.fullGrey, v)
		c.greys[v] = &Frame{Gray: &image.Gray{Pix: fitted.ToBytes(), Stride: v.size.X, Rect: image.Rectangle{Max: v.size}}, Time: time}
	}
	return c.greys[v]
}

func (c *converter) colours(plan Plan, s shape) (all []*RGB) {
	for _, size := range plan.Colour {
		v := version{s.sizeOf(size, plan.ShrinkOnly), plan.Mirror}
		if c.rgbs[v] == nil {
			fitted := c.fit(c.source, v)
			rgb := c.then(func(dst *gocv.Mat) error { return gocv.CvtColor(fitted, dst, gocv.ColorBGRToRGB) })
			c.rgbs[v] = &RGB{Width: v.size.X, Height: v.size.Y, Pix: rgb.ToBytes()}
		}
		all = append(all, c.rgbs[v])
	}
	return all
}

func (c *converter) fit(m gocv.Mat, v version) gocv.Mat {
	size := v.size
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
	if c.upright.flipX != v.mirror {
		m = c.then(func(dst *gocv.Mat) error { return gocv.Flip(m, dst, 1) })
	}
	if c.upright.flipY {
		m = c.then(func(dst *gocv.Mat) error { return gocv.Flip(m, dst, 0) })
	}
	return m
}
