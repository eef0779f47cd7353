package actionrec

import (
	"image"
	"runtime"

	"actionrec/cnn"
	"actionrec/flow"
)

// A budget holds one worker for each thread. Whatever computes holds a worker while it
// does, and never while it waits, so one video and many videos both fill the threads.
type budget chan *worker

// A worker is the right to use a thread, and that thread's buffers.
type worker struct {
	stacking, tracking keptSolver
	images             [2]cnn.Image
	window             cnn.Image
}

// threadCount takes 0 to mean every core, and never exceeds that.
func threadCount(asked int) int {
	if cores := runtime.GOMAXPROCS(0); asked <= 0 || asked > cores {
		return cores
	}
	return asked
}

func newBudget(threads int) budget {
	b := make(budget, threadCount(threads))
	for range cap(b) {
		b <- &worker{}
	}
	return b
}

// videos is how many to have open: two more than the threads, which covers those that wait for the disk.
func (b budget) videos() int { return cap(b) + 2 }

// share is each video's part of the threads, in a run of that many.
func (b budget) share(videos int) int { return max(cap(b)/videos, 1) }

func (b budget) do(work func(*worker) error) error {
	w := <-b
	defer func() { b <- w }()
	return work(w)
}

// A keptSolver is made again only when the work changes.
type keptSolver struct {
	params flow.Params
	solver *flow.Solver
}

func (k *keptSolver) get(params flow.Params, size image.Point) (_ *flow.Solver, err error) {
	if k.solver == nil || k.solver.Size() != size || k.params != params {
		k.params = params
		k.solver, err = flow.NewSolver(params, size.X, size.Y)
	}
	return k.solver, err
}

// run is do, for work that cannot fail and needs no buffer.
func (b budget) run(work func()) {
	_ = b.do(func(*worker) error { work(); return nil })
}
