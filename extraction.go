package actionrec

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"actionrec/motion"
	"actionrec/video"
)

// An extraction is one video on its way through the streams.
type extraction struct {
	*Extractor
	loaded []func() error // each waits for a network
	stacks *stacker
}

func (e *Extractor) newExtraction(ctx context.Context) *extraction {
	x := &extraction{Extractor: e, stacks: newStacker(&e.recipe.Flow, e.budget)}
	for _, net := range e.nets {
		x.loaded = append(x.loaded, sync.OnceValue(func() error { return net.load(ctx) }))
	}
	return x
}

// A measured sample has its features by stream. A motion stream has none.
type measured struct {
	time     float64
	features [][]float32
	cells    *motion.Grid // for the [Histograms] stream, if there is one
	still    bool         // its window, if a network takes any, is blank or frozen
}

// A useFunc is given each sample in order.
type useFunc func(measured) error

// A wholeVideo is what is known once a video has ended.
type wholeVideo struct {
	still  bool              // it is blank or frozen
	motion map[int][]float32 // each motion stream's vector, by its place in the recipe
}

func (e *Extractor) extract(ctx context.Context, clip Clip, sampling video.Plan, share int, use useFunc) (whole wholeVideo, err error) {
	var tallies []*motion.Tally
	var sinks []sink
	for _, m := range e.motion {
		tallies = append(tallies, m.encoder().NewTally())
		sinks = append(sinks, tallies[len(tallies)-1].Add)
	}
	if whole.still, err = e.describe(ctx, clip, sampling, share, use, sinks); err != nil {
		return wholeVideo{}, err
	}
	whole.motion = map[int][]float32{}
	for i, m := range e.motion {
		whole.motion[m.place] = tallies[i].Vector()
	}
	return whole, nil
}

// describe gives each motion stream's local descriptors to its sink.
func (e *Extractor) describe(ctx context.Context, clip Clip, sampling video.Plan, share int, use useFunc, sinks []sink) (still bool, err error) {
	var watch stillness
	x := e.newExtraction(ctx)
	histograms, windows := e.newHistograms(sinks), x.newWindows(use)
	err = e.budget.fanOut(ctx, e.decoder, clip, e.plan(sampling), share, func(sample video.Sample) task {
		watch.see(sample)
		stack, window := x.stacks.claim(sample.Stack), windows.gather(x.framesOf(sample))
		return func(ctx context.Context) (func() error, error) {
			m, err := x.measure(ctx, sample, stack)
			if err != nil {
				return nil, err
			}
			seen, err := windows.run(ctx, window)
			return func() error {
				histograms.add(m.cells)
				return windows.pass(m, seen)
			}, err
		}
	})
	if err == nil {
		err = windows.finish(ctx)
	}
	if err != nil {
		return false, err
	}
	histograms.finish()
	return watch.still(), e.track(ctx, clip, sampling.Mirror, share, sinks)
}

// framesOf returns each network's frame, or nil for one that reads flow.
func (x *extraction) framesOf(sample video.Sample) []*video.RGB {
	frames, colour := make([]*video.RGB, len(x.nets)), sample.Colour
	for i, net := range x.nets {
		if !net.stream.readsFlow() {
			frames[i], colour = colour[0], colour[1:]
		}
	}
	return frames
}

// measure does a sample's own work, several parts at once. A network that waits for a window is only loaded.
func (x *extraction) measure(ctx context.Context, sample video.Sample, stack stackFunc) (measured, error) {
	var parts errgroup.Group
	result, frames := measured{time: sample.Time, features: make([][]float32, len(x.recipe.Streams))}, x.framesOf(sample)
	for i, net := range x.nets {
		m := moment{frame: frames[i]}
		parts.Go(func() (err error) {
			// Flow comes before the wait for the network, since later stacks need its pairs whatever happens.
			if m.frame == nil {
				m.stack, err = stack()
			}
			if err = cmp.Or(err, x.loaded[i]()); err != nil || net.stream.Network.Window > 0 {
				return err
			}
			layers, err := net.run(ctx, &x.recipe.Flow, m)
			for layer, feature := range layers {
				result.features[net.streams[layer]] = feature
			}
			return err
		})
	}
	if at := x.histogramStream(); at >= 0 {
		parts.Go(func() (err error) {
			result.cells, err = x.cellsOf(x.motion[at].Dense, stack)
			return err
		})
	}
	err := parts.Wait()
	return result, err
}
