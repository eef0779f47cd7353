package flow

import (
	"fmt"
	"math"
)

const (
	smallestLevel = 16
	// MaxSide is the longest side of a frame. It keeps texel offsets within 32 bits.
	MaxSide = 16384
)

// A scale is the size of a pyramid level, and how to reach it.
type scale struct {
	w, h         int
	shrink, grow resampler // from the finer level, and from the coarser one
}

// check reports settings, or a size of frame, that no solver can take.
func (p Params) check(w, h int) error {
	if min(w, h) < 1 || max(w, h) > MaxSide {
		return fmt.Errorf("flow: frames are %dx%d, but each side must be 1 to %d", w, h, MaxSide)
	}
	return p.Validate()
}

// scales returns the levels of a frame's pyramid, finest first.
func (p Params) scales(w, h int) []scale {
	var all []scale
	for len(all) == 0 || (len(all) < p.Levels && min(w, h) >= smallestLevel) {
		s := scale{w: w, h: h}
		if len(all) > 0 {
			finer := &all[len(all)-1]
			s.shrink = resampler{newTaps(w, finer.w, 1/p.Step), newTaps(h, finer.h, 1/p.Step)}
			finer.grow = resampler{
				newTaps(finer.w, w, float64(w)/float64(finer.w)),
				newTaps(finer.h, h, float64(h)/float64(finer.h)),
			}
		}
		all = append(all, s)
		w, h = int(math.RoundToEven(float64(w)*p.Step)), int(math.RoundToEven(float64(h)*p.Step))
	}
	return all
}

// A device takes the solver's steps: the CPU for one pair, or a GPU for many.
type device interface {
	// start clears a level's duals, and takes its flow from the coarser level if there is one.
	start(level int)
	// warp linearises the data term about the current flow.
	warp(level int)
	// filter replaces the flow by its median, repeating the edges.
	filter(level int)
	// round runs at most the given iterations, and reports whether the flow converged.
	round(level, iterations int) bool
}

// run is the solver's schedule, from coarse to fine.
func (p Params) run(d device, levels int) {
	for level := levels - 1; level >= 0; level-- {
		schedule := p.Coarse
		if level == 0 {
			schedule = p.Finest
		}
		d.start(level)
		for range schedule.Warps {
			d.warp(level)
			for range schedule.Rounds {
				if p.Median > 0 {
					d.filter(level)
				}
				if d.round(level, schedule.Iterations) {
					break
				}
			}
		}
	}
}

// stepSizes are λθ, θ and τ/θ.
type stepSizes struct{ data, primal, dual float32 }

func (p Params) stepSizes() stepSizes {
	return stepSizes{data: p.Lambda * p.Theta, primal: p.Theta, dual: p.Tau / p.Theta}
}

// enough is the sum of an iteration's squared updates at which a level has converged.
func (p Params) enough(s scale) float32 { return p.Epsilon * p.Epsilon * float32(s.w*s.h) }

// growth scales flow to the next finer level.
func (p Params) growth() float32 { return float32(1 / p.Step) }
