package stream

import (
	"slices"

	"actionrec/internal/engine"
	"actionrec/video"
)

// ObserveWindows adds a series that divides the video evenly into windows of some samples, each
// of about so many seconds. It passes each to prepare, in order, and runs the task that it returns.
func (p *Pass) ObserveWindows(samples int, seconds float64, extras Extras, prepare func(Window) engine.Task) {
	var filling Window
	p.Observe(video.Plan{Rate: float64(samples) / seconds, Multiple: samples}, extras).Use(func(o *Observation) engine.Task {
		window := append(filling, o)
		if filling = window; len(window) < samples {
			return nil
		}
		filling = nil
		return prepare(window)
	})
}

// Blank reports samples that show nothing at all.
func (w Window) Blank() bool {
	return !slices.ContainsFunc(w.Samples(), func(o *Observation) bool {
		var stillness Stillness
		stillness.Add(o)
		return stillness.detail
	})
}
