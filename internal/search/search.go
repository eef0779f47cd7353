// Package search finds the moments of many videos that fit some words, or that are like an example.
package search

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"

	"actionrec/internal/engine"
	"actionrec/video"
)

// A Query has words or examples, and not both.
type Query struct {
	Words string       // in English
	Like  []video.Clip // of one action
}

// Options govern a search. The index is kept in their folder of features, if they have one.
type Options struct {
	engine.Options
	// Progress, if set, is told the share that is done of the indexing, from 0 to 1. It is not called where there is none.
	Progress func(done float64)
	// Skip, if set, is told of each clip that cannot be read, and the search goes on without it.
	Skip func(error)
}

// Find returns every hit in the clips, the best first.
func Find(ctx context.Context, query Query, clips []video.Clip, options Options) ([]Hit, error) {
	if (query.Words == "") == (len(query.Like) == 0) {
		return nil, errors.New("a search needs either words or examples")
	}
	run, err := engine.New(options.Options)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	x, err := newIndex(ctx, run)
	if err != nil {
		return nil, err
	}
	score, err := x.scorerOf(ctx, query)
	if err != nil {
		return nil, err
	}
	jobs := make([]*job, len(clips))
	for i, clip := range clips {
		jobs[i] = &job{clip: clip}
	}
	var unfinished []*job
	for j, err := range engine.InOrder(ctx, run, jobs, func(ctx context.Context, j *job, _ int) (*job, error) {
		return j, run.Do(ctx, func() { j.start(x, score) })
	}) {
		if err != nil {
			return nil, err
		} else if !j.reading.done {
			unfinished = append(unfinished, j)
		}
	}
	if err := options.finish(ctx, run, unfinished); err != nil {
		return nil, err
	}
	var hits []Hit
	for _, j := range jobs {
		hits = append(hits, hitsOf(j.clip, j.matches)...)
	}
	slices.SortStableFunc(hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits, nil
}

// A job is the search of one clip. It holds only the scores, so memory hardly grows with the footage.
type job struct {
	clip    video.Clip
	reading *reading
	matches []match
	done    float64 // bytes
}

func (j *job) start(x *index, score scorer) {
	j.reading = x.readKept(j.clip, func(m moment) {
		if !m.blank() {
			j.matches = append(j.matches, match{m.Start, m.End, score(m)})
		}
	})
}

// size stands for the clip's length, which only decoding tells.
func (j *job) size() float64 {
	if info, err := os.Stat(j.clip.Path); err == nil {
		return float64(max(info.Size(), 1))
	}
	return 1
}

func (o Options) finish(ctx context.Context, run *engine.Engine, jobs []*job) error {
	var telling sync.Mutex
	var done, total float64
	for _, j := range jobs {
		total += j.size()
	}
	if len(jobs) > 0 && o.Progress != nil {
		o.Progress(0)
	}
	work := func(ctx context.Context, j *job, share int) (*job, error) {
		size := j.size()
		progress := func(part float64) {
			telling.Lock()
			defer telling.Unlock()
			if done, j.done = done+part*size-j.done, part*size; o.Progress != nil {
				o.Progress(min(done/total, 1))
			}
		}
		defer progress(1)
		return j, j.reading.finish(ctx, share, progress)
	}
	for j, err := range engine.InOrder(ctx, run, jobs, work) {
		if video.IsError(err) && o.Skip != nil {
			j.matches = nil
			o.Skip(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
