package decode

import (
	"math"
	"sort"
)

// A schedule places the samples of a plan that is not for every frame.
type schedule struct {
	count       int
	parts       []scheduledPart
	interval    float64
	pairs       int     // of a stack, which at a low frame rate has fewer, so as to cover the same time
	stack       float64 // time from a stack's first frame to its last
	snippet     float64 // the same for a snippet
	snippetStep float64
	step        float64 // the usual time between samples
	moved       map[int]keyAt
}

// A scheduledPart is a part of the footage, with the samples from first on.
type scheduledPart struct {
	span
	first        int
	offset, step float64 // sample i is in the middle of the step that starts offset + i*step into the part
}

type keyAt struct {
	key  int
	time float64
}

func (v *Video) schedule(plan Plan) schedule {
	s := schedule{count: plan.Samples, interval: v.interval}
	pair := max(math.Round(plan.Interval/v.interval), 1) * v.interval
	s.pairs = min(max(int(math.Round(float64(plan.Pairs)*plan.Interval/pair)), 1), plan.Pairs)
	s.stack = float64(s.pairs) * pair
	s.snippetStep = snippetStep(plan, v.interval)
	s.snippet = float64(max(plan.Snippet.Length-1, 0)) * s.snippetStep
	duration := v.lengthOf(v.parts)
	if plan.Multiple > 0 {
		s.count = plan.Multiple * max(int(math.Round(duration*plan.Rate/float64(plan.Multiple))), 1)
	}
	s.step = duration / float64(max(s.count, 1))
	byRate, before := plan.Rate > 0 && plan.Multiple == 0, 0.0
	if byRate {
		s.count, s.step = 0, 1/plan.Rate
	}
	for _, part := range v.parts {
		length := part.length() + v.interval
		if byRate {
			s.parts = append(s.parts, scheduledPart{part, s.count, 0, min(s.step, length)})
			s.count += max(int(length*plan.Rate+1e-6), 1)
		} else {
			first := int(math.Round(before / s.step))
			s.parts = append(s.parts, scheduledPart{part, first, float64(first)*s.step - before, s.step})
			before += length
		}
	}
	return s
}

func (s schedule) sample(i int) pending {
	part := s.parts[sort.Search(len(s.parts), func(p int) bool { return s.parts[p].first > i })-1]
	p := pending{Sample: Sample{Index: i}, part: part.span}
	// The nudge keeps a time that falls between two frames from depending on rounding.
	p.centre = max(min(part.from+part.offset+(float64(i-part.first)+0.5)*part.step-0.47*s.interval, part.to), part.from)
	p.nextGrey = max(min(p.centre-s.stack/2, part.to-s.stack), part.from)
	p.nextOfSnippet = max(min(p.centre-s.snippet/2, part.to-s.snippet), part.from)
	if key, ok := s.moved[i]; ok {
		p.notBefore, p.nextGrey, p.nextOfSnippet, p.centre = key.time, key.time, key.time, key.time+keyLead-0.03*s.interval
	}
	return p
}

// keyLead is how many seconds after its key frame a moved sample lies: the middle of the usual stack.
// It does not follow the plan's own, so that a stream gets the same frames whatever others are decoded with it.
const keyLead = 0.1

// moveToKeyFrames starts each stack at the nearest key frame, if that lies within the sample's share of the video.
func (v *Video) moveToKeyFrames(s *schedule) error {
	if v.folder != nil || v.directFile != "" || v.track.heals || v.lengthOf(v.footage(span{0, v.span}))/float64(len(v.keys)) >= s.step {
		return nil
	}
	r, moved := v.newReader(), map[int]keyAt{}
	defer r.close()
	for i := range s.count {
		p := s.sample(i)
		wanted := max(p.centre-keyLead, p.part.from)
		key := v.keyBefore(wanted)
		fits := func(time float64) bool {
			return math.Abs(time-wanted) < s.step/2 && time > p.part.from-1e-6 && time+max(s.stack, 2*keyLead) < p.part.to+1e-6
		}
		if after := min(key+1, len(v.keys)-1); !fits(v.keyTime(key)) || (fits(v.keyTime(after)) && v.keyTime(after)-wanted < wanted-v.keyTime(key)) {
			key = after
		}
		time := v.keyTime(key)
		if !v.exactKeys && fits(time) {
			if packet := r.goTo(key); packet != nil {
				time = packet.time + v.lag
			}
		}
		if fits(time) {
			moved[i] = keyAt{key, time}
		}
	}
	s.moved = moved
	return r.err
}

// want returns the frames that a sample needs, as far as can be told without decoding.
func (v *Video) want(s schedule, i int) want {
	p := s.sample(i)
	w := v.wantFrom(p.start())
	w.to, w.frames = max(p.nextGrey+s.stack, p.nextOfSnippet+s.snippet, p.centre)+v.interval/2, max(s.pairs, int(math.Round(s.snippet/v.interval)))+1
	if key, ok := s.moved[i]; ok {
		w.key, w.onKey = key.key, true
	}
	return w
}
