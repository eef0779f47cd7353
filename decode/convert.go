package decode

import (
	"cmp"
	"errors"
	"image"
	"image/color"
	"math"

	"gocv.io/x/gocv"

	"actionrec/video"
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
	region video.Box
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
	v := version{c.sizeOf(plan.Grey, plan), plan.Mirror, plan.Region}
	if c.greys[v] == nil {
		grey := c.grey(v)
		c.greys[v] = &Frame{Gray: greyOf(grey.ToBytes(), v.size), Time: time}
	}
	return c.greys[v]
}

func greyOf(pixels []uint8, size image.Point) *image.Gray {
	return &image.Gray{Pix: pixels, Stride: size.X, Rect: image.Rectangle{Max: size}}
}

// colour gives a sample the plan's colour frames.
func (c *converter) colour(s *Sample, plan Plan) {
	for _, size := range plan.Colour {
		s.Colour = append(s.Colour, c.picture(version{c.sizeOf(size, plan), plan.Mirror, plan.Region}))
	}
	if s.Picture = cmp.Or(plan.Region, video.Whole(c.native)); plan.Overview != (Size{}) {
		s.Overview = c.picture(version{size: c.sizeOf(plan.Overview, plan), region: plan.Region})
	}
}

func (c *converter) picture(v version) *RGB {
	if c.rgbs[v] == nil {
		rgb := c.rgb(v)
		c.rgbs[v] = &RGB{Width: v.size.X, Height: v.size.Y, Pix: rgb.ToBytes()}
	}
	return c.rgbs[v]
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

// part returns a copy of a part of a frame, or the frame itself.
func (c *converter) part(m gocv.Mat, part image.Rectangle) gocv.Mat {
	whole := image.Rect(0, 0, m.Cols(), m.Rows())
	if part = part.Intersect(whole); part == whole || part.Empty() {
		return m
	}
	view := m.Region(part)
	defer view.Close()
	return c.then(view.CopyTo)
}

// resized goes by halves, since a bilinear step of more than 2 skips pixels. That is far quicker than area resizing.
func (c *converter) resized(m gocv.Mat, size image.Point) gocv.Mat {
	for c.err == nil && (m.Cols() != size.X || m.Rows() != size.Y) {
		next := image.Pt(max(size.X, m.Cols()/2), max(size.Y, m.Rows()/2))
		m = c.then(func(dst *gocv.Mat) error { return gocv.Resize(m, dst, next, 0, 0, gocv.InterpolationLinear) })
	}
	return m
}

// filling returns a whole frame at a size. One of another shape than the video's gets black bars, as it does in a player.
func (c *converter) filling(m gocv.Mat, size image.Point) gocv.Mat {
	inner, aspect := size, c.aspect
	if c.upright.transpose {
		aspect = 1 / aspect
	}
	if wider := c.sourceAspect / aspect; wider > 0 && math.Abs(math.Log(wider)) > 0.05 {
		inner = image.Pt(max(int(float64(size.X)*min(wider, 1)+0.5), 1), max(int(float64(size.Y)/max(wider, 1)+0.5), 1))
	}
	if m = c.resized(m, inner); inner == size {
		return m
	}
	bars := size.Sub(inner)
	return c.then(func(dst *gocv.Mat) error {
		return gocv.CopyMakeBorder(m, dst, bars.Y/2, bars.Y-bars.Y/2, bars.X/2, bars.X-bars.X/2, gocv.BorderConstant, color.RGBA{})
	})
}

func (c *converter) fit(m gocv.Mat, v version) gocv.Mat {
	size, native := v.size, c.native
	if c.upright.transpose {
		size, native = image.Pt(size.Y, size.X), image.Pt(native.Y, native.X)
	}
	if v.region == (video.Box{}) {
		m = c.filling(m, size)
	} else {
		m = c.resized(c.part(c.filling(m, native), c.stored(v.region)), size)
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
