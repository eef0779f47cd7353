package stream

import (
	"cmp"
	"slices"

	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/recipe"
	"actionrec/video"
)

// An accumulation makes the features of some observations, which it takes in order.
type accumulation struct {
	*recipe.Features
	accumulators []accumulator // by stream
	stillness    Stillness
}

// accumulate gathers the bags, unless they go to a sink.
func (p *Pass) accumulate(samples int, put Sink) *accumulation {
	a := &accumulation{Features: &recipe.Features{Bags: make([][][]float32, len(p.Recipe.Streams))}}
	if put == nil {
		put = func(stream int, feature []float32) error {
			a.Bags[stream] = append(a.Bags[stream], feature)
			return nil
		}
	}
	for _, s := range p.streams {
		a.accumulators = append(a.accumulators, s.accumulate(p, samples, func(layer int, feature []float32) error { return put(s.places[layer], feature) }))
	}
	return a
}

func (a *accumulation) add(o *Observation) (err error) {
	if !o.BetweenSamples {
		if len(a.Times) == 0 {
			a.Box = o.Box
		} else if a.Box != o.Box {
			a.Box = video.Box{}
		}
		a.Times = append(a.Times, o.Time)
		a.stillness.Add(o)
	}
	for stream := 0; err == nil && stream < len(o.parts); stream++ {
		err = a.accumulators[stream].take(o.parts[stream])
	}
	return err
}

func (a *accumulation) finish() (err error) {
	a.Still = a.stillness.Still()
	for stream := 0; err == nil && stream < len(a.accumulators); stream++ {
		err = a.accumulators[stream].finish()
	}
	return err
}

func (a accumulator) take(part future[any]) error {
	if part == nil {
		return nil
	}
	observed, err := part()
	if err != nil {
		return err
	}
	return a.add(observed)
}

// Accumulate returns the features of the whole series, which are there once the pass has run.
// With a sink, the bags go to it as they grow, and are not held.
func (s *Series) Accumulate(put Sink) *recipe.Features {
	return s.accumulateParts(put, func(o *Observation) *Observation { return o })
}

// accumulateParts computes and takes only the part of each observation that choose returns.
func (s *Series) accumulateParts(put Sink, choose func(*Observation) *Observation) *recipe.Features {
	a := s.accumulate(s.Recipe.Samples, put)
	s.Use(func(o *Observation) engine.Task {
		o = choose(o)
		return func() (func() error, error) {
			_, err := o.Compute()
			return func() error { return a.add(o) }, err
		}
	})
	s.AtEnd(a.finish)
	return a.Features
}

// A Window is a run of a series' observations.
type Window []*Observation

// Samples returns the window without the frames between its samples.
func (w Window) Samples() Window {
	return slices.DeleteFunc(slices.Clone(w), func(o *Observation) bool { return o.BetweenSamples })
}

// Last returns the end of the window that holds that many samples, from just after the sample before them.
func (w Window) Last(samples int) Window {
	for i, o := range slices.Backward(w) {
		if !o.BetweenSamples {
			if samples--; samples < 0 {
				return w[i+1:]
			}
		}
	}
	return w
}

// Still reports samples that are blank, or that nothing changes in.
func (w Window) Still() bool {
	var stillness Stillness
	for _, o := range w.Samples() {
		stillness.Add(o)
	}
	return stillness.Still()
}

// Features accumulates a window. A network that reads several frames at once runs once, on samples spread over it.
func (p *Pass) Features(w Window) (*recipe.Features, error) {
	samples := w.Samples()
	a := p.accumulate(len(samples), nil)
	for _, o := range w {
		thinned := p.partOf(o, func(s recipe.Stream) bool {
			return s.Network.Window == 0 || slices.Contains(vec.Spread(samples, s.Network.Window), o)
		})
		if err := a.add(thinned); err != nil {
			return nil, err
		}
	}
	return a.Features, a.finish()
}

// BagsOfSample returns the bags of one of a whole series' samples. A motion stream needs the
// sample's neighbours too, and one that reads every frame keeps its whole vector.
func (p *Pass) BagsOfSample(whole *recipe.Features, samples Window, i int) (bags [][][]float32, err error) {
	bags, near := slices.Clone(whole.Bags), samples[max(i-1, 0):min(i+2, len(samples))]
	for stream, s := range p.streams {
		if !s.settings.IsMotion() {
			for _, place := range s.places {
				bags[place] = bags[place][i : i+1]
			}
		} else if s.settings.ReadsSamples() {
			a := s.accumulate(p, len(near), func(_ int, vector []float32) error { bags[s.places[0]] = [][]float32{vector}; return nil })
			for _, o := range near {
				err = cmp.Or(err, a.take(o.parts[stream]))
			}
			err = cmp.Or(err, a.finish())
		}
	}
	return bags, err
}
