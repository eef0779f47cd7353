package decode

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"actionrec/video"
)

// A liveSampler makes samples of frames as they arrive. A sample's colour frame is the newest, and ends its stack.
type liveSampler struct {
	outbox
	plans     []livePlan
	followers followers
	converter *converter
	previous  float64 // the time of the frame before
}

type livePlan struct {
	Plan
	recent  []*Frame
	snippet liveSnippet
	count   int
	due     float64    // the time of the next sample
	gap     [2]float64 // before it
}

func newLiveSampler(plans []Plan, threads Threads, use func(Sample) error) *liveSampler {
	setUpNative()
	s := &liveSampler{outbox: outbox{thread: thread{take: threads.Take}, use: use}, converter: newConverter(shape{}), previous: -1}
	for _, plan := range plans {
		s.plans = append(s.plans, livePlan{Plan: plan, due: 1 / plan.Rate})
	}
	return s
}

func (s *liveSampler) close() {
	s.release()
	s.converter.close()
	s.followers.close()
}

// takeShape gives the samples the shape of the first frame.
func (s *liveSampler) takeShape(size image.Point, pixelShape float64, upright orientation) error {
	if s.converter.native != (image.Point{}) {
		return nil
	}
	s.converter.upright = upright
	if err := s.converter.setShape(float64(size.X), float64(size.Y), pixelShape); err != nil {
		return err
	}
	return s.fitPlans()
}

// fitPlans comes once the shape is known.
func (s *liveSampler) fitPlans() error {
	var plans []Plan
	for _, p := range s.plans {
		plans = append(plans, p.Plan)
	}
	if err := s.converter.checkRegions(plans); err != nil {
		return err
	}
	s.followers, plans = newFollowers(plans, s.converter.shape, func(Plan) int { return 0 })
	for i, plan := range plans {
		s.plans[i].Plan = plan
	}
	s.use = s.followers.before(s.use, Threads{Take: s.take})
	return nil
}

// skip notes a stretch with no footage, which no stack may span.
func (s *liveSampler) skip(gap [2]float64) {
	for i := range s.plans {
		p := &s.plans[i]
		if p.gap != ([2]float64{}) {
			p.gap[1] = gap[1]
		} else {
			p.gap = gap
		}
		p.recent, p.snippet, p.due = nil, liveSnippet{}, gap[1]+1/p.Rate
	}
}

// add takes the frame that the converter holds, and puts the samples that it completes in the outbox.
func (s *liveSampler) add(now float64) error {
	if now <= s.previous {
		return nil
	}
	s.hold()
	for i := range s.plans {
		if p := &s.plans[i]; s.isDue(p, now) {
			sample := Sample{Plan: i, Index: p.count, Time: now, Gap: p.gap, Stack: slices.Clip(p.recent), Snippet: slices.Clip(p.snippet.frames)}
			s.converter.colour(&sample, p.Plan)
			s.outbox.add(sample)
			p.count, p.gap = p.count+1, [2]float64{}
		}
	}
	s.previous = now
	return s.converter.err
}

// isDue adds the frame to the plan's stack if it belongs there, and reports whether it completes a sample.
func (s *liveSampler) isDue(p *livePlan, now float64) bool {
	// A frame stands for the times that it is the nearest to.
	half := min(now-s.previous, 1/cmp.Or(p.Rate, 5)) / 2
	p.snippet.offer(s.converter, p.Plan, now, now-s.previous)
	n := len(p.recent)
	stacked := p.Pairs > 0 && (n == 0 || p.recent[n-1].Time+p.Interval <= now+half)
	if stacked {
		if n > 0 && now-p.recent[n-1].Time > 3 {
			p.recent = nil // a stall, across which flow would mean nothing
		}
		p.recent = append(p.recent, s.converter.frame(p.Plan, now))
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
// All are fitted into the shape of the first.
func Pictures(next func(context.Context) (picture *RGB, seconds float64, err error)) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		s := newLiveSampler(plans, threads, use)
		defer s.close()
		for origin := math.NaN(); ; {
			picture, now, err := next(ctx)
			if err != nil {
				return err
			}
			if math.IsNaN(origin) {
				origin = now
			}
			if err := cmp.Or(s.takeShape(image.Pt(picture.Width, picture.Height), 1, orientation{}), s.converter.load(picture)); err != nil {
				return err
			}
			if err := s.addAndSend(now - origin); err != nil {
				return err
			}
		}
	}
}

func (s *liveSampler) addAndSend(now float64) error {
	if err := s.add(now); err != nil {
		return err
	}
	return s.send()
}

// wait holds a recording to its speed, and reports whether to use the frame at that time. It waits without a thread.
func (s *liveSampler) wait(ctx context.Context, clock *pacer, time float64) (use bool, err error) {
	if clock.isEarly(time) {
		err = s.send()
	} else {
		err = s.sendIfDue()
	}
	use = clock.due(ctx, time)
	s.hold()
	return use, cmp.Or(err, ctx.Err())
}

// Playback returns a feed that plays a file in real time, or as fast as it decodes if that is slower. It does not wait out gaps.
func Playback(source Source, most int) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		v, err := open(source, Threads{Most: most, Take: threads.Take})
		if err != nil {
			return err
		}
		defer v.Close()
		s := newLiveSampler(video.Within(source.Region, plans), threads, use)
		defer s.close()
		s.converter.shape = v.shape
		if err := s.fitPlans(); err != nil {
			return v.named(err)
		}
		return v.play(ctx, s)
	}
}

func (v *Video) play(ctx context.Context, s *liveSampler) error {
	c := v.newCursor([]want{v.wantFrom(v.first())}, v.threadsOfEach(1))
	defer c.close()
	var clock pacer
	for at, parts := c.at(), 0; ; {
		s.hold()
		more, err := c.advance(v.first())
		if err == nil && (!more || at.now > v.last()+v.interval/2) {
			if err = v.checkEnd(at.now, v.leastTolerance()); err == nil {
				return s.send()
			}
		}
		if err != nil {
			return v.named(err)
		}
		if at.now < v.first()-v.interval/2 {
			continue
		}
		if gap := v.gapBefore(at.now, &parts); gap[1] > 0 {
			s.skip(gap)
			clock = pacer{}
		}
		if wanted, err := s.wait(ctx, &clock, at.now); err != nil {
			return err
		} else if !wanted {
			continue
		}
		if err := cmp.Or(c.retrieve(s.converter), s.add(at.now)); err != nil {
			return v.named(err)
		}
	}
}
