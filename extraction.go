package actionrec

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"actionrec/decode"
	"actionrec/flow"
)

// An extraction is one video on its way through the streams.
type extraction struct {
	*Extractor
	features *Features
	loaded   []func() error // each waits for a stream's network
}

// extract decodes on the calling goroutine, and hands each sample to goroutines of its own.
// The video's share of the threads bounds the decoder's, and how far it may run ahead.
func (e *Extractor) extract(ctx context.Context, job job, share int) (*Features, error) {
	w := <-e.budget
	video, err := decode.Open(job.path, share)
	if err != nil {
		e.budget <- w
		return nil, VideoError{err}
	}
	defer video.Close()

	x := extraction{Extractor: e, features: &Features{Times: make([]float64, e.recipe.Samples), Bags: e.newBags(e.recipe.Samples)}}
	tasks, ctx := errgroup.WithContext(ctx)
	for _, net := range e.nets {
		loaded := sync.OnceValue(func() error { return net.load(ctx) })
		x.loaded = append(x.loaded, loaded)
		tasks.Go(loaded)
	}
	var watch stillness
	stacks, ahead := newStacker(&e.recipe.Flow, e.budget), make(chan struct{}, 2*share+4)
	err = video.Sample(ctx, e.recipe.plan(job.mirror), func(sample decode.Sample) error {
		select {
		case ahead <- struct{}{}:
		default:
			e.budget <- w
			ahead <- struct{}{}
			w = <-e.budget
		}
		watch.see(sample)
		x.features.Times[sample.Index] = sample.Time
		var stack func() ([]flow.Pair, error)
		if sample.Stack != nil {
			stack = sync.OnceValues(stacks.claim(sample.Stack))
		}
		tasks.Go(func() error {
			defer func() { <-ahead }()
			return x.runStreams(ctx, sample, stack)
		})
		return nil
	})
	e.budget <- w
	if err != nil && ctx.Err() == nil {
		err = VideoError{err}
	}
	if err := cmp.Or(tasks.Wait(), err); err != nil {
		return nil, err
	}
	x.features.Still = watch.still()
	return x.features, nil
}

// runStreams fills one sample of every bag.
func (x *extraction) runStreams(ctx context.Context, sample decode.Sample, stack func() ([]flow.Pair, error)) error {
	var streams errgroup.Group
	frames := sample.Colour
	for i, net := range x.nets {
		var m moment
		if !inputKinds[net.stream.Input].readsFlow {
			m.frame, frames = frames[0], frames[1:]
		}
		streams.Go(func() (err error) {
			// Flow comes before the wait for the network, since later stacks need its pairs whatever happens.
			if m.frame == nil {
				m.stack, err = stack()
			}
			if err = cmp.Or(err, x.loaded[i]()); err == nil {
				x.features.Bags[i][sample.Index], err = net.run(ctx, &x.recipe.Flow, m)
			}
			return err
		})
	}
	return streams.Wait()
}
