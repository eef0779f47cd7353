package decode

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"
)

// runAhead is how many samples a decoder may finish before their turn.
const runAhead = 8

// A share is the work of one decoder.
type share struct {
	wants   []want
	indexes [][]int // of each plan's samples, or nil for all
	threads int
}

// A job is one sample, and the share that it belongs to.
type job struct {
	want
	plan, index, share int
}

// share divides the samples among decoders, and returns them in order of time. Where they lie far apart, a decoder on each
// thread is quicker than threads in one. Samples that are decoded from the same key frame stay together.
func (v *Video) share(plans []Plan, schedules []schedule) ([]share, []job) {
	var jobs []job
	for i, s := range schedules {
		// Where samples are closer than this many seconds, nearly every frame is decoded anyway.
		leastStep := min(max(2*(max(s.stack, s.snippet)+v.interval), 0.5), 1)
		if plans[i].EveryFrame || s.step < leastStep || s.count > mostSamplesOfAFrame || v.folder != nil || v.directFile != "" {
			return []share{{wants: []want{v.wantFrom(v.first())}, threads: v.threadsOfEach(1)}}, nil
		}
		for index := range s.count {
			jobs = append(jobs, job{want: v.want(s, index), plan: i, index: index})
		}
	}
	slices.SortStableFunc(jobs, func(a, b job) int { return cmp.Compare(a.from, b.from) })
	var groups [][]job
	for start, i := 0, 1; i <= len(jobs); i++ {
		if i == len(jobs) || v.keyTime(jobs[i].key) > jobs[i-1].to {
			groups, start = append(groups, jobs[start:i]), i
		}
	}
	// Each decoder holds about 20 frames.
	const mostPixels = 8 * 3840 * 2160
	shares := make([]share, max(min(v.threads.Most, len(groups)/2, max(mostPixels/(v.native.X*v.native.Y), 2)), 1))
	for i := range shares {
		shares[i] = share{indexes: make([][]int, len(plans)), threads: v.threadsOfEach(len(shares))}
	}
	v.balance(groups, len(shares))
	for _, j := range jobs {
		s := &shares[j.share]
		s.wants, s.indexes[j.plan] = append(s.wants, j.want), append(s.indexes[j.plan], j.index)
	}
	return shares, jobs
}

// balance gives each group to the decoder that has least to do. Of a few at a time the longest go first, so that all end together.
func (v *Video) balance(groups [][]job, decoders int) {
	length := func(group []job) float64 { return group[len(group)-1].to - v.keyTime(group[0].key) }
	work := make([]float64, decoders)
	for len(groups) > 0 {
		few := groups[:(len(groups)-1)%(decoders*runAhead/2)+1]
		groups = groups[len(few):]
		slices.SortStableFunc(few, func(a, b []job) int { return cmp.Compare(length(b), length(a)) })
		for _, group := range few {
			idlest := floats.MinIdx(work)
			work[idlest] += length(group)
			for i := range group {
				group[i].share = idlest
			}
		}
	}
}

// threadsOfEach returns the threads within each of some decoders. They cost more than they save on small frames.
func (v *Video) threadsOfEach(decoders int) int {
	if v.native.X*v.native.Y < 400*300 {
		return 1
	}
	return max(min(v.threads.Most/decoders, 4), 1)
}

// sampleApart runs a decoder for each share, and passes their samples on in the order of the jobs.
func (v *Video) sampleApart(ctx context.Context, plans []Plan, schedules []schedule, shares []share, jobs []job, use func(Sample) error) error {
	decoders, ctx := errgroup.WithContext(ctx)
	done := make([]chan Sample, len(shares))
	for i, share := range shares {
		done[i] = make(chan Sample, runAhead)
		decoders.Go(func() error {
			return v.sample(ctx, plans, schedules, share, func(s Sample) error {
				select {
				case done[i] <- s:
					return nil
				case <-ctx.Done():
					return ctx.Err()
				}
			})
		})
	}
	// One plan's sample may be complete before another's that started earlier.
	early := map[[2]int]Sample{}
	var err error
	for err == nil && len(jobs) > 0 {
		name := [2]int{jobs[0].plan, jobs[0].index}
		if s, ok := early[name]; ok {
			delete(early, name)
			jobs, err = jobs[1:], use(s)
			continue
		}
		select {
		case s := <-done[jobs[0].share]:
			early[[2]int{s.Plan, s.Index}] = s
		case <-ctx.Done():
			return cmp.Or(decoders.Wait(), ctx.Err())
		}
	}
	decoders.Go(func() error { return err }) // which stops the others
	return cmp.Or(err, decoders.Wait())
}
