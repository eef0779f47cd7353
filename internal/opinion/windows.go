package opinion

import (
	"context"
	"sync"

	"actionrec/internal/stream"
	"actionrec/internal/timeline"
	"actionrec/learn"
)

// In samples, of which there are five a second: what a glimpse spans, and how many share one.
const glimpseSpan, glimpseHop = 12, 6

// An embedder returns the embedding for the window that ends at a sample, or nil if there is none to be had.
type embedder func(newest *stream.Observation) ([]float32, error)

// Timeline returns a scorer that reviews the windows which the first is not sure of.
func (s *Second) Timeline(ctx context.Context, first timeline.Scorer) timeline.Scorer {
	return s.scorer(ctx, first, func(o *stream.Observation) ([]float32, error) { return s.feature(ctx, o.Glimpse) })
}

func (s *Second) feature(ctx context.Context, g *stream.Glimpse) (embedding []float32, err error) {
	_, err = s.try(ctx, func() error {
		embedding, err = g.Feature()
		return err
	})
	return embedding, err
}

func (s *Second) scorer(ctx context.Context, first timeline.Scorer, embed embedder) timeline.Scorer {
	review := func(window stream.Window, v learn.Verdict) (_ learn.Verdict, err error) {
		var embedding []float32
		top, samples := v.Result(s.first, false).Top, window.Samples()
		if !sure(top) && !samples.Still() {
			embedding, err = embed(samples[len(samples)-1])
		}
		if embedding != nil {
			return s.names().weigh(top, embedding), nil
		}
		probabilities := make([]float64, len(s.Classes()))
		copy(probabilities, v.Probabilities)
		return learn.Verdict{Probabilities: probabilities, Familiarity: v.Familiarity, By: learn.ByFirst}, err
	}
	first.Classes, first.Join = s.Classes(), func(series *stream.Series) timeline.Review {
		series.Invite(ctx, s.vision.Extractor, glimpseSpan, glimpseHop)
		return review
	}
	return first
}

// In seconds of video: the least from one live glimpse to the next, and the most that one is good for.
const liveRest, liveLife = 1, 4

// Live is [Second.Timeline] for windows that cannot wait. The network works in the background, on one glimpse at
// a time, and a window gets the latest that is of its shot. stop ends that work, and must come before the networks are closed.
func (s *Second) Live(ctx context.Context, first timeline.Scorer) (_ timeline.Scorer, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	var lock sync.Mutex
	var busy bool
	var asked, seen struct {
		shot      int
		time      float64
		embedding []float32
	}
	scorer := s.scorer(ctx, first, func(o *stream.Observation) ([]float32, error) {
		lock.Lock()
		defer lock.Unlock()
		if !busy && (o.Glimpse.Shot != asked.shot || o.Time >= asked.time+liveRest) {
			busy, asked.shot, asked.time = true, o.Glimpse.Shot, o.Time
			background.Go(func() {
				embedding, _ := s.feature(ctx, o.Glimpse) // it fails only once the watching has ended
				lock.Lock()
				defer lock.Unlock()
				busy, seen = false, asked
				seen.embedding = embedding
			})
		}
		if seen.shot != o.Glimpse.Shot || o.Time > seen.time+liveLife {
			return nil, nil
		}
		return seen.embedding, nil
	})
	return scorer, func() {
		cancel()
		background.Wait()
	}
}
