package timeline

import (
	"fmt"
	"math"
	"slices"

	"actionrec/learn"

	"gonum.org/v1/gonum/floats"
)

// A Segment is a stretch of a video with one label, in seconds.
type Segment struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Label string  `json:"label"`
	// Probability is the label's mean over the stretch, where [learn.Unknown] has a share too.
	Probability float64 `json:"probability"`
	// By is that of a [learn.Result], for most of the stretch.
	By string `json:"by,omitempty"`
	// Boxes say where the action is, for a model that follows it. The first is from the start.
	Boxes []TimedBox `json:"boxes,omitempty"`
}

// Caption returns the label with its probability.
func (s Segment) Caption() string { return fmt.Sprintf("%s %.0f%%", s.Label, 100*s.Probability) }

// withUnknown returns the probability of each class and then of [learn.Unknown], to which a class of that name gives its own.
func withUnknown(v learn.Verdict, classes []string, still, noReject bool) []float64 {
	// A window is less like a training clip than a whole video is, so it gets some slack.
	const slack, steepness = 0.8, 2
	familiar := 1 / (1 + math.Exp(-steepness*(v.Familiarity+slack)))
	if noReject {
		familiar = 1
	} else if still {
		familiar = 0
	}
	all := append(floats.ScaleTo(make([]float64, len(classes), len(classes)+1), familiar, v.Probabilities), 1-familiar)
	if idle := slices.Index(classes, learn.Unknown); idle >= 0 {
		all[idle], all[len(classes)] = 0, all[len(classes)]+all[idle]
	}
	return all
}

// A labelling finds, as a video goes by, the labels that are right for the longest expected time, less a cost for
// each change. It is Viterbi's algorithm, in memory that grows with the segments and not with the time.
type labelling struct {
	labels []string // the classes, and then Unknown
	cost   float64  // of a change, in seconds
	paths  []path   // the best that ends in each label
}

type path struct {
	gain float64 // in all
	last run
}

type run struct {
	label            int
	start, end, gain float64
	before           *run
}

func newLabelling(classes []string, cost, start float64) *labelling {
	l := &labelling{labels: append(slices.Clone(classes), learn.Unknown), cost: cost}
	for label := range l.labels {
		l.paths = append(l.paths, path{last: run{label: label, start: start, end: start}})
	}
	return l
}

func (l *labelling) best() path {
	best := l.paths[len(l.paths)-1]
	for _, p := range l.paths {
		if p.gain > best.gain {
			best = p
		}
	}
	return best
}

// extend goes on to a later time, with each label's probability until then.
func (l *labelling) extend(end float64, probabilities []float64) {
	best := l.best()
	start, before := best.last.end, best.last
	if end <= start {
		return
	}
	for label, probability := range probabilities {
		p := &l.paths[label]
		if p.gain < best.gain-l.cost {
			*p = path{best.gain - l.cost, run{label: label, start: start, before: &before}}
		}
		p.gain, p.last.gain, p.last.end = p.gain+probability*(end-start), p.last.gain+probability*(end-start), end
	}
}

// segments are rounded to the millisecond.
func (l *labelling) segments() (all []Segment) {
	last := l.best().last
	for r := &last; r != nil && r.end > r.start; r = r.before {
		all = append(all, Segment{Start: round(r.start), End: round(r.end), Label: l.labels[r.label], Probability: min(r.gain/(r.end-r.start), 1)})
	}
	slices.Reverse(all)
	return all
}
