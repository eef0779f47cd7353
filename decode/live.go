package decode

import (
	"cmp"
	"context"
	"image"
	"slices"

	"gocv.io/x/gocv"
)

// A liveSampler makes samples of frames as they arrive. A sample's colour frame is the newest, and ends its stack.
type liveSampler struct {
	shape
	plans     []livePlan
	use       func(Sample) error
	converter converter
	thread    thread
	previous  float64 // the time of the frame before
}

type livePlan struct {
	Plan
	recent []*Frame
	count  int
	due    float64 // the time of the next sample
}

func newLiveSampler(plans []Plan, threads Threads, use func(Sample) error) *liveSampler {
	setUpNative()
	s := &liveSampler{use: use, converter: converter{source: gocv.NewMat()}, thread: thread{take: threads.Take}, previous: -1}
	for _, plan := range plans {
		s.plans = append(s.plans, livePlan{Plan: plan, due: 1 / plan.Rate})
	}
	return s
}

// add takes the frame that the converter holds.
func (s *liveSampler) add(now float64) error {
	if now <= s.previous {
		return nil
	}
	s.thread.hold()
	s.converter.reset()
	var samples []Sample
	for i := range s.plans {
		if p := &s.plans[i]; s.isDue(p, now) {
			samples = append(samples, Sample{Plan: i, Index: p.count, Time: now, Colour: s.converter.colours(p.Plan, s.shape), Stack: slices.Clip(p.recent)})
			p.count++
		}
	}
	s.thread.release()
	s.previous = now
	err := s.converter.err
	for i := 0; i < len(samples) && err == nil; i++ {
		err = s.use(samples[i])
	}
	return err
}

// isDue adds the frame to the plan's stack if it belongs there, and reports whether it completes a sample.
func (s *liveSampler) isDue(p *livePlan, now float64) bool {
	// A frame stands for the times that it is the nearest to.
	half := min(now-s.previous, 1/cmp.Or(p.Rate, 5)) / 2
	n := len(p.recent)
	stacked := p.Pairs > 0 && (n == 0 || p.recent[n-1].Time+p.Interval <= now+half)
	if stacked {
		if n > 0 && now-p.recent[n-1].Time > 3 {
			p.recent = nil // a stall, across which flow would mean nothing
		}
		p.recent = append(p.recent, s.converter.frame(p.Plan, s.shape, now))
		// At a low frame rate a stack has fewer pairs, so as to cover the same time.
		for span := float64(p.Pairs)*p.Interval + half; len(p.recent) > 2 && (len(p.recent) > p.Pairs+1 || now-p.recent[0].Time > span); {
			p.recent = p.recent[1:]
		}
	}
	switch {
	case len(p.recent) == 1:
		return false
	case p.EveryFrame:
		return stacked || p.Pairs == 0
	case p.due > now+half:
		return false
	}
	p.due = max(p.due+1/p.Rate, now+0.5/p.Rate)
	return true
}

// Pictures returns a feed of what next gives, each picture with its time in seconds, until that fails.
// All are fitted to the shape of the first.
func Pictures(next func(context.Context) (picture *RGB, seconds float64, err error)) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		s := newLiveSampler(plans, threads, use)
		defer s.converter.close()
		for origin := 0.0; ; {
			picture, now, err := next(ctx)
			if err == nil && s.native == (image.Point{}) {
				origin, err = now, s.setShape(float64(picture.Width), float64(picture.Height), 1)
			}
			if err == nil {
				err = s.converter.load(picture)
			}
			if err == nil {
				err = s.add(now - origin)
			}
			if err != nil {
				return err
			}
		}
	}
}

// Playback returns a feed that plays a file in real time, or as fast as it decodes if that is slower.
func Playback(source Source, most int) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		v, err := Open(source, most)
		if err != nil {
			return err
		}
		defer v.Close()
		s, clock := newLiveSampler(plans, threads, use), pacer{}
		defer s.converter.close()
		s.shape, s.converter.upright = v.shape, v.upright
		for ctx.Err() == nil && v.grab() {
			if !clock.due(ctx, v.now) {
				continue
			}
			if err := v.retrieve(&s.converter.source); err != nil {
				return v.named(err)
			}
			if err := s.add(v.now); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := v.checkEnd(v.span, v.leastTolerance()); err != nil {
			return v.named(err)
		}
		return nil
	}
}
