package decode

import (
	"errors"
	"image"
	"image/color"
	"math"

	"gocv.io/x/gocv"
)

// An orientation is applied in the order of its fields.
type orientation struct{ transpose, flipX, flipY bool }

// A converter holds the current frame, and makes each size of it once.
type converter struct {
	shape
	source gocv.Mat
	isRGB  bool // the source is, and not BGR
	stages []gocv.Mat
	used   int
	err    error

	sourceAspect float64 // as it is stored, or 0 to stretch it to the shape
	tones        *toneMap
	fullGrey     *gocv.Mat
	greys        map[version]*Frame
	rgbs         map[version]*RGB
}

// A version is one size of the current frame.
type version struct {
	size   image.Point
	mirror bool
}

func newConverter(s shape) *converter { return &converter{shape: s, source: gocv.NewMat()} }

func (c *converter) close() {
	c.source.Close()
	for _, stage := range c.stages {
		stage.Close()
	}
}

// reset forgets what was made of the frame before, and describes the next one.
func (c *converter) reset(aspect float64, tones *toneMap) {
	c.sourceAspect, c.tones = aspect, tones
	c.used, c.fullGrey, c.greys, c.rgbs = 0, nil, map[version]*Frame{}, map[version]*RGB{}
}

// load makes a picture the current frame, without copying it.
func (c *converter) load(picture *RGB) error {
	source, err := gocv.NewMatFromBytes(picture.Height, picture.Width, gocv.MatTypeCV8UC3, picture.Pix)
	if err == nil {
		c.source.Close()
		c.source, c.isRGB = source, true
		c.reset(float64(picture.Width)/float64(picture.Height), nil)
	}
	return err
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

func (c *converter) converted(m gocv.Mat, code gocv.ColorConversionCode) gocv.Mat {
	return c.then(func(dst *gocv.Mat) error { return gocv.CvtColor(m, dst, code) })
}

func (c *converter) frame(plan Plan, time float64) *Frame {
	v := version{c.sizeOf(plan.Grey, plan.ShrinkOnly), plan.Mirror}
	if c.greys[v] == nil {
		grey := c.grey(v)
		c.greys[v] = &Frame{Gray: &image.Gray{Pix: grey.ToBytes(), Stride: v.size.X, Rect: image.Rectangle{Max: v.size}}, Time: time}
	}
	return c.greys[v]
}

func (c *converter) colours(plan Plan) (all []*RGB) {
	for _, size := range plan.Colour {
		v := version{c.sizeOf(size, plan.ShrinkOnly), plan.Mirror}
		if c.rgbs[v] == nil {
			rgb := c.rgb(v)
			c.rgbs[v] = &RGB{Width: v.size.X, Height: v.size.Y, Pix: rgb.ToBytes()}
		}
		all = append(all, c.rgbs[v])
	}
	return all
}

func (c *converter) grey(v version) gocv.Mat {
	switch {
	case c.tones != nil:
		return c.converted(c.rgb(v), gocv.ColorRGBToGray)
	case c.fullGrey != nil:
	case c.isRGB:
		c.fullGrey = new(c.converted(c.source, gocv.ColorRGBToGray))
	default:
		c.fullGrey = new(c.converted(c.source, gocv.ColorBGRToGray))
	}
	return c.fit(*c.fullGrey, v)
}

func (c *converter) rgb(v version) gocv.Mat {
	m := c.fit(c.source, v)
	if !c.isRGB {
		m = c.converted(m, gocv.ColorBGRToRGB)
	}
	if pixels, err := m.DataPtrUint8(); c.tones != nil && err == nil {
		c.tones.apply(pixels)
	}
	return m
}

func (c *converter) fit(m gocv.Mat, v version) gocv.Mat {
	size, aspect := v.size, c.aspect
	if c.upright.transpose {
		size.X, size.Y, aspect = size.Y, size.X, 1/aspect
	}
	// A frame of another shape than the video's gets black bars, as it does in a player.
	inner := size
	if wider := c.sourceAspect / aspect; wider > 0 && math.Abs(math.Log(wider)) > 0.05 {
		inner = image.Pt(max(int(float64(size.X)*min(wider, 1)+0.5), 1), max(int(float64(size.Y)/max(wider, 1)+0.5), 1))
	}
	// A bilinear step of more than 2 skips pixels. Halving does not, and is far quicker than area resizing.
	for m.Cols() != inner.X || m.Rows() != inner.Y {
		next := image.Pt(max(inner.X, m.Cols()/2), max(inner.Y, m.Rows()/2))
		m = c.then(func(dst *gocv.Mat) error { return gocv.Resize(m, dst, next, 0, 0, gocv.InterpolationLinear) })
		if c.err != nil {
			return m
		}
	}
	if bars := size.Sub(inner); inner != size {
		m = c.then(func(dst *gocv.Mat) error {
			return gocv.CopyMakeBorder(m, dst, bars.Y/2, bars.Y-bars.Y/2, bars.X/2, bars.X-bars.X/2, gocv.BorderConstant, color.RGBA{})
		})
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
