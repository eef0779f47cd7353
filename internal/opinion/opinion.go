// Package opinion has X-CLIP give a second opinion where the bundled model is not sure, among that model's classes and the Kinetics names.
package opinion

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"actionrec/internal/bulk"
	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/internal/vec"
	"actionrec/internal/zeroshot"
	"actionrec/learn"
	"actionrec/video"
)

// A Second gives the opinions. It loads nothing until one is needed. It is safe for concurrent use.
type Second struct {
	first   []string // the first model's classes
	names   func() names
	vision  *bulk.CachingExtractor
	hurried *bulk.CachingExtractor // for a clip that has all the threads to itself
	missing func(error)

	lock   sync.Mutex
	failed time.Time // when the network last could not be had
}

// New takes the first model's classes, which must be among the bundled model's. missing,
// which may be nil, is told once why X-CLIP cannot be had, and the first model then answers alone.
func New(ctx context.Context, classes []string, run *engine.Engine, missing func(error)) (*Second, error) {
	for _, class := range classes {
		if zeroshot.NamesOf(class) == nil {
			return nil, fmt.Errorf("there is no second opinion on the class %q", class)
		}
	}
	r, err := zeroshot.Vision().Recipe(ctx, run.Store)
	if err != nil {
		return nil, err
	}
	guest := *run
	guest.AnyFeatures = true // a folder of features is for the first model
	extractorOn := func(run *engine.Engine) (*bulk.CachingExtractor, error) {
		extractor, err := stream.NewExtractor(r, run)
		if err != nil {
			return nil, err
		}
		return bulk.NewCachingExtractor(extractor)
	}
	s := &Second{first: classes, names: sync.OnceValue(func() names { return namesFor(classes) }), missing: missing}
	if s.vision, err = extractorOn(&guest); err == nil {
		s.hurried, err = extractorOn(guest.Hurried())
	}
	return s, err
}

// Classes returns the first model's classes, and then the Kinetics names that mean none of them.
func (s *Second) Classes() []string { return s.names().labels }

// retryAfter spares each video of a folder a download that has just failed, and lets a server mend.
const retryAfter = time.Minute

// try reports whether some work with the network was done. Where the network is at fault, that is no error.
func (s *Second) try(ctx context.Context, work func() error) (done bool, _ error) {
	s.lock.Lock()
	resting := time.Since(s.failed) < retryAfter
	s.lock.Unlock()
	if resting {
		return false, nil
	}
	err := work()
	if err == nil || ctx.Err() != nil || video.IsError(err) {
		return err == nil, err
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.failed.IsZero() && s.missing != nil {
		s.missing(err)
	}
	s.failed = time.Now()
	return false, nil
}

// Review returns the answer for a whole clip, given the first model's.
func (s *Second) Review(ctx context.Context, clip video.Clip, first learn.Result, share int) (learn.Result, error) {
	vision := s.vision
	if share > 1 {
		vision = s.hurried
	}
	result, _, err := s.review(ctx, clip, first, func(clip video.Clip) ([][]float32, error) {
		features, err := vision.Extract(ctx, stream.Job{Clip: clip}, func(int) bool { return true }, share)
		if err != nil {
			return nil, err
		}
		return features.Bags[0], nil
	})
	return result, err
}

// review also returns the embeddings of the frames, if it asked for them.
func (s *Second) review(ctx context.Context, clip video.Clip, first learn.Result, embed func(video.Clip) ([][]float32, error)) (_ learn.Result, frames [][]float32, _ error) {
	if first.By = learn.ByFirst; first.Doubt == learn.Still || sure(first.Top) {
		return first, nil, nil
	}
	clip.Region = cmp.Or(first.Box, clip.Region)
	done, err := s.try(ctx, func() (err error) {
		frames, err = embed(clip)
		return err
	})
	if !done {
		return first, nil, err
	}
	result := s.names().weigh(first.Top, vec.Mean(frames)).Result(s.Classes(), false)
	result.Box = first.Box
	return result, frames, nil
}

// Explain is [Second.Review] for a result with evidence. Where the best class changes, so does the evidence: it is then that class's logit for each frame.
func (s *Second) Explain(ctx context.Context, clip video.Clip, first learn.Result, evidence []stream.Evidence) (learn.Result, []stream.Evidence, error) {
	pass, previews := s.hurried.NewPass(ctx), map[int]func() (stream.Preview, error){}
	var own []stream.Evidence
	result, frames, err := s.review(ctx, clip, first, func(clip video.Clip) ([][]float32, error) {
		series := pass.Observe(pass.Recipe.Sampling(), stream.Extras{Previews: true})
		features := series.Accumulate(nil)
		series.Use(func(o *stream.Observation) engine.Task {
			previews[len(own)], own = o.Preview, append(own, stream.Evidence{Time: o.Time})
			return nil
		})
		err := pass.Run(clip, pass.Threads)
		return features.Bags[0], err
	})
	if err != nil || result.Top[0].Label == first.Top[0].Label {
		return result, evidence, err
	}
	for i, frame := range frames {
		own[i].Score = s.names().logit(result.Top[0].Label, frame)
	}
	return result, own, pass.Illustrate(own, previews)
}
