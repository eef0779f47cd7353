package actionrec

import (
	"math"
	"slices"

	"actionrec/video"
)

const (
	// A cut takes this much from the correlation of two frames, and this many times more than any pair near it loses.
	leastCut, cutRatio = 0.35, 1.5
	// cutMemory is how many earlier pairs count as near.
	cutMemory = 5
)

// A cutFinder notices where one shot ends and another begins.
type cutFinder struct {
	last    look
	reached float64   // the time of last
	changes []float64 // of the latest pairs, but for cuts
}

// see takes each stack in order. It returns the frames' looks, and the time of the first frame after a cut, or 0.
func (c *cutFinder) see(stack []*video.Frame) (looks []look, cut float64) {
	c.changes = c.changes[max(len(c.changes)-cutMemory, 0):]
	largest, at := leastCut, -1
	first := c.last.sums == nil // so that every video has a sample to label
	if stack[0].Time-c.reached > longestGap {
		c.last = look{} // samples were dropped, and anything may have moved meanwhile
	}
	for _, frame := range stack {
		l := greyLook(frame)
		looks = append(looks, l)
		if c.last.sums != nil {
			if frame.Time <= c.reached {
				continue
			}
			change := l.changeFrom(c.last)
			if change > largest {
				largest, at, cut = change, len(c.changes), frame.Time
			}
			c.changes = append(c.changes, change)
		}
		c.last, c.reached = l, frame.Time
	}
	if at < 0 {
		return looks, 0
	}
	others := slices.Delete(slices.Clone(c.changes), at, at+1)
	if first || len(others) == 0 || largest < cutRatio*slices.Max(others) {
		return looks, 0
	}
	c.changes = others
	return looks, cut
}

// changeFrom returns one less the correlation, or 0 for looks that differ by little more than noise.
func (l look) changeFrom(other look) float64 {
	var x, y, xx, yy, xy, difference float64
	for i, sum := range l.sums {
		a, b := float64(sum), float64(other.sums[i])
		x, y, xx, yy, xy, difference = x+a, y+b, xx+a*a, yy+b*b, xy+a*b, difference+math.Abs(a-b)
	}
	n := float64(len(l.sums))
	if difference/n < float64(leastTolerance*l.level) {
		return 0
	}
	return 1 - (n*xy-x*y)/math.Sqrt(max((n*xx-x*x)*(n*yy-y*y), 1))
}
