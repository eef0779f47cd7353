// Package batch gathers the jobs of many goroutines into batches, for a device that is quick only on many at once.
package batch

import (
	"cmp"
	"errors"
	"slices"
	"sync"
)

// ErrOutOfMemory is wrapped by the error of a batch that did not fit. Its jobs are tried again in smaller batches.
var ErrOutOfMemory = errors.New("the GPU is out of memory")

// A Batch is jobs of one kind.
type Batch[J any] struct {
	Jobs []J
	// Limit is the most that the jobs may cost together, though one job may cost more.
	Limit int
	// Lane counts from 0. A lane runs one batch at a time, so it can keep buffers.
	Lane int
}

// A Queue starts a batch whenever a lane is free, from the jobs that wait then. It never waits for more.
type Queue[J any] struct {
	run      func(Batch[J]) error
	describe func(J) (kind any, cost int)

	mutex   sync.Mutex
	limit   int
	lanes   int // that are still in use
	idle    []int
	waiting []request[J]
}

type request[J any] struct {
	job  J
	kind any
	cost int
	done chan<- error
}

// NewQueue takes a function that gives a job's cost, and a comparable value that jobs must share to go together.
func NewQueue[J any](lanes, limit int, describe func(J) (kind any, cost int), run func(Batch[J]) error) *Queue[J] {
	q := &Queue[J]{run: run, describe: describe, limit: limit, lanes: lanes}
	for lane := range lanes {
		q.idle = append(q.idle, lane)
	}
	return q
}

// Do returns once all its jobs have been run.
func (q *Queue[J]) Do(jobs ...J) (err error) {
	done := make(chan error, len(jobs))
	q.mutex.Lock()
	for _, job := range jobs {
		kind, cost := q.describe(job)
		q.waiting = append(q.waiting, request[J]{job, kind, cost, done})
	}
	q.dispatch()
	q.mutex.Unlock()
	for range jobs {
		err = cmp.Or(err, <-done)
	}
	return err
}

func (q *Queue[J]) dispatch() {
	for len(q.idle) > 0 && len(q.waiting) > 0 {
		last := len(q.idle) - 1 // the lane that ran last has its buffers already
		b := Batch[J]{Limit: q.limit, Lane: q.idle[last]}
		q.idle = q.idle[:last]
		var taken []request[J]
		room := q.limit
		q.waiting = slices.DeleteFunc(q.waiting, func(r request[J]) bool {
			if len(taken) > 0 && (r.kind != taken[0].kind || r.cost > room) {
				return false
			}
			taken, b.Jobs, room = append(taken, r), append(b.Jobs, r.job), room-r.cost
			return true
		})
		go func() { q.finish(b, taken, q.run(b)) }()
	}
}

func (q *Queue[J]) finish(b Batch[J], taken []request[J], err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	defer q.dispatch()
	switch full := errors.Is(err, ErrOutOfMemory); {
	case full && b.Limit > taken[0].cost:
		q.limit = min(q.limit, b.Limit/2)
		q.idle, q.waiting = append(q.idle, b.Lane), append(taken, q.waiting...)
	case full && q.lanes > 1:
		// The other lanes hold the memory, so leave the work to them.
		q.lanes, q.waiting = q.lanes-1, append(taken, q.waiting...)
	default:
		q.idle = append(q.idle, b.Lane)
		for _, r := range taken {
			r.done <- err
		}
	}
}
