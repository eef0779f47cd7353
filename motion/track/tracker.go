package track

import (
	"math"

	"actionrec/internal/vec"
	"actionrec/motion"
)

// A Tracker holds the trajectories under way, and the last [Length] steps. Its zero value is ready for one video.
type Tracker struct {
	recent [Length]*Step // step n is at n%Length
	steps  int
	active [][]*trajectory // by level
	spare  []*trajectory
}

type trajectory struct {
	steps  int
	points [Length + 1]point // in the level's pixels
}

// Advance takes the next step, and returns the descriptors of the trajectories that it completes.
func (t *Tracker) Advance(step *Step) (descriptors [][]float32) {
	if t.active == nil {
		t.active = make([][]*trajectory, len(step.levels))
	}
	t.recent[t.steps%Length] = step
	t.steps++
	for index, l := range step.levels {
		t.sow(index, l)
		going := t.active[index][:0]
		for _, path := range t.active[index] {
			p := path.points[path.steps]
			move := flowAt(step.raw, l.inFrame(p))
			p = point{p.x + move.x/l.scale, p.y + move.y/l.scale}
			path.steps++
			path.points[path.steps] = p
			inside := p.x > 0 && p.y > 0 && p.x < float32(l.cells.Width) && p.y < float32(l.cells.Height)
			if inside && path.steps < Length {
				going = append(going, path)
				continue
			}
			if inside && path.plausible(l.scale) {
				if descriptor := t.describe(path, index); descriptor != nil {
					descriptors = append(descriptors, descriptor)
				}
			}
			t.spare = append(t.spare, path)
		}
		t.active[index] = going
	}
	return descriptors
}

func (l level) inFrame(p point) point {
	return point{(p.x+0.5)*l.scale - 0.5, (p.y+0.5)*l.scale - 0.5}
}

// sow starts a trajectory at each seed whose cell has none.
func (t *Tracker) sow(index int, l level) {
	across := l.cells.Width/seedSpacing + 1
	cell := func(p point) int { return int(p.y)/seedSpacing*across + int(p.x)/seedSpacing }
	taken := make([]bool, across*(l.cells.Height/seedSpacing+1))
	for _, path := range t.active[index] {
		taken[cell(path.points[path.steps])] = true
	}
	for _, s := range l.seeds {
		if taken[cell(s.point)] {
			continue
		}
		if len(t.spare) == 0 {
			t.spare = append(t.spare, new(trajectory))
		}
		path := t.spare[len(t.spare)-1]
		path.steps, path.points[0] = 0, s.point
		t.active[index], t.spare = append(t.active[index], path), t.spare[:len(t.spare)-1]
	}
}

func (p point) length() float32 { return float32(math.Sqrt(float64(p.x*p.x + p.y*p.y))) }

// plausible refuses a trajectory that stands still, wanders too far, or jumps.
func (path *trajectory) plausible(scale float32) bool {
	const leastVariance, mostVariance, jump, jumpShare = 3, 50 * 50, 20, 0.7
	var sum, squares point
	var length, longest float32
	for i, p := range path.points[1:] {
		x, y := (p.x-path.points[0].x)*scale, (p.y-path.points[0].y)*scale
		sum, squares = point{sum.x + x, sum.y + y}, point{squares.x + x*x, squares.y + y*y}
		step := point{p.x - path.points[i].x, p.y - path.points[i].y}.length() * scale
		length, longest = length+step, max(longest, step)
	}
	const n = Length + 1
	variance := max(squares.x-sum.x*sum.x/n, squares.y-sum.y*sum.y/n) / n
	return variance >= leastVariance && variance <= mostVariance && (longest <= jump || longest <= jumpShare*length)
}

// describe returns nil for a trajectory that only the camera made.
func (t *Tracker) describe(path *trajectory, index int) []float32 {
	const leastMove = 1 // px
	var moves [2 * Length]float32
	var length, longest float32
	for i, p := range path.points[:Length] {
		step := t.recent[(t.steps+i)%Length]
		move := flowAt(step.steadied, step.levels[index].inFrame(p))
		moves[2*i], moves[2*i+1], length, longest = move.x, move.y, length+move.length(), max(longest, move.length())
	}
	if longest <= leastMove {
		return nil
	}
	descriptor := make([]float32, descriptorLength)
	vec.Add(descriptor[:len(moves)], 1/length, moves[:])

	const cells, span = cellsAcross * cellsAcross, cellSide / snap
	var slice [cells * (directions + 1)]float32
	for i, p := range path.points[:Length] {
		g := t.recent[(t.steps+i)%Length].levels[index].cells
		corner := func(centre float32, limit int) int {
			return min(max(int((centre-volumeSide/2)/snap+0.5), 0), limit-volumeSide/snap)
		}
		column, row, parts := corner(p.x, g.Columns), corner(p.y, g.Rows), descriptor[len(moves):]
		var volume [cells][cellBins]float32
		for c := range volume {
			volume[c] = [cellBins]float32(g.At(column+c%cellsAcross*span, row+c/cellsAcross*span))
		}
		for _, h := range histograms {
			n := cells * h.bins
			for c := range volume {
				// Copying a fixed size needs no call. HOF has one bin more.
				*(*[directions]float32)(slice[c*h.bins:]) = [directions]float32(volume[c][h.first:])
				slice[(c+1)*h.bins-1] = volume[c][h.first+h.bins-1]
			}
			motion.Root(slice[:n], 0.05)
			vec.Add(parts[i*stretches/Length*n:][:n], float32(stretches)/Length, slice[:])
			parts = parts[stretches*n:]
		}
	}
	return descriptor
}
