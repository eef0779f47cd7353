package decode

import (
	"context"
	"fmt"
	"math"
	"slices"

	"actionrec/video"
)

// Sample decodes the video, and passes the plans' samples to use, as a [video.Decoder] does. It holds only the frames
// of unfinished samples, and of those that wait for a whole clip's box. Errors of the file start with its path.
func (v *Video) Sample(ctx context.Context, plans []Plan, use func(Sample) error) error {
	plans = video.Within(v.source.Region, plans)
	if err := v.checkRegions(plans); err != nil {
		return v.named(err)
	}
	followers, plans := newFollowers(plans, v.shape, func(plan Plan) int {
		if plan.Samples == 0 && plan.Multiple == 0 {
			return 0
		}
		return v.schedule(plan).count
	})
	defer followers.close()
	err := v.read(ctx, plans, followers.before(use, v.threads))
	for i := 0; err == nil && i < len(followers); i++ {
		err = followers[i].finish(use, v.threads, func(plan Plan, use func(Sample) error) error { return v.read(ctx, []Plan{plan}, use) })
	}
	return err
}

func (v *Video) read(ctx context.Context, plans []Plan, use func(Sample) error) error {
	v.lostFrames.Store(0)
	schedules, err := v.schedules(plans)
	if err != nil {
		return v.named(err)
	}
	parts := make([]int, len(plans)) // that each plan has reached
	marked := func(s Sample) error {
		s.Gap = v.gapBefore(s.Time, &parts[s.Plan])
		return use(s)
	}
	shares, order := v.share(plans, schedules)
	if len(shares) == 1 {
		return v.sample(ctx, plans, schedules, shares[0], marked)
	}
	return v.sampleApart(ctx, plans, schedules, shares, order, marked)
}

func (v *Video) schedules(plans []Plan) (schedules []schedule, err error) {
	thread := thread{take: v.threads.Take}
	defer thread.release()
	for _, plan := range plans {
		s := v.schedule(plan)
		if plan.NearKeyFrames && (plan.Samples > 0 || plan.Multiple > 0) {
			if thread.hold(); err == nil {
				err = v.moveToKeyFrames(&s)
			}
		}
		schedules = append(schedules, s)
	}
	return schedules, err
}

// gapBefore returns the gap before a time's part of the footage, unless that part is among those reached.
func (v *Video) gapBefore(time float64, reached *int) (gap [2]float64) {
	for ; *reached < len(v.parts) && (*reached == 0 || time > v.parts[*reached].from-1); *reached++ {
		if *reached > 0 {
			gap = [2]float64{v.parts[*reached-1].to + v.interval, v.parts[*reached].from}
		} else if v.first() > v.source.Start+1e-6 {
			gap = [2]float64{v.source.Start, v.first()}
		}
	}
	return gap
}

// A pass moves one cursor through a video for several samplers.
type pass struct {
	*Video
	*position
	cursor    cursor
	converter *converter
	loaded    bool // the converter holds the cursor's frame
	// strict means that every frame is wanted, and nothing else, so that none may be lost.
	strict bool
}

// sample takes one share of the samples.
func (v *Video) sample(ctx context.Context, plans []Plan, schedules []schedule, share share, use func(Sample) error) error {
	p := &pass{Video: v, cursor: v.newCursor(share.wants, share.threads), converter: newConverter(v.shape)}
	defer p.cursor.close()
	defer p.converter.close()
	p.position, p.strict = p.cursor.at(), !slices.ContainsFunc(plans, func(plan Plan) bool { return !plan.EveryFrame })
	var samplers []*sampler
	for i, plan := range plans {
		if share.indexes == nil {
			samplers = append(samplers, &sampler{pass: p, plan: plan, place: i, schedule: schedules[i]})
		} else if len(share.indexes[i]) > 0 {
			samplers = append(samplers, &sampler{pass: p, plan: plan, place: i, schedule: schedules[i], indexes: share.indexes[i]})
		}
	}
	out := outbox{thread: thread{take: v.threads.Take}, use: use}
	defer out.release()
	for more := true; more && len(samplers) > 0; {
		err := ctx.Err()
		if err != nil {
			return err
		}
		out.hold()
		if more, err = p.step(samplers); err != nil {
			return v.named(err)
		}
		for _, s := range samplers {
			for sample, ok := s.completed(); ok; sample, ok = s.completed() {
				out.add(sample)
			}
		}
		if err := out.sendIfDue(); err != nil {
			return err
		}
		samplers = slices.DeleteFunc(samplers, func(s *sampler) bool { return math.IsInf(s.needs(), 1) })
	}
	return out.send()
}

// step decodes one frame for the samplers.
func (p *pass) step(samplers []*sampler) (more bool, err error) {
	target := math.Inf(1)
	for _, s := range samplers {
		target = min(target, s.needs())
	}
	if more, err = p.cursor.advance(target); err != nil {
		return false, err
	}
	more, p.loaded = more && (p.source.End <= 0 || p.now <= p.source.End-1e-6), false
	if err := p.checkDamage(more); err != nil || (more && p.now < p.source.Start-1e-6) {
		return more, err
	}
	for _, s := range samplers {
		if more {
			err = s.see()
		} else {
			err = s.finish()
		}
		if err != nil {
			return false, err
		}
	}
	return more, nil
}

func (p *pass) load() error {
	if p.loaded {
		return nil
	}
	p.loaded = true
	return p.cursor.retrieve(p.converter)
}

// leastTolerance is how many seconds may be missing from the end of a video whose every frame is wanted.
func (v *Video) leastTolerance() float64 { return max(0.3, 3*v.interval) }

func (p *pass) checkDamage(more bool) error {
	within, atEnd := 0.0, p.leastTolerance()
	if !p.strict {
		atEnd = max(atEnd, 0.05*p.lengthOf(p.parts))
		within = atEnd
	}
	if lost := float64(p.lostFrames.Load()) * p.interval; lost > within {
		return fmt.Errorf("%w: only part of it decodes, and %.1f s are lost before %.1f s", video.ErrDamaged, lost, p.now)
	}
	if more {
		return nil
	}
	return p.checkEnd(p.now, atEnd)
}

// checkEnd reports frames that ran out well before the end.
func (v *Video) checkEnd(reached, tolerance float64) error {
	if v.lengthOf(v.footage(span{reached + v.interval, v.last()})) > tolerance {
		return fmt.Errorf("%w: only part of it decodes, up to %.1f s of %.1f s", video.ErrDamaged, max(reached, 0), v.Duration())
	}
	return nil
}
