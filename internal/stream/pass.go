package stream

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"actionrec/internal/engine"
	"actionrec/video"
)

// A Pass is one decoding of one video, for everything that asked to [Pass.Observe] it.
type Pass struct {
	*Extractor
	ctx        context.Context
	plans      []*plan
	endings    []func() error
	shared     map[any]any
	background sync.WaitGroup // of work that outlives a sample's task
}

// A plan says which frames to decode, and who is told of each sample of them.
type plan struct {
	video.Plan
	listeners []func(video.Sample) engine.Task
}

// NewPass starts a pass with nothing to observe yet.
func (e *Extractor) NewPass(ctx context.Context) *Pass {
	return &Pass{Extractor: e, ctx: ctx, shared: map[any]any{}}
}

func (p *Pass) addPlan(frames video.Plan) *plan {
	added, at := &plan{Plan: frames}, len(p.plans)
	if frames.EveryFrame {
		at = 0 // so a frame comes before each sample that it completes, whichever series asked first
	}
	p.plans = slices.Insert(p.plans, at, added)
	return added
}

// once returns what all of a pass's observers share under a key.
func once[T any](p *Pass, key any, create func() T) T {
	if p.shared[key] == nil {
		p.shared[key] = create()
	}
	return p.shared[key].(T)
}

// AtEnd adds to what is done once all the samples' tasks have succeeded.
func (p *Pass) AtEnd(ending func() error) { p.endings = append(p.endings, ending) }

func (p *Pass) prepare(sample video.Sample) engine.Task {
	return together(p.plans[sample.Plan].listeners, sample)
}

// together makes one task of several listeners'.
func together[T any](listeners []func(T) engine.Task, news T) engine.Task {
	var tasks []engine.Task
	for _, listen := range listeners {
		if task := listen(news); task != nil {
			tasks = append(tasks, task)
		}
	}
	return func() (func() error, error) {
		var lastParts []func() error
		for _, task := range tasks {
			if inOrder, err := task(); err != nil {
				return nil, err
			} else if inOrder != nil {
				lastParts = append(lastParts, inOrder)
			}
		}
		return func() error { return untilFailure(lastParts) }, nil
	}
}

func untilFailure(steps []func() error) (err error) {
	for i := 0; err == nil && i < len(steps); i++ {
		err = steps[i]()
	}
	return err
}

func (p *Pass) run(read func([]video.Plan) error) error {
	if p.Recipe.ReadsBags() {
		return errors.New("the model was trained on .npy features, and cannot read video")
	}
	defer p.background.Wait()
	// The networks load while the video opens, since a whole clip's samples come only once its box is known.
	p.background.Go(func() {
		for _, s := range p.streams {
			if n, is := s.stream.(interface{ warm(context.Context) }); is {
				n.warm(p.ctx)
			}
		}
	})
	var plans []video.Plan
	for _, asked := range p.plans {
		plans = append(plans, asked.Plan)
	}
	return untilFailure(slices.Concat([]func() error{func() error { return read(plans) }}, p.endings))
}

// Run reads a clip, and waits for each sample's turn.
func (p *Pass) Run(clip video.Clip, share int) error {
	return p.run(func(plans []video.Plan) error { return p.FanOut(p.ctx, clip, plans, share, p.prepare) })
}

// How many live samples may be under way, since more would only wait for each other, and how many frames between them.
const liveSamples, liveFrames = 2, 12

// RunLive reads a feed, and drops the samples that would have to wait. The frames between samples have a queue
// of their own, so that a dropped sample leaves no hole in them.
func (p *Pass) RunLive(feed video.Feed) error {
	return p.run(func(plans []video.Plan) error {
		samples := engine.NewOrderedGroup(p.ctx, min(liveSamples, p.Threads))
		frames := engine.NewOrderedGroup(samples.Context, liveFrames)
		err := feed(frames.Context, plans, p.DecoderThreads(p.Threads), func(sample video.Sample) error {
			queue := samples
			if plans[sample.Plan].EveryFrame {
				queue = frames
			}
			return queue.AddOrDrop(func() engine.Task { return p.prepare(sample) })
		})
		return cmp.Or(frames.Wait(), samples.Wait(), err)
	})
}
