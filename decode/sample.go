package decode

import (
	"context"
	"fmt"
	"image"
	"math"

	"gocv.io/x/gocv"
)

// A Plan says which frames to keep.
type Plan struct {
	Samples int    // spread evenly, each in the middle of its share of the video
	Colour  []Size // each sample's frame comes in all of these sizes
	Mirror  bool

	Pairs    int     // consecutive pairs of grey frames round each sample, or 0 for none
	Interval float64 // the frames of a pair are as near as can be to this many seconds apart
	Grey     Size
}

// A Sample is one moment of a video. Samples may share frames, so none may be changed.
type Sample struct {
	Index  int
	Time   float64 // of the colour frame, in seconds from the first frame
	Colour []*RGB
	// Stack has one frame more than the plan has pairs. Where the video is too
	// short for that it has fewer, but at least two.
	Stack []*Frame
}

// A Frame is one grey frame of a stack.
type Frame struct {
	*image.Gray
	Time float64
}

// pending is a sample that still waits for frames.
type pending struct {
	Sample
	centre    float64
	nextGrey  float64
	hasCentre bool
}

type sampler struct {
	*Video
	plan      Plan
	converter converter
	waiting   []pending

	// What has been made of the current frame.
	loaded     int
	loadedTime float64
	grey       *Frame
	colour     []*RGB
}

// Sample decodes the video once, and passes the plan's samples to use in order.
// It holds only the frames of unfinished samples. Errors of the file start with its path.
func (v *Video) Sample(ctx context.Context, plan Plan, use func(Sample) error) error {
	if !math.IsNaN(v.origin) {
		if err := v.rewind(); err != nil {
			return v.named(err)
		}
	}
	s := sampler{Video: v, plan: plan, converter: converter{upright: v.upright, source: gocv.NewMat()}, waiting: v.schedule(plan)}
	s.converter.upright.flipX = v.upright.flipX != plan.Mirror
	defer s.converter.close()

	if v.timeline.partial {
		for _, p := range s.waiting {
			v.keyFrameBefore(p.centre) // shows the demuxer the size there
		}
		if err := v.demuxer.sizes.err; err != nil {
			return v.named(err)
		}
	}

	var last Sample
	for len(s.waiting) > 0 {
		if err := ctx.Err(); err != nil {
			return err
		}
		more, err := s.step()
		if err == nil && !more {
			err = s.finish(last)
		}
		if err != nil {
			return v.named(err)
		}
		for len(s.waiting) > 0 && (!more || s.complete(&s.waiting[0])) {
			last, s.waiting[0] = s.waiting[0].Sample, pending{}
			s.waiting = s.waiting[1:]
			if err := use(last); err != nil {
				return err
			}
		}
	}
	return nil
}

func (v *Video) schedule(plan Plan) []pending {
	stack := float64(plan.Pairs) * max(math.Round(plan.Interval/v.interval), 1) * v.interval
	all := make([]pending, plan.Samples)
	for i := range all {
		// The nudge keeps a time that falls between two frames from depending on rounding.
		centre := (float64(i)+0.5)/float64(plan.Samples)*v.Duration() - 0.47*v.interval
		all[i] = pending{Sample: Sample{Index: i}, centre: min(centre, v.span), nextGrey: max(min(centre-stack/2, v.span-stack), 0)}
	}
	return all
}

func (s *sampler) wantsGrey(p *pending) bool { return s.plan.Pairs > 0 && len(p.Stack) <= s.plan.Pairs }
func (s *sampler) complete(p *pending) bool  { return p.hasCentre && !s.wantsGrey(p) }

// step decodes one frame and gives it to the samples that it is the nearest frame for.
func (s *sampler) step() (more bool, err error) {
	if next := &s.waiting[0]; len(next.Stack) == 0 {
		more, err = s.advance(next.nextGrey)
	} else {
		more = s.grab()
	}
	if !more {
		return false, err
	}
	reach := s.now + min(s.now-s.previous, s.interval)/2
	for i := range s.waiting {
		p := &s.waiting[i]
		if len(p.Stack) == 0 && min(p.nextGrey, p.centre) > reach {
			break
		}
		takesGrey, takesColour := s.wantsGrey(p) && p.nextGrey <= reach, !p.hasCentre && p.centre <= reach
		if (takesGrey || takesColour) && !s.load() {
			return false, fmt.Errorf("%w: the frame at %.1f s cannot be converted", ErrDamaged, s.now)
		}
		if takesGrey {
			if s.grey == nil {
				s.grey = &Frame{s.converter.grey(s.plan.Grey.For(s.aspect)), s.now}
			}
			p.Stack, p.nextGrey = append(p.Stack, s.grey), s.now+s.plan.Interval
			if len(p.Stack) == 1 {
				// A clip shorter than the interval still gives one pair.
				p.nextGrey = min(p.nextGrey, s.span)
			}
		}
		if takesColour {
			s.giveColour(p)
		}
	}
	return true, s.converter.err
}

func (s *sampler) load() bool {
	if s.loaded == s.serial {
		return true
	}
	s.loaded, s.loadedTime, s.grey, s.colour = s.serial, s.now, nil, nil
	return s.converter.load(s.capture)
}

// giveColour gives p the frame that was loaded last.
func (s *sampler) giveColour(p *pending) {
	if s.colour == nil {
		for _, size := range s.plan.Colour {
			s.colour = append(s.colour, s.converter.colour(size.For(s.aspect)))
		}
	}
	p.Colour, p.Time, p.hasCentre = s.colour, s.loadedTime, true
}

// finish completes the samples that wait when the frames run out, as they
// do when a file's last few packets hold no picture.
func (s *sampler) finish(last Sample) error {
	if s.loaded == 0 || s.span-s.now > max(0.3, 0.05*s.span, 3*s.interval) {
		return fmt.Errorf("%w: decoding stops at %.1f s of %.1f s", ErrDamaged, max(s.now, 0), s.Duration())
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
