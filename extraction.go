package actionrec

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"actionrec/decode"
	"actionrec/flow"
)

// An extraction is one video on its way through the networks.
type extraction struct {
	*Extractor
	loaded []func() error // each waits for a network
}

// extract passes each sample's features, by stream, to use in order. It reports whether the video is blank or frozen.
func (e *Extractor) extract(ctx context.Context, clip Clip, plan decode.Plan, share int, use func(time float64, features [][]float32) error) (still bool, err error) {
	x := extraction{Extractor: e}
	for _, net := range e.nets {
		x.loaded = append(x.loaded, sync.OnceValue(func() error { return net.load(ctx) }))
	}
	var watch stillness
	stacks := newStacker(&e.recipe.Flow, e.budget)
	err = e.budget.fanOut(ctx, e.decoder, clip, plan, share, func(sample decode.Sample) task {
		watch.see(sample)
		var stack func() ([]flow.Pair, error)
		if sample.Stack != nil {
			stack = sync.OnceValues(stacks.claim(sample.Stack))
		}
		return func(ctx context.Context) (func() error, error) {
			features, err := x.runNets(ctx, sample, stack)
			return func() error { return use(sample.Time, features) }, err
		}
	})
	return watch.still(), err
}

func (x *extraction) runNets(ctx context.Context, sample decode.Sample, stack func() ([]flow.Pair, error)) ([][]float32, error) {
	var nets errgroup.Group
	features, frames := make([][]float32, len(x.recipe.Streams)), sample.Colour
	for i, net := range x.nets {
		var m moment
		if !inputKinds[net.stream.Input].readsFlow {
			m.frame, frames = frames[0], frames[1:]
		}
		nets.Go(func() (err error) {
			// Flow comes before the wait for the network, since later stacks need its pairs whatever happens.
			if m.frame == nil {
				m.stack, err = stack()
			}
			if err = cmp.Or(err, x.loaded[i]()); err != nil {
				return err
			}
			layers, err := net.run(ctx, &x.recipe.Flow, m)
			for layer, feature := range layers {
				features[net.streams[layer]] = feature
			}
			return err
		})
	}
	return features, nets.Wait()
}
