package actionrec

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"

	"actionrec/video"

	"golang.org/x/sync/errgroup"
)

// A task does a sample's work, taking workers from the budget as it needs them. It returns
// what must then be done in the order of the samples, or nil.
type task func(context.Context) (inOrder func() error, err error)

func noTask(context.Context) (func() error, error) { return nil, nil }

// A line runs samples' tasks side by side, and their last parts in order.
type line struct {
	*errgroup.Group
	ctx      context.Context
	places   chan struct{} // one is held for each unfinished task
	previous chan struct{}
	broken   bool // once a sample has failed, those after it no longer follow on
}

func newLine(ctx context.Context, places int) *line {
	l := &line{places: make(chan struct{}, places), previous: make(chan struct{})}
	l.Group, l.ctx = errgroup.WithContext(ctx)
	close(l.previous)
	return l
}

// tryPlace takes a place, if one is free.
func (l *line) tryPlace() bool {
	select {
	case l.places <- struct{}{}:
		return true
	default:
		return false
	}
}

// start runs a task that holds a place.
func (l *line) start(work task) {
	before, done := l.previous, make(chan struct{})
	l.previous = done
	l.Go(func() error {
		defer func() { <-l.places }()
		defer close(done)
		inOrder, err := work(l.ctx)
		if <-before; err == nil && inOrder != nil && !l.broken {
			err = inOrder()
		}
		l.broken = l.broken || err != nil
		return err
	})
}

// fanOut decodes a clip on the calling goroutine. It calls prepare for each sample in turn,
// and runs the task that it returns on a goroutine of its own. The clip's share of the
// threads bounds the decoder's, and how far it may run ahead.
func (b budget) fanOut(ctx context.Context, decoder video.Decoder, clip Clip, plan video.Plan, share int, prepare func(video.Sample) task) error {
	tasks := newLine(ctx, (2+plan.Multiple)*share+4)
	w := <-b
	err := decoder(tasks.ctx, clip.Source(), []video.Plan{plan}, video.Threads{Most: share}, func(sample video.Sample) error {
		if !tasks.tryPlace() {
			b <- w
			tasks.places <- struct{}{}
			w = <-b
		}
		tasks.start(prepare(sample))
		return tasks.ctx.Err()
	})
	b <- w
	if err != nil && tasks.ctx.Err() == nil && !errors.Is(err, video.ErrNoDecoder) {
		err = VideoError{err}
	}
	return cmp.Or(tasks.Wait(), err)
}

// inOrder yields the result of each job in turn, working on several at once, each with its share of the threads.
func inOrder[J, R any](ctx context.Context, b budget, jobs []J, work func(context.Context, J, int) (R, error)) iter.Seq2[R, error] {
	type result struct {
		value R
		err   error
	}
	return func(yield func(R, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		results, started := make([]chan result, len(jobs)), 0
		for i := range jobs {
			for ; started < min(i+b.videos(), len(jobs)); started++ {
				job, done := jobs[started], make(chan result, 1)
				results[started] = done
				running.Go(func() {
					value, err := work(ctx, job, b.share(len(jobs)))
					done <- result{value, err}
				})
			}
			if r := <-results[i]; !yield(r.value, r.err) {
				return
			}
		}
	}
}
