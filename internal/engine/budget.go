package engine

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"actionrec/cnn"
	"actionrec/flow"
	"actionrec/video"
)

// Shared holds one budget of threads, and one copy of each network, for all that is made with it in
// [Options]. A program that runs several models side by side uses one. It is safe for concurrent use.
type Shared struct {
	threads int
	// Whatever computes holds a thread while it does, and never while it waits, so one video and many videos both fill them.
	free     *semaphore.Weighted
	buffers  chan *Buffers // one for each thread
	networks sync.Map      // of *Network, by its spec as JSON

	opening sync.Mutex
	gpu     *flow.GPU
}

// NewShared takes 0 to mean every core, and never exceeds that.
func NewShared(threads int) *Shared {
	if cores := runtime.GOMAXPROCS(0); threads <= 0 || threads > cores {
		threads = cores
	}
	s := &Shared{threads: threads, free: semaphore.NewWeighted(int64(threads)), buffers: make(chan *Buffers, threads)}
	for range threads {
		s.buffers <- &Buffers{}
	}
	return s
}

// Threads returns the size of the budget.
func (s *Shared) Threads() int { return s.threads }

// Close frees the networks and the GPU's memory. Nothing that was made with s may be at work.
func (s *Shared) Close() {
	for _, network := range s.networks.Range {
		network.(*Network).close()
	}
	if s.gpu != nil {
		s.gpu.Close()
	}
}

// Buffers are one thread's to use, for the length of an [Engine.Compute].
type Buffers struct {
	Images  [3]cnn.Image
	solvers keptSolvers
}

// Compute waits for a thread, unless ctx ends first. The work must not wait for anything.
func (e *Engine) Compute(ctx context.Context, work func(*Buffers) error) error {
	return e.computeOn(ctx, 1, work)
}

func (e *Engine) computeOn(ctx context.Context, threads int, work func(*Buffers) error) error {
	s := e.Shared
	if err := s.free.Acquire(ctx, int64(threads)); err != nil {
		return err
	}
	defer s.free.Release(int64(threads))
	buffers := <-s.buffers
	defer func() { s.buffers <- buffers }()
	return work(buffers)
}

// Do is [Engine.Compute] for work that cannot fail and needs no buffer.
func (e *Engine) Do(ctx context.Context, work func()) error {
	return e.Compute(ctx, func(*Buffers) error { work(); return nil })
}

// Lend waits for one thread, and gives it with all the others that are free to work that starts its own goroutines.
func (e *Engine) Lend(ctx context.Context, work func(threads int) error) error {
	return e.Compute(ctx, func(*Buffers) error {
		more := 0
		for e.Shared.free.TryAcquire(1) {
			more++
		}
		defer e.Shared.free.Release(int64(more))
		return work(1 + more)
	})
}

// DecoderThreads lets a decoder draw on the budget.
func (e *Engine) DecoderThreads(most int) video.Threads {
	return video.Threads{Most: most, Take: func() func() {
		_ = e.Shared.free.Acquire(context.Background(), 1) // it fails only when its context ends
		return func() { e.Shared.free.Release(1) }
	}}
}

// VideosAtOnce is two more than the threads, which covers those that wait for the disk.
func (e *Engine) VideosAtOnce() int { return e.Threads + 2 }

// Share is each video's part of the threads, in a run of that many.
func (e *Engine) Share(videos int) int { return max(e.Threads/videos, 1) }
