package engine

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"actionrec/video"
)

// A Task does a sample's work, taking threads from the budget as it needs them. It returns
// what must then be done in the order of the samples, or nil. A nil task has nothing to do.
type Task func() (inOrder func() error, err error)

// Run does both parts at once.
func (t Task) Run() error {
	if t == nil {
		return nil
	}
	inOrder, err := t()
	if err != nil || inOrder == nil {
		return err
	}
	return inOrder()
}

// An OrderedGroup runs a bounded number of tasks side by side, and their last parts in order.
type OrderedGroup struct {
	*errgroup.Group
	Context  context.Context // ends when a task fails
	room     *semaphore.Weighted
	previous chan struct{}
	broken   bool // once a task has failed, those after it no longer follow on
}

// NewOrderedGroup returns a group that holds at most that many unfinished tasks.
func NewOrderedGroup(ctx context.Context, most int) *OrderedGroup {
	g := &OrderedGroup{room: semaphore.NewWeighted(int64(most)), previous: make(chan struct{})}
	g.Group, g.Context = errgroup.WithContext(ctx)
	close(g.previous)
	return g
}

// Add waits for room, and only then has the task prepared, so that nothing is left half begun.
func (g *OrderedGroup) Add(prepare func() Task) error {
	err := g.room.Acquire(g.Context, 1)
	if err == nil {
		g.start(prepare())
	}
	return err
}

// AddOrDrop is [OrderedGroup.Add] for what cannot wait.
func (g *OrderedGroup) AddOrDrop(prepare func() Task) error {
	if g.room.TryAcquire(1) {
		g.start(prepare())
	}
	return g.Context.Err()
}

func (g *OrderedGroup) start(task Task) {
	if task == nil {
		g.room.Release(1)
		return
	}
	before, done := g.previous, make(chan struct{})
	g.previous = done
	g.Go(func() error {
		defer g.room.Release(1)
		defer close(done)
		inOrder, err := task()
		if <-before; err == nil && inOrder != nil && !g.broken {
			err = inOrder()
		}
		g.broken = g.broken || err != nil
		return err
	})
}

// FanOut decodes a clip once. It calls prepare for each sample in turn, and runs the task that it returns on a
// goroutine of its own. The clip's share of the threads bounds the decoder's, and how far it may run ahead.
func (e *Engine) FanOut(ctx context.Context, clip video.Clip, plans []video.Plan, share int, prepare func(video.Sample) Task) error {
	if video.IsBag(clip.Path) {
		return video.Errorf(clip.Path, "%w: it holds features already", video.ErrNotVideo)
	}
	most := 0
	for _, plan := range plans {
		most += (2+plan.Multiple)*share + 4
	}
	tasks := NewOrderedGroup(ctx, most)
	err := e.Decoder(tasks.Context, clip.Source(), plans, e.DecoderThreads(share), func(sample video.Sample) error {
		return tasks.Add(func() Task { return prepare(sample) })
	})
	if err != nil && tasks.Context.Err() == nil && !errors.Is(err, video.ErrNoDecoder) {
		err = video.Error{Err: err}
	}
	return cmp.Or(tasks.Wait(), err)
}

// InOrder yields the result of each job in turn, working on several at once, each with its share of the threads.
func InOrder[J, R any](ctx context.Context, e *Engine, jobs []J, work func(ctx context.Context, job J, share int) (R, error)) iter.Seq2[R, error] {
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
			for ; started < min(i+e.VideosAtOnce(), len(jobs)); started++ {
				job, done := jobs[started], make(chan result, 1)
				results[started] = done
				running.Go(func() {
					value, err := work(ctx, job, e.Share(len(jobs)))
					done <- result{value, err}
				})
			}
			if r := <-results[i]; !yield(r.value, r.err) {
				return
			}
		}
	}
}
