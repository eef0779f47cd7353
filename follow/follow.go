// Package follow finds the box that holds the action in a video, from the pixels that change. It needs no native library.
//
// It reads small, slightly blurred grey frames. A [Glance] is what changed in one stack of them, [Find] makes one box of
// many glances, and a [Tracker] keeps a box on the action as they come.
package follow

import (
	"image"
	"math"
)

// MostPixels is enough to find a person in a wide scene, and few enough for noise to have been averaged away.
const MostPixels = 60_000

const (
	// margin is the share of the motion's width and height that a box adds on each side.
	margin = 0.08
	// shape is a box's width over its height, where the picture has room.
	shape = 4.0 / 3
	// leastSide is a box's least height, as a share of the picture's shorter side.
	leastSide = 1.0 / 6
	// A box with this share of the picture's area is not worth the cut.
	nearlyAll = 0.75
)

// Find returns the box round the action in some glances of one size. With a moving camera, or no motion, it is the
// whole picture, less any black bars.
func Find(glances []Glance) image.Rectangle {
	box, _ := find(glances)
	return box
}

// find also returns the part of the box that the motion fills.
func find(glances []Glance) (box, motion image.Rectangle) {
	picture := withinBars(glances)
	if motion = movingPart(glances, picture); motion.Empty() {
		return picture, picture
	}
	height := max(float64(motion.Dy())*(1+2*margin), float64(motion.Dx())*(1+2*margin)/shape, leastSide*float64(min(picture.Dx(), picture.Dy())))
	size := image.Pt(min(int(math.Round(height*shape)), picture.Dx()), min(int(math.Round(height)), picture.Dy()))
	if box = (image.Rectangle{Max: size}); float64(area(box)) > nearlyAll*float64(area(picture)) {
		return picture, motion
	}
	corner, last := motion.Min.Add(motion.Max).Sub(size).Div(2), picture.Max.Sub(size)
	return box.Add(image.Pt(max(min(corner.X, last.X), picture.Min.X), max(min(corner.Y, last.Y), picture.Min.Y))), motion
}

func area(r image.Rectangle) int { return r.Dx() * r.Dy() }

// A Tracker keeps a box on the action of the latest glances. Its zero value is ready.
type Tracker struct {
	recent []Glance
	box    image.Rectangle
}

const (
	// trackerMemory is in glances: as many as a timeline's window has samples.
	trackerMemory = 12
	// A box stays while it holds this share of the motion's area, and is at most this many times the area that it needs.
	leastHeld, mostSlack = 0.9, 1.7
)

// Next takes the next glance, and returns the box for it. The box moves only when it no longer fits.
func (t *Tracker) Next(g Glance) image.Rectangle {
	if t.recent = append(t.recent[max(len(t.recent)+1-trackerMemory, 0):], g); g.hasCut() {
		t.recent = t.recent[len(t.recent)-1:]
	}
	box, motion := find(t.recent)
	if float64(area(motion.Intersect(t.box))) < leastHeld*float64(area(motion)) || float64(area(t.box)) > mostSlack*float64(area(box)) ||
		area(t.box.Intersect(withinBars(t.recent))) < area(t.box)*9/10 {
		t.box = box
	}
	return t.box
}
