package sequence

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/classify"
)

// Options govern a [Labeller].
type Options struct {
	Live         bool // look only one moment ahead
	NoBackground bool // give every moment a class
}

// A Labeller takes a recording's moments in order, in memory that does not grow with the time.
type Labeller struct {
	model      *Model
	options    Options
	perceptron perceptron
	spans      []span

	points  [][]float32 // the latest since a gap
	starts  []float64   // of those that have no opinion yet
	reached float64     // the time of the last moment, or where the footage started
	search  search
	shown   int
	done    []Event // before the last gap
}

// An Opinion is what is thought of one moment before the rest of the recording is known.
type Opinion struct {
	Probabilities []float64 // by label, from the moment's window alone
	// Label also heeds the events so far, and stays until another is clearly likelier.
	Label int
}

// Start returns a labeller for footage that starts at a time.
func (m *Model) Start(start float64, options Options) *Labeller {
	l := &Labeller{model: m, options: options, perceptron: m.Files, spans: spans, reached: start, search: search{grammar: &m.Grammar}}
	if l.shown = l.background(); options.Live {
		l.perceptron, l.spans = m.Live, spans[:liveSpans]
	}
	return l
}

func (l *Labeller) background() int { return len(l.model.Grammar.Durations) - 1 }

// Add returns the opinions that are now due. Each moment gets one, in order.
func (l *Labeller) Add(m Moment) (due []Opinion, _ error) {
	if m.Gap[1] > 0 {
		due = l.endPart(m.Gap[0])
		l.done, l.reached = append(l.done, Event{l.background(), m.Gap[0], m.Gap[1], 1}), m.Gap[1]
	}
	if (m.Features != nil || l.points == nil) && !l.model.takes(m) {
		return nil, ErrMisfit
	}
	start := (l.reached + m.Time) / 2
	if l.points == nil {
		start = l.reached
	}
	ahead := l.spans[len(l.spans)-1].last
	l.points = l.points[max(len(l.points)+l.spans[0].first-ahead, 0):]
	l.points, l.starts, l.reached = append(l.points, l.model.Describer.point(m, l.points)), append(l.starts, start), m.Time
	if len(l.starts) > ahead {
		due = append(due, l.judge())
	}
	return due, nil
}

const (
	// trust is how much a moment's scores count against the grammar. Neighbouring windows overlap, so it is below 1.
	trust = 0.7
	// clearLead is in nats, and ruledOut is more than any grammar makes up for.
	clearLead, ruledOut = 2, 1000
)

// judge takes the first moment that waits.
func (l *Labeller) judge() Opinion {
	scores := l.perceptron.scores(l.model.Describer.window(l.points, len(l.points)-len(l.starts), l.spans))
	if l.options.NoBackground {
		scores[l.background()] -= ruledOut
	}
	probabilities := classify.Softmax(scores, 1)
	floats.Scale(trust, scores)
	l.search.extend(l.starts[0], scores, probabilities)
	standings := l.search.standings()
	if l.starts = l.starts[1:]; slices.Max(standings) > standings[l.shown]+clearLead {
		l.shown = floats.MaxIdx(standings)
	}
	return Opinion{probabilities, l.shown}
}

func (l *Labeller) endPart(end float64) (due []Opinion) {
	for len(l.starts) > 0 {
		due = append(due, l.judge())
	}
	l.done, l.points, l.search.open = append(l.done, l.search.events(end)...), nil, nil
	return due
}

// Finish returns the last opinions, and the likeliest events, with the background between them.
func (l *Labeller) Finish(end float64) ([]Opinion, []Event) {
	due := l.endPart(end)
	return due, l.done
}
