// Package flow computes TV-L1 optical flow (Zach, Pock and Bischof, 2007) and
// turns it into the stacks that a temporal network reads. It needs no native library.
package flow

import (
	"errors"
	"fmt"
)

// Params are the settings of the solver.
type Params struct {
	Tau    float32 // time step of the dual variables
	Lambda float32 // weight of the data term; smaller gives smoother flow
	Theta  float32 // coupling of the data and smoothness terms

	Levels int     // most pyramid levels; none has a side under 16 px
	Step   float64 // size of a level against the next finer one, from 0.5 to below 1

	Finest Schedule // work on the full-size level
	Coarse Schedule // work on every other level

	// Epsilon ends a warp once the root mean square update is at most this, in pixels.
	// Zero runs the whole schedule, which is quicker per iteration.
	Epsilon float32
	// Median is the side of the filter that starts each round: 3, 5, or 0 for none.
	Median int
	// Bicubic warps as OpenCV does, and takes the frame to be black outside.
	// Otherwise warps are bilinear, and pixels that leave the frame have no data term.
	Bicubic bool
}

// A Schedule is Warps linearisations, each solved by Rounds of Iterations.
type Schedule struct{ Warps, Rounds, Iterations int }

// OpenCV returns the defaults of OpenCV's DualTVL1 for the CPU.
func OpenCV() Params {
	schedule := Schedule{Warps: 5, Rounds: 10, Iterations: 30}
	return Params{
		Tau: 0.25, Lambda: 0.15, Theta: 0.3, Levels: 5, Step: 0.8,
		Finest: schedule, Coarse: schedule, Epsilon: 0.01, Median: 5, Bicubic: true,
	}
}

// Denseflow returns the schedule of OpenCV's CUDA solver, which denseflow calls and published flow networks
// were trained on. It has no median filter, and a flat 300 iterations.
func Denseflow() Params {
	p := OpenCV()
	p.Finest, p.Median = Schedule{Warps: 5, Rounds: 1, Iterations: 300}, 0
	p.Coarse = p.Finest
	return p
}

// Fast returns a short schedule on a deep pyramid, which reaches larger motion than [OpenCV].
func Fast() Params {
	return Params{
		Tau: 0.25, Lambda: 0.15, Theta: 0.3, Levels: 6, Step: 0.5,
		Finest: Schedule{Warps: 2, Rounds: 1, Iterations: 8},
		Coarse: Schedule{Warps: 3, Rounds: 1, Iterations: 20},
		Median: 3,
	}
}

// Preset returns the settings called "fast", "opencv" or "denseflow".
func Preset(name string) (Params, error) {
	switch name {
	case "fast":
		return Fast(), nil
	case "opencv":
		return OpenCV(), nil
	case "denseflow":
		return Denseflow(), nil
	}
	return Params{}, fmt.Errorf("no flow preset %q: choose fast, opencv or denseflow", name)
}

// Validate reports settings that the solver cannot run.
func (p Params) Validate() error {
	switch {
	case !(p.Tau > 0 && p.Tau <= 0.25):
		return errors.New("flow: tau must be above 0 and at most 0.25")
	case !(p.Lambda > 0 && p.Lambda <= 1e3 && p.Theta >= 1e-3 && p.Theta <= 1e3 && p.Epsilon >= 0):
		return errors.New("flow: lambda must be above 0, theta at least 0.001, both at most 1000, and epsilon not negative")
	case p.Levels < 1 || p.Levels > 100 || !(p.Step >= 0.5 && p.Step < 1):
		return errors.New("flow: the pyramid needs 1 to 100 levels and a step from 0.5 to below 1")
	case p.Median != 0 && p.Median != 3 && p.Median != 5:
		return errors.New("flow: the median filter must be 0, 3 or 5")
	}
	for _, s := range []Schedule{p.Finest, p.Coarse} {
		if min(s.Warps, s.Rounds, s.Iterations) < 1 || max(s.Warps, s.Rounds, s.Iterations) > 1000 {
			return errors.New("flow: warps, rounds and iterations must each be 1 to 1000")
		}
	}
	return nil
}
