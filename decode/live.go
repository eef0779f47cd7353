package decode

import (
	"context"
	"image"

	"gocv.io/x/gocv"
)

// A liveSampler makes samples of frames as they arrive. A sample's colour frame is the newest, and ends its stack.
type liveSampler struct {
	shape
	plan      Plan
	use       func(Sample) error
	converter converter

	recent   []*Frame
	previous float64 // the time of the frame before
	count    int
	due      float64 // the time of the next sample
}

func newLiveSampler(plan Plan, use func(Sample) error) *liveSampler {
	setUpNative()
	return &liveSampler{plan: plan, use: use, converter: converter{source: gocv.NewMat()}, previous: -1, due: 1 / plan.Rate}
}

// add takes the frame that the converter holds.
func (s *liveSampler) add(now float64) error {
	if now <= s.previous {
		return nil
	}
	// A frame stands for the times that it is the nearest to.
	half := min(now-s.previous, 1/s.plan.Rate) / 2
	s.previous, s.converter.used = now, 0
	if n := len(s.recent); s.plan.Pairs > 0 && (n == 0 || s.recent[n-1].Time+s.plan.Interval <= now+half) {
		if n > 0 && now-s.recent[n-1].Time > 3 {
			s.recent = nil // a stall, across which flow would mean nothing
		}
		s.recent = append(s.recent, s.converter.frame(s.plan, s.shape, now))
		// At a low frame rate a stack has fewer pairs, so as to cover the same time.
		for span := float64(s.plan.Pairs)*s.plan.Interval + half; len(s.recent) > 2 && (len(s.recent) > s.plan.Pairs+1 || now-s.recent[0].Time > span); {
			s.recent = s.recent[1:]
		}
	}
	if s.due > now+half || len(s.recent) == 1 || s.converter.err != nil {
		return s.converter.err
	}
	sample := Sample{Index: s.count, Time: now, Colour: s.converter.colours(s.plan, s.shape), Stack: s.recent[:len(s.recent):len(s.recent)]}
	s.count, s.due = s.count+1, max(s.due+1/s.plan.Rate, now+0.5/s.plan.Rate)
	if s.converter.err != nil {
		return s.converter.err
	}
	return s.use(sample)
}

// Pictures returns a feed of what next gives, each picture with its time in seconds, until that fails.
// All are fitted to the shape of the first.
func Pictures(next func(context.Context) (picture *RGB, seconds float64, err error)) Feed {
	return func(ctx context.Context, plan Plan, use func(Sample) error) error {
		s := newLiveSampler(plan, use)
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
func Playback(source Source, threads int) Feed {
	return func(ctx context.Context, plan Plan, use func(Sample) error) error {
		v, err := Open(source, threads)
		if err != nil {
			return err
		}
		defer v.Close()
		s, clock := newLiveSampler(plan, use), pacer{}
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
