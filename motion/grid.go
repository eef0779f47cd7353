// Package motion makes hand-made motion features: histograms of flow and of gradients, local
// descriptors from them, and their encoding as Fisher vectors or bags of words. It needs no native library.
package motion

import (
	"math"

	"actionrec/internal/vec"
)

// Directions is the number of orientation bins, from +x round through +y.
const Directions = 8

// A Grid holds histograms of an image's square cells. Pixels past the last whole cell are left out.
type Grid struct {
	Width, Height int // of the image
	Cell          int // side, in pixels
	Columns, Rows int
	Bins          int
	Values        []float32 // cell (column, row) starts at (row*Columns+column)*Bins
}

// NewGrid returns a grid of zeros.
func NewGrid(width, height, cell, bins int) *Grid {
	columns, rows := width/cell, height/cell
	return &Grid{width, height, cell, columns, rows, bins, make([]float32, columns*rows*bins)}
}

// At returns a cell's bins.
func (g *Grid) At(column, row int) []float32 {
	return g.Values[(row*g.Columns+column)*g.Bins:][:g.Bins]
}

// AddFlow adds a histogram of flow (HOF) to each cell, from the given bin on. If still is above
// zero, there is one more bin, which counts the vectors that are no longer than that.
func (g *Grid) AddFlow(firstBin int, x, y []float32, still float32) {
	bins, zeros := Directions, make([]float32, g.Width)
	if still > 0 {
		bins++
	}
	g.add(firstBin, bins, still, func(row int) (right, left, below, above []float32) {
		return x[row*g.Width:], zeros, y[row*g.Width:], zeros
	})
}

// AddGradients adds a histogram of a plane's central differences to each cell, from the
// given bin on: HOG for brightness, and MBH for a component of flow.
func (g *Grid) AddGradients(firstBin int, plane []float32) {
	line := make([]float32, g.Width+2)
	g.add(firstBin, Directions, 0, func(row int) (right, left, below, above []float32) {
		copy(line[1:], plane[row*g.Width:][:g.Width])
		line[0], line[g.Width+1] = line[1], line[g.Width]
		return line[2:], line, plane[min(row+1, g.Height-1)*g.Width:], plane[max(row-1, 0)*g.Width:]
	})
}

func (g *Grid) add(firstBin, bins int, still float32, vectors func(row int) (right, left, below, above []float32)) {
	n := g.Columns * g.Cell
	whole, sums := n&^(lanes-1), make([]float32, (Directions+1)*n)
	for row := range g.Rows {
		clear(sums)
		for y := row * g.Cell; y < (row+1)*g.Cell; y++ {
			right, left, below, above := vectors(y)
			chosen(sums, right[:whole], left[:whole], below[:whole], above[:whole], n, still*still)
			vote(sums[whole:], right[whole:n], left[whole:], below[whole:], above[whole:], n, still*still)
		}
		for bin := range bins {
			line, cells := sums[bin*n:][:n], g.Values[row*g.Columns*g.Bins+firstBin+bin:]
			for column := range g.Columns {
				var sum float32
				for _, value := range line[column*g.Cell:][:g.Cell] {
					sum += value
				}
				cells[column*g.Bins] += sum
			}
		}
	}
}

// Merge replaces each cell by the sum of the side x side cells that start at it. The side is a
// power of two. Cells too near the right or the bottom for that are left with no meaning.
func (g *Grid) Merge(side int) {
	for step := 1; step < side; step *= 2 {
		for _, offset := range [...]int{step * g.Bins, step * g.Bins * g.Columns} {
			for part := g.Values; len(part) > offset; part = part[offset:] {
				vec.Add(part[:min(offset, len(part)-offset)], 1, part[offset:])
			}
		}
	}
}

// Root replaces a histogram by the square roots of its shares, after adding floor to every bin.
func Root(histogram []float32, floor float32) {
	total := floor * float32(len(histogram))
	for _, value := range histogram {
		total += value
	}
	scale := 1 / total
	for i, value := range histogram {
		histogram[i] = float32(math.Sqrt(float64((value + floor) * scale)))
	}
}
