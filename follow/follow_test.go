package follow

import (
	"image"
	"math/rand/v2"
	"testing"

	"actionrec/internal/testclip"
)

const width, height = 320, 180

var wall = testclip.Texture(1)

// A scene gives the brightness of a pixel in a numbered frame.
type scene func(x, y, frame int) float64

func room(x, y, _ int) float64 { return 110 + 60*wall(float64(x)/width, float64(y)/width) }

// with covers a part of a scene with stripes that move.
func with(behind scene, part image.Rectangle) scene {
	return func(x, y, frame int) float64 {
		if image.Pt(x, y).In(part) {
			return float64(40 + 170*((x+3*frame)/6%2))
		}
		return behind(x, y, frame)
	}
}

func (s scene) glance(size image.Point, first int, noise float64) Glance {
	random := rand.New(rand.NewPCG(1, uint64(first)))
	var stack []*image.Gray
	for frame := first; frame < first+3; frame++ {
		grey := image.NewGray(image.Rectangle{Max: size})
		for i := range grey.Pix {
			grey.Pix[i] = uint8(min(max(s(i%size.X, i/size.X, frame)+noise*random.NormFloat64(), 0), 255))
		}
		stack = append(stack, grey)
	}
	return NewGlance(stack)
}

var frameSize = image.Pt(width, height)

func (s scene) box(noise float64) image.Rectangle {
	return Find([]Glance{s.glance(frameSize, 0, noise), s.glance(frameSize, 5, noise), s.glance(frameSize, 10, noise)})
}

func holdsTightly(box, actor image.Rectangle) bool {
	return actor.Inset(2).In(box) && box.Dy() <= actor.Dy()*3/2
}

func TestTheBoxHoldsTheActionAndNotNoiseOrAClock(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	for range 5 {
		actor := image.Rect(0, 0, 24, 48).Add(image.Pt(random.IntN(width-24), 25+random.IntN(height-73)))
		if box := with(with(room, image.Rect(8, 4, 110, 14)), actor).box(3); !holdsTightly(box, actor) {
			t.Errorf("%v for an actor at %v", box, actor)
		}
	}
}

func TestWithAMovingCameraOrNoMotionItIsTheWholePicture(t *testing.T) {
	pan := func(x, y, frame int) float64 { return room(x+5*frame, y, 0) }
	for name, s := range map[string]scene{
		"still": room, "a clock alone": with(room, image.Rect(200, 166, 300, 176)), "a pan": with(pan, image.Rect(100, 60, 124, 108)),
		"a change of exposure": func(x, y, frame int) float64 { return room(x, y, 0) + float64(15*(frame%3)) },
	} {
		if box := s.box(3); box != image.Rect(0, 0, width, height) {
			t.Errorf("%s: %v", name, box)
		}
	}
	picture := image.Rect(40, 0, 280, height)
	barred := scene(func(x, y, frame int) float64 {
		if image.Pt(x, y).In(picture) {
			return pan(x, y, frame)
		}
		return 0
	})
	if box := barred.box(1); !box.In(picture) || !picture.Inset(2).In(box) {
		t.Errorf("between bars: %v", box)
	}
}

func TestATrackerKeepsStillUntilTheActionMoves(t *testing.T) {
	var tracker Tracker
	for _, actor := range []image.Rectangle{image.Rect(30, 60, 54, 108), image.Rect(250, 100, 274, 148)} {
		boxes, last := map[image.Rectangle]bool{}, image.Rectangle{}
		for i := range trackerMemory + 4 {
			last = tracker.Next(with(room, actor.Add(image.Pt(i%2, 0))).glance(frameSize, 3*i, 0))
			boxes[last] = true
		}
		// On the way, one box holds both places.
		if len(boxes) > 3 || !holdsTightly(last, actor) {
			t.Errorf("%v for an actor at %v, after %v", last, actor, boxes)
		}
	}
}

func TestAFrameOfAnySizeHasABoxWithinIt(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for range 2000 {
		size := image.Pt(1+random.IntN(24), 1+random.IntN(24))
		s := with(func(_, _, _ int) float64 { return 0 }, image.Rect(random.IntN(size.X), random.IntN(size.Y), random.IntN(size.X+1), random.IntN(size.Y+1)))
		if box := Find([]Glance{s.glance(size, 0, 0)}); box.Empty() || !box.In(image.Rectangle{Max: size}) {
			t.Fatalf("%v in %v", box, size)
		}
	}
}
