package motion

import (
	"cmp"
	"errors"
	"image"
	"math"
	"slices"

	"actionrec/flow"
	"actionrec/internal/vec"
)

// Dense says how local descriptors are made from a video's stacks of flow, with no
// tracking. Each is the HOF, MBHx and MBHy of a block of 2x2 cells over consecutive samples, or parts of one stack.
type Dense struct {
	Cell    int // side of a cell, in pixels; a block starts every half cell
	Samples int // that a block spans
	Keep    int // blocks: those with the most motion boundaries
	// Place is the weight of a block's place among the kept ones, which ends each part of its descriptor.
	Place float32
	// OneStack makes a block span that many parts of one sample's stack, and so the same time in a video of any length.
	OneStack bool `json:",omitzero"`
	// HOG adds a part for the gradients of the frames.
	HOG bool `json:",omitzero"`
	// Least leaves out the blocks whose motion boundaries are weaker on average, in pixels.
	Least float32 `json:",omitzero"`
}

// ClassicDense returns the settings that the shipped vocabulary "histograms" was learnt with.
func ClassicDense() Dense { return Dense{Cell: 16, Samples: 3, Keep: 4000, Place: 0.3} }

// ActionDense returns those of "action-histograms".
func ActionDense() Dense {
	return Dense{Cell: 16, Samples: 3, Keep: 2000, Place: 0.3, OneStack: true, HOG: true, Least: 0.05}
}

const (
	flowParts  = 3 // HOF, MBHx and MBHy
	blockCells = 4
)

func (d Dense) parts() int {
	if d.HOG {
		return flowParts + 1
	}
	return flowParts
}

// Layers counts the places in time that a block can have among some samples.
func (d Dense) Layers(samples int) int {
	if d.OneStack {
		return samples
	}
	return max(samples-d.Samples+1, 1)
}

// Validate reports settings that cannot be run.
func (d Dense) Validate() error {
	if d.Cell < 4 || d.Cell > 64 || d.Cell%2 != 0 || d.Samples < 1 || d.Samples > 8 || d.Keep < 1 || d.Keep > 20_000 || !(d.Place >= 0 && d.Place <= 10) || !(d.Least >= 0 && d.Least <= 10) {
		return errors.New("motion histograms need an even cell of 4 to 64 px, 1 to 8 samples, 1 to 20,000 blocks, and a weight of place and a least motion of up to 10")
	}
	return nil
}

func (d Dense) bins() int { return blockCells * d.Samples * Directions }

// Layout returns the length of each part of a descriptor.
func (d Dense) Layout() []int { return slices.Repeat([]int{d.bins() + 2}, d.parts()) }

// Cells returns the mean histograms of a stack, or of each of its parts, for the cell that starts at each half cell.
// The stack is the flow through the frames. It overwrites scratch, which has three planes.
func (d Dense) Cells(stacking flow.Stacking, stack []flow.Pair, frames []*image.Gray, scratch []float32) (grids []*Grid) {
	parts := 1
	if d.OneStack {
		parts = d.Samples
	}
	for part := range parts {
		first := part * len(stack) / parts
		pairs := stack[first:max((part+1)*len(stack)/parts, first+1)]
		g := NewGrid(stack[0].Width, stack[0].Height, d.Cell/2, d.parts()*Directions)
		for x, y := range stacking.Corrected(scratch, pairs) {
			g.AddFlow(0, x, y, 0)
			g.AddGradients(Directions, x)
			g.AddGradients(2*Directions, y)
		}
		vec.Scale(g.Values, 1/float32(len(pairs)))
		if d.HOG {
			frame := frames[part*(len(frames)-1)/parts]
			for i, level := range frame.Pix {
				scratch[i] = float32(level)
			}
			g.AddGradients(flowParts*Directions, scratch)
		}
		g.Merge(2)
		grids = append(grids, g)
	}
	return grids
}

// Blocks collects one video's descriptors, in memory that does not grow with its length.
type Blocks struct {
	Dense
	recent []*Grid
	kept   []block
	least  float32 // no block with less energy can still be among the best
}

type block struct {
	energy, x, y float32
	values       []float32
}

// Add takes the next sample's [Dense.Cells].
func (b *Blocks) Add(grids ...*Grid) {
	if b.recent = append(b.recent[max(len(b.recent)+len(grids)-b.Samples, 0):], grids...); len(b.recent) < b.Samples {
		return
	}
	cells := b.recent[0]
	b.least = max(b.least, b.Least*float32(b.Samples*blockCells*b.Cell*b.Cell))
	energies := make([]float32, cells.Columns*cells.Rows)
	for _, g := range b.recent {
		for i := range energies {
			for _, value := range g.Values[i*g.Bins:][Directions : flowParts*Directions] {
				energies[i] += value
			}
		}
	}
	corners, length := [blockCells]int{0, 2, 2 * cells.Columns, 2*cells.Columns + 2}, b.bins()+2
	for row := range cells.Rows - 3 {
		for column := range cells.Columns - 3 {
			at, found := row*cells.Columns+column, block{x: float32(column), y: float32(row)}
			for _, corner := range corners {
				found.energy += energies[at+corner]
			}
			if found.energy <= b.least {
				continue
			}
			found.values = make([]float32, b.parts()*length)
			for i := range b.Samples * blockCells {
				cell := b.recent[i/blockCells].Values[(at+corners[i%blockCells])*cells.Bins:]
				for part := range b.parts() {
					*(*[Directions]float32)(found.values[part*length+i*Directions:]) = [Directions]float32(cell[part*Directions:])
				}
			}
			b.kept = append(b.kept, found)
		}
	}
	if len(b.kept) > b.Keep*3/2 {
		b.prune()
	}
}

func (b *Blocks) prune() {
	if len(b.kept) > b.Keep {
		slices.SortFunc(b.kept, func(p, q block) int { return cmp.Compare(q.energy, p.energy) })
		b.kept, b.least = slices.Delete(b.kept, b.Keep, len(b.kept)), b.kept[b.Keep-1].energy
	}
}

// Descriptors ends the video. It returns none where nothing moved.
func (b *Blocks) Descriptors() (descriptors [][]float32) {
	for len(b.recent) > 0 && len(b.recent) < b.Samples {
		b.Add(b.recent[len(b.recent)-1]) // too few samples for a block
	}
	b.prune()
	// Places are measured from the middle of the motion, in units of its spread, so they follow the actor.
	var total, x, y, squares float64
	for _, k := range b.kept {
		weight := float64(k.energy)
		total, x, y, squares = total+weight, x+weight*float64(k.x), y+weight*float64(k.y), squares+weight*float64(k.x*k.x+k.y*k.y)
	}
	x, y = x/total, y/total
	scale := b.Place / float32(1+math.Sqrt(max(squares/total-x*x-y*y, 0)))
	for _, k := range b.kept {
		for part := range slices.Chunk(k.values, b.bins()+2) {
			const floor = 1e-4 // px, so that rounding error does not count as a direction
			Root(part[:b.bins()], floor*float32(b.Cell*b.Cell))
			part[b.bins()], part[b.bins()+1] = scale*(k.x-float32(x)), scale*(k.y-float32(y))
		}
		descriptors = append(descriptors, k.values)
	}
	return descriptors
}
