package decode

import (
	"context"
	"sync"
)

// decoders returns how many should share a plan's samples. Where each sample takes a seek of its
// own, a decoder on each thread is quicker than threads in one, which start afresh after every seek.
func (v *Video) decoders(plan Plan) int {
	const leastStep = 4 // s
	if plan.Samples < 2 || !v.seekable || v.schedule(plan).step < leastStep {
		return 1
	}
	return min(v.threads, plan.Samples)
}

// sampleApart gives each decoder a run of the samples. The later runs wait in memory, which the plan's count bounds.
func (v *Video) sampleApart(ctx context.Context, plan Plan, decoders int, use func(Sample) error) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type run struct {
		samples chan Sample
		lost    float64
		err     error
	}
	runs := make([]run, decoders)
	for i := range runs {
		r, first, end := &runs[i], i*plan.Samples/decoders, (i+1)*plan.Samples/decoders
		r.samples = make(chan Sample, end-first)
		running.Go(func() {
			defer close(r.samples)
			var own *Video
			if own, r.err = open(v.source, Threads{Take: v.thread.take}); r.err == nil {
				defer own.Close()
				if first > 0 {
					own.lossFrom = own.schedule(plan).sample(first - 1).centre // the run before counts the rest
				}
				r.err = own.sample(ctx, []Plan{plan}, first, end, func(s Sample) error { r.samples <- s; return nil })
				r.lost = own.lost
			}
		})
	}
	for i := range runs {
		for sample := range runs[i].samples {
			if err := use(sample); err != nil {
				return err
			}
			v.now = sample.Time
		}
		if v.lost += runs[i].lost; runs[i].err != nil {
			return runs[i].err
		}
		if err := v.checkLost(v.tolerance()); err != nil {
			return v.named(err)
		}
	}
	return nil
}
