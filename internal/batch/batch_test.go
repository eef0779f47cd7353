package batch

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

type job struct{ kind, cost, runs int }

func describe(j *job) (any, int) { return j.kind, j.cost }

func TestJobsThatWaitGoTogetherAndEachRunsOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var busy [3]atomic.Bool
		var batches atomic.Int32
		q := NewQueue(len(busy), 12, describe, func(b Batch[*job]) error {
			if busy[b.Lane].Swap(true) {
				t.Error("a lane runs two batches")
			}
			defer busy[b.Lane].Store(false)
			batches.Add(1)
			time.Sleep(time.Second)
			cost := 0
			for _, j := range b.Jobs {
				if j.runs, cost = j.runs+1, cost+j.cost; j.kind != b.Jobs[0].kind {
					t.Error("a batch has two kinds")
				}
			}
			if cost > 12 && len(b.Jobs) > 1 {
				t.Errorf("a batch costs %d", cost)
			}
			if b.Jobs[0].kind == 2 {
				return errors.New("broken")
			}
			return nil
		})
		var callers sync.WaitGroup
		for i := range 60 {
			callers.Go(func() {
				a, b := &job{kind: i % 3, cost: 1}, &job{kind: 0, cost: 1 + i/59*20}
				if err := q.Do(a, b); (err != nil) != (a.kind == 2) || a.runs != 1 || b.runs != 1 {
					t.Errorf("%+v, %+v: %v", a, b, err)
				}
			})
		}
		if callers.Wait(); batches.Load() > 20 {
			t.Errorf("120 jobs took %d batches", batches.Load())
		}
	})
}

func TestRunningOutOfMemoryShrinksTheBatchAndThenTheLanes(t *testing.T) {
	full := fmt.Errorf("allocating: %w", ErrOutOfMemory)
	for _, room := range [][]int{{5, 5, 5}, {1, 0, 0}, {0, 0, 3}, {0, 0, 0}} {
		q := NewQueue(3, 32, describe, func(b Batch[*job]) error {
			if b.Limit > room[b.Lane] { // as for a network, whose batches are padded to the limit
				return full
			}
			for _, j := range b.Jobs {
				j.runs++
			}
			return nil
		})
		jobs := make([]*job, 40)
		for i := range jobs {
			jobs[i] = &job{cost: 1}
		}
		err := q.Do(jobs...)
		if slices.Max(room) == 0 {
			if !errors.Is(err, ErrOutOfMemory) {
				t.Errorf("with no room: %v", err)
			}
		} else if err != nil || slices.ContainsFunc(jobs, func(j *job) bool { return j.runs != 1 }) || (room[0] == 5 && q.limit != 4) {
			t.Errorf("with room for %v: %v, and a limit of %d", room, err, q.limit)
		}
	}
}
