package follow

import (
	"image"
	"slices"
)

const (
	// cellSide is in pixels. Changes are joined into patches on a grid of such cells, across gaps of one cell.
	cellSide = 4
	// A patch counts if it has this share of the largest one's changes.
	leastPatch = 0.15
	// strays is the share of the changes that is left out at each side of the motion.
	strays = 0.02
)

// A patch is neighbouring cells in which something changed.
type patch struct {
	bounds  image.Rectangle // in pixels
	cells   []int
	changes int
}

// movingPart returns what holds nearly all the motion, or nothing where there is none, or the camera moves.
func movingPart(glances []Glance, picture image.Rectangle) image.Rectangle {
	size := glances[0].size
	columns := (size.X + cellSide - 1) / cellSide
	cellOf := func(pixel int32) int { return int(pixel)/size.X/cellSide*columns + int(pixel)%size.X/cellSide }
	counts := make([]int, columns*((size.Y+cellSide-1)/cellSide))
	var pixels []int32
	local, everywhere := 0, 0
	for _, g := range glances {
		for _, c := range g.pairs {
			if pixels = append(pixels, c.pixels...); c.everywhere {
				everywhere++
			} else if len(c.pixels) > 0 {
				local++
			}
		}
	}
	if 3*everywhere > local {
		return image.Rectangle{}
	}
	for _, pixel := range pixels {
		counts[cellOf(pixel)]++
	}
	patches := slices.DeleteFunc(patchesOf(counts, columns), func(p patch) bool { return p.isCaption(picture) || p.changes < cellSide*cellSide })
	if len(patches) == 0 {
		return image.Rectangle{}
	}
	largest, chosen := slices.MaxFunc(patches, func(a, b patch) int { return a.changes - b.changes }), make([]bool, len(counts))
	for _, p := range patches {
		for _, cell := range p.cells {
			chosen[cell] = float64(p.changes) >= leastPatch*float64(largest.changes)
		}
	}
	across, down := make([]int, size.X), make([]int, size.Y)
	for _, pixel := range pixels {
		if chosen[cellOf(pixel)] {
			across[int(pixel)%size.X]++
			down[int(pixel)/size.X]++
		}
	}
	left, right := middleOf(across)
	top, bottom := middleOf(down)
	return image.Rect(left, top, right, bottom).Intersect(picture)
}

// patchesOf clears the counts. Cells with few changes beside the busiest are left out, or specks of noise would join everything up.
func patchesOf(counts []int, columns int) (patches []patch) {
	least, grid := max(slices.Max(counts)/50, 2), image.Rect(0, 0, columns, len(counts)/columns)
	for start := range counts {
		var p patch
		take := func(cell int) {
			if counts[cell] >= least {
				p.cells, p.changes, counts[cell] = append(p.cells, cell), p.changes+counts[cell], 0
			}
		}
		take(start)
		for i := 0; i < len(p.cells); i++ {
			cell := image.Rect(0, 0, 1, 1).Add(image.Pt(p.cells[i]%columns, p.cells[i]/columns))
			p.bounds = p.bounds.Union(image.Rectangle{cell.Min.Mul(cellSide), cell.Max.Mul(cellSide)})
			near := cell.Inset(-2).Intersect(grid)
			for y := near.Min.Y; y < near.Max.Y; y++ {
				for x := near.Min.X; x < near.Max.X; x++ {
					take(y*columns + x)
				}
			}
		}
		if p.cells != nil {
			patches = append(patches, p)
		}
	}
	return patches
}

// isCaption reports a patch no taller than a line of text, along the top or the bottom, where cameras burn their clocks in.
func (p patch) isCaption(picture image.Rectangle) bool {
	band := picture.Dy() / 5
	return p.bounds.Dy() <= picture.Dy()/12+2*cellSide && (p.bounds.Max.Y <= picture.Min.Y+band || p.bounds.Min.Y >= picture.Max.Y-band)
}

// middleOf returns the range that holds all but the strays of some counts, which are not all zero.
func middleOf(counts []int) (from, to int) {
	total := 0
	for _, count := range counts {
		total += count
	}
	spare := int(strays * float64(total))
	for left := spare; counts[from] <= left; from++ {
		left -= counts[from]
	}
	to = len(counts)
	for left := spare; counts[to-1] <= left; to-- {
		left -= counts[to-1]
	}
	return from, to
}
