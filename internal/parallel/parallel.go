// Package parallel runs loops on a bounded number of threads.
package parallel

import "golang.org/x/sync/errgroup"

// For calls work for each index below n, on at most the given number of threads (at least one).
func For(n, threads int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(max(threads, 1))
	for i := range n {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait() // work cannot fail
}
