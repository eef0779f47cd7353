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

// Live is [Second.Timeline] for windows that cannot wait. stop ends the work that goes on in the background, and must come before the networks are closed.
func (s *Second) Live(ctx context.Context, first timeline.Scorer) (_ timeline.Scorer, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	b := &background{embed: func(g *stream.Glimpse) []float32 {
		embedding, _ := s.feature(ctx, g) // it fails only once the watching has ended
		return embedding
	}}
	return s.scorer(ctx, first, b.latest), func() {
		cancel()
		b.Wait()
	}
}

// A background embeds one glimpse at a time, while live video goes on.
type background struct {
	sync.WaitGroup
	embed func(*stream.Glimpse) []float32

	lock        sync.Mutex
	busy        bool
	asked, seen instant
	embedding   []float32
}

// latest is an [embedder] that never waits: it gives the last embedding, if that is recent and of the same shot.
func (b *background) latest(o *stream.Observation) ([]float32, error) {
	b.lock.Lock()
	defer b.lock.Unlock()
	now := instant{o.Glimpse.Shot, o.Time}
	if !b.busy && !b.asked.within(liveRest, now) {
		b.busy, b.asked = true, now
		b.Go(func() {
			embedding := b.embed(o.Glimpse)
			b.lock.Lock()
			defer b.lock.Unlock()
			b.busy, b.seen, b.embedding = false, now, embedding
		})
	}
	if !b.seen.within(liveLife, now) {
		return nil, nil
	}
	return b.embedding, nil
}

type instant struct {
	shot int
	time float64
}

func (i instant) within(seconds float64, now instant) bool {
	return i.shot == now.shot && now.time < i.time+seconds
}
