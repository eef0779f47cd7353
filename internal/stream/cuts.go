package stream

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// A cut takes this much from the correlation of two frames, and this many times more than any pair near it loses.
	leastCut, cutRatio = 0.35, 1.5
	// cutMemory is how many earlier pairs count as near.
	cutMemory = 5
)

// A cutFinder notices where one shot ends and another begins.
type cutFinder struct {
	last    thumbnail
	reached float64   // the time of last
	changes []float64 // of the latest pairs, but for cuts
}

// watch takes each sample in order, and sets its Cut.
func (c *cutFinder) watch(o *Observation) {
	c.changes = c.changes[max(len(c.changes)-cutMemory, 0):]
	largest, at, cut := leastCut, -1, 0.0
	first := c.last.sums == nil // so that every video has a sample to label
	if o.Stack[0].Time-c.reached > longestGap {
		c.last = thumbnail{} // samples were dropped, and anything may have moved meanwhile
	}
	for i, frame := range o.Stack {
		if c.last.sums != nil {
			if frame.Time <= c.reached {
				continue
			}
			change := o.thumbnails[i]().changeFrom(c.last)
			if change > largest {
				largest, at, cut = change, len(c.changes), frame.Time
			}
			c.changes = append(c.changes, change)
		}
		c.last, c.reached = o.thumbnails[i](), frame.Time
	}
	if at < 0 {
		return
	}
	if others := slices.Delete(slices.Clone(c.changes), at, at+1); !first && len(others) > 0 && largest >= cutRatio*slices.Max(others) {
		c.changes, o.Cut = others, cut
	}
}

// changeFrom returns one less the correlation, or 0 for thumbnails that differ by little more than noise.
func (t thumbnail) changeFrom(other thumbnail) float64 {
	if floats.Distance(t.sums, other.sums, 1)/float64(len(t.sums)) < leastTolerance*t.level {
		return 0
	}
	if correlation := stat.Correlation(t.sums, other.sums, nil); !math.IsNaN(correlation) {
		return 1 - correlation
	}
	return 1 // one of them is a single shade
}
