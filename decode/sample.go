package decode

import (
	"context"
	"fmt"
	"math"
	"slices"

	"actionrec/video"

	"gocv.io/x/gocv"
)

// pending is a sample that still waits for frames.
type pending struct {
	Sample
	centre    float64
	nextGrey  float64
	hasCentre bool
	paused    float64 // the sample's time, if one frame stays on screen then
}

// A pass reads a video once for all its samplers.
type pass struct {
	*Video
	converter  converter
	loaded     int // the frame that the converter holds
	loadedTime float64
}

// A sampler collects the samples of one plan.
type sampler struct {
	*pass
	plan     Plan
	place    int // of the plan
	schedule schedule
	begun    int // samples that have joined waiting
	waiting  []pending
	last     Sample
}

// Sample decodes the video, and passes the plans' samples to use, as a [video.Decoder] does. It holds only the
// frames of unfinished samples, and may be called once. Errors of the file start with its path.
func (v *Video) Sample(ctx context.Context, plans []Plan, use func(Sample) error) error {
	if err := v.checkSizes(); err != nil {
		return v.named(err)
	}
	if len(plans) == 1 && v.decoders(plans[0]) > 1 {
		return v.sampleApart(ctx, plans[0], v.decoders(plans[0]), use)
	}
	return v.sample(ctx, plans, 0, math.MaxInt, use)
}

