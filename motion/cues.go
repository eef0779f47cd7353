package motion

import (
	"math"
	"slices"
)

// Cues says in a few numbers how much moves, how fast, and how near the middle. They hardly change with the lighting, the clothes
// or the direction of travel, which a network's features do. The planes hold a stack's mean x flow, y flow and speed, in pixels.
func Cues(planes []float32, width, height int) []float32 {
	// Cells that move less than this are noise.
	const across, down, leastSpeed = 16, 12, 0.15
	var cells [across * down]struct{ u, v, speed, pixels float64 }
	for y := range height {
		for x := range width {
			c, i := &cells[y*down/height*across+x*across/width], y*width+x
			c.u, c.v, c.speed, c.pixels = c.u+float64(planes[i]), c.v+float64(planes[width*height+i]), c.speed+float64(planes[2*width*height+i]), c.pixels+1
		}
	}
	var speeds []float64
	var sum struct{ weight, x, y, xx, yy, xy, u, v, speed, outward, slow, fast float64 }
	for i, c := range cells {
		n := max(c.pixels, 1)
		u, v, speed := c.u/n, c.v/n, c.speed/n
		x, y, w := float64(2*(i%across)+1-across)/across, float64(2*(i/across)+1-down)/across, max(speed-leastSpeed, 0)
		sum.weight, sum.x, sum.y, sum.xx, sum.yy, sum.xy = sum.weight+w, sum.x+w*x, sum.y+w*y, sum.xx+w*x*x, sum.yy+w*y*y, sum.xy+w*x*y
		sum.u, sum.v, sum.speed, sum.outward = sum.u+w*u, sum.v+w*v, sum.speed+w*speed, sum.outward+w*(u*x+v*y)
		if speeds = append(speeds, speed); speed > 0.5 {
			sum.slow++
		}
		if speed > 2 {
			sum.fast++
		}
	}
	slices.Sort(speeds)
	quantile := func(q float64) float64 { return math.Log(speeds[int(q*float64(len(speeds)-1))] + 0.03) }
	root := func(value float64) float64 { return math.Copysign(math.Sqrt(math.Abs(value)), value) }
	total := sum.weight + 0.1
	x, y := sum.x/total, sum.y/total
	xx, yy, xy := sum.xx/total-x*x, sum.yy/total-y*y, sum.xy/total-x*y
	stretch := math.Hypot((xx-yy)/2, xy)
	var cues []float32
	for _, cue := range []float64{
		quantile(0.5), quantile(0.9), quantile(0.97), quantile(1),
		math.Log(sum.weight/float64(len(cells)) + 0.002), root(sum.slow), root(sum.fast), // how much moves
		root((sum.xx + sum.yy) / total), math.Hypot(x, y), // how far from the middle
		root((xx+yy)/2 + stretch), root((xx+yy)/2 - stretch), // its length and its breadth
		root(math.Hypot(sum.u, sum.v) / total), root(sum.speed / total), // the speed of the whole, and of its parts
		root(sum.outward / total), root((sum.outward - x*sum.u - y*sum.v) / total), // leaving the middle, and spreading
	} {
		cues = append(cues, float32(cue))
	}
	return cues
}

// CueCount is how many numbers [Cues] returns.
const CueCount = 15
