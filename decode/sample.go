package decode

import (
	"fmt"
	"math"

	"actionrec/video"
)

// pending is a sample that still waits for frames.
type pending struct {
	Sample
	part          span    // of the footage, which its stack stays within
	notBefore     float64 // the key frame that it was moved to
	centre        float64
	nextGrey      float64
	nextOfSnippet float64
	hasCentre     bool
	closed        bool // its stack takes no more frames
	compared      bool // with the samples before it
}

// start is the time of the first frame that a sample needs, before it has any.
func (p pending) start() float64 { return min(p.nextGrey, p.nextOfSnippet) }

// A sampler collects samples of one plan from the frames of a pass.
type sampler struct {
	*pass
	plan     Plan
	place    int // of the plan
	schedule schedule
	indexes  []int // of the samples to take, or nil for all
	begun    int   // samples that have joined waiting
	waiting  []pending
	lull     lull

	// The newest of each, which stand in for frames that the end of a file turns out to lack.
	spareStack  []*Frame
	spareColour *Sample
}

// upcoming returns the next sample to begin, if the schedule has one.
func (s *sampler) upcoming() (pending, bool) {
	switch {
	case s.indexes != nil && s.begun < len(s.indexes):
		return s.schedule.sample(s.indexes[s.begun]), true
	case s.indexes == nil && s.begun < s.schedule.count:
		return s.schedule.sample(s.begun), true
	}
	return pending{}, false
}

// needs returns the time of the next frame that it needs: -Inf for the very next, and +Inf for none.
func (s *sampler) needs() float64 {
	if len(s.waiting) > 0 {
		return math.Inf(-1)
	}
	if s.plan.EveryFrame {
		return s.first()
	}
	if next, ok := s.upcoming(); ok {
		return next.start()
	}
	return math.Inf(1)
}

func (s *sampler) wantsGrey(p *pending) bool {
	return s.plan.Pairs > 0 && len(p.Stack) <= s.schedule.pairs && !p.closed
}

func (s *sampler) wantsSnippet(p *pending) bool {
	return len(p.Snippet) < s.plan.Snippet.Length && !p.closed
}

// completed removes the first sample that waits, if it has all its frames.
func (s *sampler) completed() (sample Sample, ok bool) {
	if len(s.waiting) == 0 || !s.waiting[0].hasCentre || s.wantsGrey(&s.waiting[0]) || s.wantsSnippet(&s.waiting[0]) {
		return Sample{}, false
	}
	sample, s.waiting[0] = s.waiting[0].Sample, pending{}
	if s.waiting = s.waiting[1:]; !sample.Unchanged {
		s.spareStack = sample.Stack
	}
	sample.Plan, sample.End, sample.Interval = s.place, s.last()+s.interval, s.interval
	return sample, true
}

// mostSamplesOfAFrame is 11 hours of a timeline.
const mostSamplesOfAFrame = 200_000

// begin adds to waiting the samples that start by reach, or whose middle comes before until.
func (s *sampler) begin(reach, until float64) error {
	for next, ok := s.upcoming(); ok && (next.start() <= reach || next.centre < until); next, ok = s.upcoming() {
		if s.waiting, s.begun = append(s.waiting, next), s.begun+1; len(s.waiting) > mostSamplesOfAFrame {
			return fmt.Errorf("%w: the frame at %.1f s stays for more than %d samples", video.ErrTooLarge, s.now, mostSamplesOfAFrame)
		}
	}
	return nil
}

// see gives the pass's frame to the samples that it is the nearest frame for, or that it stays on screen for.
func (s *sampler) see() error {
	reach, until := s.now+min(s.now-s.previous, s.interval)/2, s.now
	if isPause(s.next-s.now, s.interval) && !math.IsInf(s.next, 1) {
		until = s.next - 1e-6
	}
	if err := s.begin(reach, until); err != nil {
		return err
	}
	if s.plan.EveryFrame {
		s.waiting = append(s.waiting, pending{Sample: Sample{Index: s.begun}, part: span{s.first(), s.last()}, centre: s.now, nextGrey: s.now, nextOfSnippet: s.now})
		s.begun++
	}
	for i := range s.waiting {
		if err := s.offer(&s.waiting[i], reach, until); err != nil {
			return err
		}
	}
	return s.converter.err
}

func (s *sampler) offer(p *pending, reach, until float64) error {
	if s.now < p.notBefore-1e-6 || p.Unchanged {
		return nil
	}
	paused := s.now+1e-6 < p.centre && p.centre < until && s.now > p.part.from-1
	takesGrey, takesColour := s.wantsGrey(p) && p.nextGrey <= reach, !p.hasCentre && p.centre <= reach
	// A part ends at a gap, or, if it is one frame after a gap, with the video.
	endsPart := !s.plan.EveryFrame && s.now > p.part.from-1 && (until > p.part.to+1 || (p.part.length() < 1e-6 && len(s.parts) > 1))
	extendsSnippet := s.wantsSnippet(p) && p.nextOfSnippet <= reach
	if paused || takesGrey || takesColour || extendsSnippet || endsPart {
		if err := s.load(); err != nil || s.skips(p, paused) {
			return err
		}
	}
	if paused {
		p.Stack, p.Snippet, p.hasCentre = nil, nil, false
	} else if extendsSnippet {
		p.Snippet, p.nextOfSnippet = append(p.Snippet, s.converter.snippetFrame(s.plan)), s.now+s.schedule.snippetStep
	}
	if takesGrey || (s.plan.Pairs > 0 && p.Stack == nil && (paused || endsPart)) {
		p.Stack, p.nextGrey = append(p.Stack, s.converter.frame(s.plan, s.now)), s.now+s.plan.Interval
		if len(p.Stack) == 1 {
			// A clip shorter than the interval still gives one pair.
			p.nextGrey = min(p.nextGrey, p.part.to)
		}
	}
	if p.closed = p.closed || paused || endsPart; p.closed && len(p.Stack) == 1 {
		p.Stack = append(p.Stack, &Frame{Gray: p.Stack[0].Gray, Time: p.Stack[0].Time + s.interval})
	}
	switch {
	case p.hasCentre:
	case takesColour || p.closed:
		s.keepColour()
		if p.takeColour(s.spareColour); paused {
			p.Time = p.centre
		}
	case takesGrey && s.now > s.last()-s.leastTolerance():
		s.keepColour()
	}
	return nil
}

func (s *sampler) keepColour() {
	s.spareColour = &Sample{Time: s.now}
	s.converter.colour(s.spareColour, s.plan)
}

func (p *pending) takeColour(from *Sample) {
	p.Colour, p.Overview, p.Picture, p.Time, p.hasCentre = from.Colour, from.Overview, from.Picture, from.Time, true
}

// finish completes the samples that wait when the frames run out, as they
// do when a file's last few packets hold no picture.
func (s *sampler) finish() error {
	if s.spareColour == nil {
		return fmt.Errorf("%w: no frame decodes from %.1f s to %.1f s", video.ErrDamaged, max(s.now, s.first()), s.last())
	}
	if err := s.begin(math.Inf(1), 0); err != nil {
		return err
	}
	stack := s.spareStack
	for i := range s.waiting {
		p := &s.waiting[i]
		if p.Unchanged {
			continue
		}
		if !p.hasCentre {
			p.takeColour(s.spareColour)
		}
		if len(p.Stack) >= 2 {
			stack = p.Stack
		}
		if p.Stack, p.closed = stack, true; s.plan.Pairs > 0 && stack == nil {
			return errStill
		}
	}
	return nil
}
