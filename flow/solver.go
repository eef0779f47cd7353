package flow

import (
	"fmt"
	"image"
)

// A Solver computes flow between frames of one size. It minimises, over the flow w = (u, v),
//
//	Σ |∇u| + |∇v| + λ |I₁(x + w) − I₀(x)|
//
// from coarse to fine, linearising I₁ about the current flow at each warp
// (Sánchez, Meinhardt-Llopis and Facciolo, "TV-L1 Optical Flow Estimation", algorithm 1).
// It allocates nothing after [NewSolver], and serves one goroutine at a time.
type Solver struct {
	params  Params
	kernels *kernels
	levels  []level // finest first

	first, second pyramid
	steps         stepSizes

	// Scratch rows.
	lines, sorted [5][]float32
	offsets       []int32
	fractions     []float32
	warped        []float32
}

// The planes of a level's state. Their rows are interleaved, so that one pointer reaches all nine.
const (
	planeU = iota
	planeV
	planeUX // duals of u and v, along x and y
	planeUY
	planeVX
	planeVY
	planeGX // gradient of the warped second frame
	planeGY
	planeResidual // brightness difference at zero flow, under the linearisation
	planeCount
)

type level struct {
	scale
	// state holds rows -1 to h. Those two, and all padding, stay zero in the
	// dual planes, which gives the boundary conditions with no special case.
	state    []float32
	hasRight []float32 // 1 in each column that has a right neighbour, else 0
}

// rows returns row y of all the planes.
func (l *level) rows(y int) []float32 {
	size := planeCount * padded(l.w)
	return l.state[(y+1)*size:][:size]
}

func (l *level) plane(which int) plane {
	stride := padded(l.w)
	return plane{l.state[(planeCount+which)*stride:], l.w, l.h, planeCount * stride}
}

// NewSolver returns a solver for frames of the given size.
func NewSolver(params Params, width, height int) (*Solver, error) {
	if err := params.check(width, height); err != nil {
		return nil, err
	}
	s := &Solver{params: params, kernels: chosen, steps: params.stepSizes()}
	for _, scale := range params.scales(width, height) {
		l := level{scale, aligned(planeCount * padded(scale.w) * (scale.h + 3)), aligned(padded(scale.w))}
		for x := range l.w - 1 {
			l.hasRight[x] = 1
		}
		s.levels = append(s.levels, l)
	}
	s.first, s.second = s.newPyramid(), s.newPyramid()
	stride := padded(width)
	for i := range s.lines {
		s.lines[i], s.sorted[i] = aligned(lanes+stride+slack), aligned(lanes+stride+slack)
	}
	s.offsets, s.fractions, s.warped = make([]int32, stride), aligned(2*stride), aligned(texelSize*stride)
	return s, nil
}

// Size returns the size of the frames that the solver takes.
func (s *Solver) Size() image.Point { return image.Pt(s.levels[0].w, s.levels[0].h) }

// Solve writes to dst the flow from one frame to another. It panics if a size is not the solver's.
func (s *Solver) Solve(dst *Field, from, to *image.Gray) {
	s.mustFit(from.Rect.Size())
	s.load(s.second, from)
	s.Next(dst, to)
}

// Next writes to dst the flow from the last frame that the solver was given to
// the next one. The result is that of [Solver.Solve], with one pyramid fewer to build.
func (s *Solver) Next(dst *Field, to *image.Gray) {
	s.mustFit(to.Rect.Size())
	s.mustFit(image.Pt(dst.Width, dst.Height))
	s.first, s.second = s.second, s.first
	s.load(s.second, to)
	s.differentiate(s.second)
	s.params.run(s, len(s.levels))
	u, v := s.levels[0].plane(planeU), s.levels[0].plane(planeV)
	for y := range dst.Height {
		copy(dst.X[y*dst.Width:][:dst.Width], u.from(y))
		copy(dst.Y[y*dst.Width:][:dst.Width], v.from(y))
	}
}

func (s *Solver) mustFit(size image.Point) {
	if size != s.Size() {
		panic(fmt.Sprintf("flow: size %v given to a solver for %v", size, s.Size()))
	}
}

func (s *Solver) start(i int) {
	l := &s.levels[i]
	for y := range l.h {
		clear(l.rows(y)[:planeGX*padded(l.w)])
	}
	if i+1 < len(s.levels) {
		for _, which := range [...]int{planeU, planeV} {
			l.grow.apply(s.kernels, l.plane(which), s.levels[i+1].plane(which), s.params.growth())
		}
	}
}

func (s *Solver) warp(i int) {
	l, first, second := &s.levels[i], s.first[i], s.second[i]
	stride, pitch := padded(l.w), texelPitch(l.w)
	offsets, fractions, warped := s.offsets[:stride], s.fractions[:2*stride], s.warped[:texelSize*stride]
	sample := s.kernels.bilinear
	if s.params.Bicubic {
		sample = s.kernels.bicubic
	}
	for y := range l.h {
		rows := l.rows(y)
		s.kernels.locate(offsets, fractions, rows, float32(y+border), float32(l.w+border+1), float32(l.h+border+1), pitch)
		sample(warped, second.texels, offsets, fractions, pitch)
		// Zero texels in the padding keep its flow at zero.
		clear(warped[texelSize*l.w:])
		s.kernels.linearise(rows, warped, first.row(y))
	}
}

func (s *Solver) filter(i int) {
	s.filterPlane(s.levels[i].plane(planeU))
	s.filterPlane(s.levels[i].plane(planeV))
}

func (s *Solver) filterPlane(p plane) {
	side := s.params.Median
	median, radius := s.kernels.median3, side/2
	if side == 5 {
		median = s.kernels.median5
	}
	// window holds copies of the rows round y, since p changes under it.
	window := &s.lines
	for i := 1; i < side; i++ {
		extend(window[i], p.row(min(max(i-1-radius, 0), p.h-1)), p.w)
	}
	for y := range p.h {
		oldest := window[0]
		copy(window[:], window[1:side])
		window[side-1] = oldest
		extend(oldest, p.row(min(y+radius, p.h-1)), p.w)
		row := p.row(y)
		median(row, window, &s.sorted)
		clear(row[p.w:])
	}
}

func (s *Solver) round(i, iterations int) bool {
	l := &s.levels[i]
	if s.params.Epsilon == 0 {
		s.iterate(l, iterations)
		return false
	}
	enough := s.params.enough(l.scale)
	for range iterations {
		if s.iterate(l, 1) <= enough {
			return true
		}
	}
	return false
}

// iterate runs n iterations in one pass down the level, each a row behind the
// one before, so that a row stays in cache for all n. It returns the sum of the squared updates.
func (s *Solver) iterate(l *level, n int) (change float32) {
	flowRows := 2 * padded(l.w)
	for front := range l.h + n {
		for y := min(front, l.h); y >= max(front-n+1, 0); y-- {
			rows, above, dual := l.rows(y), l.rows(y-1), s.steps.dual
			switch y {
			case 0:
				dual = 0 // there is no row above to update
			case l.h:
				copy(rows[:flowRows], above) // the last row has no vertical gradient
			}
			change += s.kernels.iterate(rows, above, l.hasRight, s.steps.data, s.steps.primal, dual)
		}
	}
	return change
}
