package follow

import (
	"image"
	"slices"
)

// A Glance is what one stack of frames shows of the picture's edges and of its motion.
type Glance struct {
	size  image.Point
	bars  [2]bars // at the sides, and above and below
	pairs []change
}

// A change is what differs between two frames.
type change struct {
	pixels []int32 // as y*width + x
	// everywhere means that the camera moved, or the shot changed. The pixels are then not kept.
	everywhere bool
	// share is that of the picture's pixels which changed.
	share float64
}

// NewGlance reads one or more frames of one size, whose rows have no padding.
func NewGlance(stack []*image.Gray) Glance {
	first := stack[0]
	g := Glance{size: first.Rect.Size(), bars: barsOf(first)}
	picture := withinBars([]Glance{g})
	for i, to := range stack[1:] {
		g.pairs = append(g.pairs, changeBetween(stack[i], to, picture))
	}
	return g
}

// hasCut reports one pair in which most of the picture changed, beside another in which little did.
func (g Glance) hasCut() bool {
	return slices.ContainsFunc(g.pairs, func(c change) bool { return c.share > 0.4 }) &&
		slices.ContainsFunc(g.pairs, func(c change) bool { return !c.everywhere })
}

const (
	// A pixel has changed when it differs by this many times the lower quartile of all the differences, which is
	// about four deviations of the noise, within these limits in grey levels.
	noiseQuartiles             = 12.0
	leastChange, mostThreshold = 10, 20
	// The picture is cut into tiles, this many a side. A change is everywhere when this share of them have some.
	tiles, mostTiles = 8, 0.75
)

func changeBetween(from, to *image.Gray, picture image.Rectangle) (c change) {
	rows := func(y int) (a, b []uint8) {
		return from.Pix[y*from.Stride:][picture.Min.X:picture.Max.X], to.Pix[y*to.Stride:][picture.Min.X:picture.Max.X]
	}
	var counts [511]int // of each difference, from -255
	for y := picture.Min.Y; y < picture.Max.Y; y += 3 {
		a, b := rows(y)
		for x := range a {
			counts[255+int(b[x])-int(a[x])]++
		}
	}
	shift, threshold := noiseOf(&counts)
	inTile := make([]int, tiles*tiles)
	for y := picture.Min.Y; y < picture.Max.Y; y++ {
		a, b := rows(y)
		tileRow := inTile[(y-picture.Min.Y)*tiles/picture.Dy()*tiles:]
		for x := range a {
			if uint(int(b[x])-int(a[x])-shift+threshold) > uint(2*threshold) {
				c.pixels = append(c.pixels, int32(y*from.Stride+picture.Min.X+x))
				tileRow[x*tiles/len(a)]++
			}
		}
	}
	c.share = float64(len(c.pixels)) / float64(area(picture))
	some := area(picture) / len(inTile) / 100
	if busy := slices.DeleteFunc(inTile, func(count int) bool { return count <= some }); float64(len(busy)) >= mostTiles*float64(tiles*tiles) {
		c.pixels, c.everywhere = nil, true
	}
	return c
}

// noiseOf returns the median difference, which is a change of exposure, and how far from it a difference is more than noise.
func noiseOf(counts *[511]int) (shift, threshold int) {
	total, median := 0, 0
	for _, count := range counts {
		total += count
	}
	for below := counts[0]; 2*below < total; below += counts[median] {
		median++
	}
	// Differences are whole numbers, so the quartile is placed within its bin.
	quartile, wanted := 0.0, float64(total)/4
	for distance := 0; wanted > 0; distance++ {
		count, width := counts[median], 0.5
		if distance > 0 {
			count, width = counts[max(median-distance, 0)]+counts[min(median+distance, len(counts)-1)], 1
		}
		quartile, wanted = quartile+width*min(wanted/float64(count), 1), wanted-float64(count)
	}
	return median - 255, min(max(int(noiseQuartiles*quartile), leastChange), mostThreshold)
}
