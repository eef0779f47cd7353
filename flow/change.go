package flow

import "image"

// A Change is where two frames differ by more than noise and compression do, in blocks of pixels.
type Change struct {
	// Blocks counts those that differ.
	Blocks        int
	columns, rows int
	nearness      []int8 // of each block to one that differs, from 0 to changeReach
}

const (
	changeBlock = 4 // px
	// Flow is kept whole near a change, since the inside of a plain shirt moves without changing. It then fades out. Both are in blocks.
	changeReach, changeFade = 5, 3
	// A block differs by more than this many lower quartiles of all the blocks' differences, which is 4.5 deviations
	// of the noise, within these limits in grey levels.
	noiseQuartiles, leastNoise, mostNoise = 14, 5, 14
)

// NewChange compares two frames of one size.
func NewChange(from, to *image.Gray) Change {
	c := Change{columns: max(from.Rect.Dx()/changeBlock, 1), rows: max(from.Rect.Dy()/changeBlock, 1)}
	differences := make([]float32, c.columns*c.rows)
	for y := range min(c.rows*changeBlock, from.Rect.Dy()) {
		a, b, row := from.Pix[y*from.Stride:], to.Pix[y*to.Stride:], differences[y/changeBlock*c.columns:]
		for column := range from.Rect.Dx() / changeBlock {
			p, q := (*[changeBlock]uint8)(a[column*changeBlock:]), (*[changeBlock]uint8)(b[column*changeBlock:])
			row[column] += float32(int(q[0])+int(q[1])+int(q[2])+int(q[3])-int(p[0])-int(p[1])-int(p[2])-int(p[3])) / (changeBlock * changeBlock)
		}
	}
	noise := withScratch(2*len(differences), func(scratch []float32) float32 {
		exposure := medianOf(differences, scratch)
		for i, d := range differences {
			differences[i] = max(d-exposure, exposure-d)
		}
		return min(max(noiseQuartiles*lowerQuartile(differences), leastNoise), mostNoise)
	})
	c.nearness = make([]int8, len(differences))
	for i, d := range differences {
		if d > noise {
			c.nearness[i], c.Blocks = changeReach, c.Blocks+1
		}
	}
	c.spread()
	return c
}

// lowerQuartile is to a sixteenth of a grey level, and at most what makes any difference.
func lowerQuartile(differences []float32) float32 {
	const steps = changeBlock * changeBlock
	var counts [steps*mostNoise/noiseQuartiles + 1]int
	for _, d := range differences {
		counts[min(int(steps*d), len(counts)-1)]++
	}
	step := 0
	for below := counts[0]; 4*below < len(differences); below += counts[step] {
		step++
	}
	return float32(step) / steps
}

// spread makes each block at most one less near than its eight neighbours, in a sweep down and a sweep up.
func (c Change) spread() {
	for _, step := range [...]int{1, -1} {
		for n := range c.nearness {
			i := n
			if step < 0 {
				i = len(c.nearness) - 1 - n
			}
			x, y := i%c.columns, i/c.columns
			for _, before := range [...]image.Point{{x - step, y}, {x - 1, y - step}, {x, y - step}, {x + 1, y - step}} {
				if uint(before.X) < uint(c.columns) && uint(before.Y) < uint(c.rows) {
					c.nearness[i] = max(c.nearness[i], c.nearness[before.Y*c.columns+before.X]-1)
				}
			}
		}
	}
}

// Quieten fades the pair's flow to its median away from the change, where the solver has only followed noise.
// It leaves that of a moving camera, for which a subject that it keeps in place moves without changing.
func (p Pair) Quieten(c Change) {
	const steadyCamera = 0.5 // px
	if p.medianX*p.medianX+p.medianY*p.medianY > steadyCamera*steadyCamera {
		return
	}
	restX, restY := p.medianX/p.scale, p.medianY/p.scale
	for y := range p.Height {
		row, xs, ys := c.nearness[min(y/changeBlock, c.rows-1)*c.columns:], p.X[y*p.Width:][:p.Width], p.Y[y*p.Width:][:p.Width]
		for x := range xs {
			if near := row[min(x/changeBlock, c.columns-1)]; near < changeFade {
				share := float32(near) * (1.0 / changeFade)
				xs[x], ys[x] = restX+share*(xs[x]-restX), restY+share*(ys[x]-restY)
			}
		}
	}
}

// Scaled returns the pair with its flow multiplied by a factor.
func (p Pair) Scaled(factor float32) Pair {
	return Pair{p.Field, p.scale * factor, p.medianX * factor, p.medianY * factor}
}
