package flow

import (
	"fmt"
	"image"
	"math"
)

const (
	smallestLevel = 16
	// MaxSide is the longest side of a frame. It keeps texel offsets within 32 bits.
	MaxSide = 16384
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
	w, h int
	// state holds rows -1 to h. Those two, and all padding, stay zero in the
	// dual planes, which gives the boundary conditions with no special case.
	state        []float32
	hasRight     []float32 // 1 in each column that has a right neighbour, else 0
	shrink, grow resampler // from the finer level, and from the coarser one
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
	if err := params.Validate(); err != nil {
		return nil, err
	}
	if min(width, height) < 1 || max(width, height) > MaxSide {
		return nil, fmt.Errorf("flow: frames are %dx%d, but each side must be 1 to %d", width, height, MaxSide)
	}
	s := &Solver{params: params, kernels: chosen}
	s.steps = stepSizes{data: params.Lambda * params.Theta, primal: params.Theta, dual: params.Tau / params.Theta}
	s.levels = newLevels(params, width, height)
	s.first, s.second = s.newPyramid(), s.newPyramid()
	stride := padded(width)
	for i := range s.lines {
		s.lines[i], s.sorted[i] = aligned(lanes+stride+slack), aligned(lanes+stride+slack)
	}
	s.offsets, s.fractions, s.warped = make([]int32, stride), aligned(2*stride), aligned(texelSize*stride)
	return s, nil
}

func newLevels(params Params, w, h int) []level {
	var levels []level
	for len(levels) == 0 || (len(levels) < params.Levels && min(w, h) >= smallestLevel) {
		l := level{w: w, h: h, state: aligned(planeCount * padded(w) * (h + 3)), hasRight: aligned(padded(w))}
		for x := range w - 1 {
			l.hasRight[x] = 1
		}
		if len(levels) > 0 {
			finer := &levels[len(levels)-1]
			l.shrink = resampler{newTaps(w, finer.w, 1/params.Step), newTaps(h, finer.h, 1/params.Step)}
			finer.grow = resampler{
				newTaps(finer.w, w, float64(w)/float64(finer.w)),
				newTaps(finer.h, h, float64(h)/float64(finer.h)),
			}
		}
		levels = append(levels, l)
		w, h = int(math.RoundToEven(float64(w)*params.Step)), int(math.RoundToEven(float64(h)*params.Step))
	}
	return levels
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
	for i := len(s.levels) - 1; i >= 0; i-- {
		s.solveLevel(i)
	}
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

func (s *Solver) solveLevel(i int) {
	l := &s.levels[i]
	for y := range l.h {
		clear(l.rows(y)[:planeGX*padded(l.w)])
	}
	if i+1 < len(s.levels) {
		for _, which := range [...]int{planeU, planeV} {
			l.grow.apply(s.kernels, l.plane(which), s.levels[i+1].plane(which), float32(1/s.params.Step))
		}
	}
	schedule := s.params.Coarse
	if i == 0 {
		schedule = s.params.Finest
	}
	for range schedule.Warps {
		s.warp(l, s.first[i], s.second[i])
		for range schedule.Rounds {
			s.filter(l.plane(planeU))
			s.filter(l.plane(planeV))
			if s.round(l, schedule.Iterations) {
				break
			}
		}
	}
}

// warp linearises the data term about the current flow.
func (s *Solver) warp(l *level, first, second pyramidLevel) {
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

// filter replaces p by its median, repeating the edges.
func (s *Solver) filter(p plane) {
	side := s.params.Median
	if side == 0 {
		return
	}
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

// round runs at most the given iterations, and reports whether the flow converged.
func (s *Solver) round(l *level, iterations int) bool {
	if s.params.Epsilon == 0 {
		s.iterate(l, iterations)
		return false
	}
	enough := s.params.Epsilon * s.params.Epsilon * float32(l.w*l.h)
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

// stepSizes are λθ, θ and τ/θ.
type stepSizes struct{ data, primal, dual float32 }
