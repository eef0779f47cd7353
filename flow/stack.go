package flow

import (
	"iter"
	"math"
	"sync"
)

// A Pair is the flow between two frames, ready to be stacked.
type Pair struct {
	*Field
	scale            float32
	medianX, medianY float32
}

// NewPair takes a field, which must not change afterwards, and the factor that
// scales it to the stack's time between frames.
func NewPair(field *Field, scale float32) Pair {
	medians := withScratch(2*len(field.X), func(scratch []float32) [2]float32 {
		return [2]float32{medianOf(field.X, scratch), medianOf(field.Y, scratch)}
	})
	return Pair{field, scale, medians[0] * scale, medians[1] * scale}
}

// Stacking says how consecutive pairs are cleared of camera motion and outliers.
type Stacking struct {
	// Bound is the largest displacement along each axis, in pixels.
	Bound float32
	// StackMedian subtracts the whole stack's median x and y, in place of each pair's.
	StackMedian bool
	// ZeroOutside sets vectors beyond Bound to zero, in place of saturating them.
	ZeroOutside bool
}

// DefaultStacking subtracts each pair's median and saturates at ±20 px.
func DefaultStacking() Stacking { return Stacking{Bound: 20} }

// PaperStacking is the variant of the SVM pooling paper, section 4.2.
func PaperStacking() Stacking { return Stacking{Bound: 20, StackMedian: true, ZeroOutside: true} }

// Channels writes to dst the planes x₀, y₀, x₁, y₁, ... of pairs of one size.
func (s Stacking) Channels(dst []float32, pairs []Pair) {
	n := len(pairs[0].X)
	for i, c := range s.corrections(pairs) {
		x, y := dst[2*i*n:][:n], dst[(2*i+1)*n:][:n]
		for j := range x {
			x[j], y[j] = correct(&c, pairs[i].X[j], pairs[i].Y[j])
		}
	}
}

// Summary writes to dst three planes: the mean x flow, mean y flow and mean speed of pairs of one size.
func (s Stacking) Summary(dst []float32, pairs []Pair) {
	clear(dst[:3*len(pairs[0].X)])
	for i, c := range s.corrections(pairs) {
		pairs[i].addTo(dst, &c)
	}
}

// Corrected yields the x and y of each pair in turn, as [Stacking.Channels] has them. They are the first two of scratch's three planes.
func (s Stacking) Corrected(scratch []float32, pairs []Pair) iter.Seq2[[]float32, []float32] {
	return func(yield func(x, y []float32) bool) {
		n := len(pairs[0].X)
		for i, c := range s.corrections(pairs) {
			clear(scratch[:3*n])
			c.weight = 1
			if pairs[i].addTo(scratch, &c); !yield(scratch[:n], scratch[n:2*n]) {
				return
			}
		}
	}
}

// addTo adds the corrected x, y and speed to three planes.
func (p Pair) addTo(planes []float32, c *correction) {
	n := len(p.X)
	whole, x, y, speed := n&^(lanes-1), planes[:n], planes[n:2*n], planes[2*n:3*n]
	chosen.accumulate(x[:whole], y, speed, p.X, p.Y, c)
	accumulate(x[whole:], y[whole:], speed[whole:], p.X[whole:], p.Y[whole:], c)
}

// A correction takes one pair's raw flow to its value in the stack.
// It is an alias, so that the generated declarations can spell it out.
type correction = struct {
	scale, medianX, medianY float32
	bound                   float32 // saturate here
	limit                   float32 // zero beyond here
	weight                  float32 // the pair's share of a mean
}

func correct(c *correction, x, y float32) (float32, float32) {
	x, y = x*c.scale-c.medianX, y*c.scale-c.medianY
	if x > c.limit || x < -c.limit || y > c.limit || y < -c.limit {
		return 0, 0
	}
	return clamp(x, -c.bound, c.bound), clamp(y, -c.bound, c.bound)
}

func (s Stacking) corrections(pairs []Pair) []correction {
	shared := correction{bound: s.Bound, limit: math.MaxFloat32, weight: 1 / float32(len(pairs))}
	if s.ZeroOutside {
		shared.limit = s.Bound
	}
	if s.StackMedian {
		shared.medianX = stackMedian(pairs, func(f *Field) []float32 { return f.X })
		shared.medianY = stackMedian(pairs, func(f *Field) []float32 { return f.Y })
	}
	all := make([]correction, len(pairs))
	for i, pair := range pairs {
		all[i] = shared
		all[i].scale = pair.scale
		if !s.StackMedian {
			all[i].medianX, all[i].medianY = pair.medianX, pair.medianY
		}
	}
	return all
}

func stackMedian(pairs []Pair, axis func(*Field) []float32) float32 {
	n := len(pairs) * len(pairs[0].X)
	return withScratch(3*n, func(scratch []float32) float32 {
		values := scratch[:0]
		for _, pair := range pairs {
			for _, value := range axis(pair.Field) {
				values = append(values, value*pair.scale)
			}
		}
		return medianOf(values, scratch[n:])
	})
}

var scratchPool = sync.Pool{New: func() any { return new([]float32) }}

func withScratch[T any](n int, use func([]float32) T) T {
	scratch := scratchPool.Get().(*[]float32)
	defer scratchPool.Put(scratch)
	if len(*scratch) < n {
		*scratch = make([]float32, n)
	}
	return use((*scratch)[:n])
}
