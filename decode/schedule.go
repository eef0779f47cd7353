package decode

import (
	"math"
	"sort"
)

// A schedule places the samples of a plan that is not for every frame.
type schedule struct {
	count       int
	first, last float64 // times of the first and last frames to use
	step        float64
	interval    float64
	pauses      [][2]float64
	pairs       int     // of a stack, which at a low frame rate has fewer, so as to cover the same time
	stack       float64 // time from a stack's first frame to its last
}

func (v *Video) schedule(plan Plan) schedule {
	s := schedule{count: plan.Samples, first: v.source.Start, last: v.last(), interval: v.interval}
	pair := max(math.Round(plan.Interval/v.interval), 1) * v.interval
	s.pairs = min(max(int(math.Round(float64(plan.Pairs)*plan.Interval/pair)), 1), plan.Pairs)
	s.stack, s.pauses = float64(s.pairs)*pair, v.timeline.pauses
	duration := s.last - s.first + v.interval
	if plan.Multiple > 0 {
		s.count = plan.Multiple * max(int(math.Round(duration*plan.Rate/float64(plan.Multiple))), 1)
	}
	if s.step = duration / float64(max(s.count, 1)); plan.Rate > 0 && plan.Multiple == 0 {
		s.count, s.step = max(int(duration*plan.Rate+1e-6), 1), min(1/plan.Rate, duration)
	}
	return s
}

func (s schedule) sample(i int) pending {
	// The nudge keeps a time that falls between two frames from depending on rounding.
	centre := min(s.first+(float64(i)+0.5)*s.step-0.47*s.interval, s.last)
	at := sort.Search(len(s.pauses), func(p int) bool { return s.pauses[p][1] > centre })
	if at < len(s.pauses) && s.pauses[at][0] < centre && s.pauses[at][0] >= s.first {
		held := s.pauses[at][0]
		return pending{Sample: Sample{Index: i}, centre: held, nextGrey: held, paused: centre}
	}
	return pending{Sample: Sample{Index: i}, centre: centre, nextGrey: max(min(centre-s.stack/2, s.last-s.stack), s.first)}
}