// sample takes each plan's samples from first up to end.
func (v *Video) sample(ctx context.Context, plans []Plan, first, end int, use func(Sample) error) error {
	p := &pass{Video: v, converter: converter{upright: v.upright, source: gocv.NewMat()}}
	defer p.converter.close()
	defer v.thread.release()
	var samplers []*sampler
	for i, plan := range plans {
		s := &sampler{pass: p, plan: plan, place: i, begun: first, schedule: v.schedule(plan)}
		s.schedule.count = min(s.schedule.count, end)
		samplers = append(samplers, s)
	}
	for more := true; more && len(samplers) > 0; samplers = slices.DeleteFunc(samplers, (*sampler).done) {
		err := ctx.Err()
		if err != nil {
			return err
		}
		v.thread.hold()
		if more, err = p.step(samplers); err != nil {
			return v.named(err)
		}
		for _, s := range samplers {
			for len(s.waiting) > 0 && (!more || s.complete(&s.waiting[0])) {
				s.last, s.waiting[0] = s.waiting[0].Sample, pending{}
				s.waiting, s.last.Plan, s.last.End, s.last.Interval = s.waiting[1:], s.place, s.schedule.last+v.interval, v.interval
				v.thread.release()
				if err := use(s.last); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s *sampler) done() bool {
	return !s.plan.EveryFrame && s.begun >= s.schedule.count && len(s.waiting) == 0
}

func (s *sampler) wantsGrey(p *pending) bool {
	return s.plan.Pairs > 0 && len(p.Stack) <= s.schedule.pairs && (p.paused == 0 || p.Stack == nil)
}
func (s *sampler) complete(p *pending) bool { return p.hasCentre && !s.wantsGrey(p) }

// mostSamplesOfAFrame is a pause of 11 hours, in a timeline.
const mostSamplesOfAFrame = 200_000

// begin adds to waiting the samples that need a frame up to the given time.
func (s *sampler) begin(reach float64) error {
	for ; s.begun < s.schedule.count; s.begun++ {
		next := s.schedule.sample(s.begun)
		if min(next.nextGrey, next.centre) > reach {
			break
		}
		if s.waiting = append(s.waiting, next); len(s.waiting) > mostSamplesOfAFrame {
			return fmt.Errorf("%w: the frame at %.1f s stays for more than %d samples", video.ErrTooLarge, s.now, mostSamplesOfAFrame)
		}
	}
	return nil
}

// step decodes one frame for the samplers.
func (p *pass) step(samplers []*sampler) (more bool, err error) {
	target := math.Inf(1)
	for _, s := range samplers {
		switch {
		case len(s.waiting) > 0:
			target = math.Inf(-1)
		case s.plan.EveryFrame:
			target = min(target, s.source.Start)
		default:
			target = min(target, s.schedule.sample(s.begun).nextGrey)
		}
	}
	more, err = p.advance(target)
	more = more && (p.source.End <= 0 || p.now <= p.source.End-1e-6)
	for _, s := range samplers {
		switch {
		case err != nil:
		case more:
			err = s.see()
		default:
			err = s.finish(s.last)
		}
	}
	return more, err
}

// see gives the new frame to the samples that it is the nearest frame for.
func (s *sampler) see() error {
	tolerance := s.tolerance()
	if s.plan.EveryFrame {
		tolerance = 0
	}
	if err := s.checkLost(tolerance); err != nil {
		return err
	}
	if s.now < s.source.Start-1e-6 {
		return nil
	}
	reach := s.now + min(s.now-s.previous, s.interval)/2
	if err := s.begin(reach); err != nil {
		return err
	}
	if s.plan.EveryFrame {
		s.waiting = append(s.waiting, pending{Sample: Sample{Index: s.begun}})
		s.begun++
	}
	for i := range s.waiting {
		if err := s.offer(&s.waiting[i], reach); err != nil {
			return err
		}
	}
	return s.converter.err
}

func (s *sampler) offer(p *pending, reach float64) error {
	takesGrey, takesColour := s.wantsGrey(p) && p.nextGrey <= reach, !p.hasCentre && p.centre <= reach
	if (takesGrey || takesColour) && s.loaded != s.serial {
		s.loaded, s.loadedTime = s.serial, s.now
		s.converter.reset()
		if err := s.retrieve(&s.converter.source); err != nil {
			return err
		}
	}
	if takesGrey {
		grey := s.converter.frame(s.plan, s.shape, s.now)
		p.Stack, p.nextGrey = append(p.Stack, grey), s.now+s.plan.Interval
		if p.paused > 0 {
			p.Stack = append(p.Stack, &Frame{Gray: grey.Gray, Time: s.now + s.interval})
		} else if len(p.Stack) == 1 {
			// A clip shorter than the interval still gives one pair.
			p.nextGrey = min(p.nextGrey, s.schedule.last)
		}
	}
	if takesColour {
		s.giveColour(p)
	}
	return nil
}

// giveColour gives p the frame that was loaded last.
func (s *sampler) giveColour(p *pending) {
	p.Colour, p.Time, p.hasCentre = s.converter.colours(s.plan, s.shape), max(s.loadedTime, p.paused), true
}

// tolerance is how many seconds may fail to decode before a video counts as damaged.
func (v *Video) tolerance() float64 {
	return max(v.leastTolerance(), 0.05*(v.last()-v.source.Start))
}

// leastTolerance is for the end of a video whose every frame is wanted.
func (v *Video) leastTolerance() float64 { return max(0.3, 3*v.interval) }

// finish completes the samples that wait when the frames run out, as they
// do when a file's last few packets hold no picture.
func (s *sampler) finish(last Sample) error {
	tolerance := s.tolerance()
	if s.plan.EveryFrame {
		tolerance = s.leastTolerance()
	}
	if err := s.checkEnd(s.schedule.last, tolerance); err != nil {
		return err
	}
	if s.loaded == 0 {
		return fmt.Errorf("%w: no frame decodes from %.1f s to %.1f s", video.ErrDamaged, s.schedule.first, s.schedule.last)
	}
	if err := s.begin(math.Inf(1)); err != nil {
		return err
	}
	stack := last.Stack
	for i := range s.waiting {
		p := &s.waiting[i]
		if !p.hasCentre {
			s.giveColour(p)
		}
		if len(p.Stack) >= 2 {
			stack = p.Stack
		}
		if p.Stack = stack; s.plan.Pairs > 0 && stack == nil {
			return errStill
		}
	}
	return s.converter.err
}
