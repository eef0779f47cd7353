package sequence

import (
	"errors"
	"slices"

	"actionrec/internal/vec"
)

// A Model labels footage. Its fields are stored, and are not for other packages to read. It is safe for concurrent use.
type Model struct {
	Describer describer
	// Files sees 8 s to each side of a moment, and Live 8 s back and one moment ahead.
	Files, Live perceptron
	Grammar     grammar
}

// Check readies a model that was read from a file, and refuses one that could not label moments of that many streams and cues.
func (m *Model) Check(labels, streams, cues int) error {
	d := &m.Describer
	fits := func(p perceptron, spans int) bool {
		return vec.HasShape(p.Hidden, len(p.Hidden), spans*d.pointLength()+1) && vec.HasShape(p.Output, labels, len(p.Hidden)+1)
	}
	badStream := func(p projection) bool {
		return len(p.Axes) == 0 || len(p.Mean) == 0 || !vec.HasShape(p.Axes, len(p.Axes), len(p.Mean))
	}
	badDuration := func(d duration) bool { return !(d.Median >= 0.5 && d.Shape > 0 && d.Shape < 10) }
	const mostNegatives = 256
	if len(d.Streams) != streams || slices.ContainsFunc(d.Streams, badStream) || len(d.Centre) != cues+len(lags) || len(d.Scale) != len(d.Centre) ||
		len(d.Negatives) > mostNegatives || !vec.HasShape(d.Negatives, len(d.Negatives), d.pointLength()) || !fits(m.Files, len(spans)) || !fits(m.Live, liveSpans) ||
		!vec.HasShape(m.Grammar.Follows, labels, labels) || len(m.Grammar.Durations) != labels || slices.ContainsFunc(m.Grammar.Durations, badDuration) {
		return errors.New("its parts do not fit each other")
	}
	return d.makePoolers()
}

func (m *Model) takes(moment Moment) bool {
	d := &m.Describer
	return len(moment.Cues)+len(lags) == len(d.Centre) && slices.EqualFunc(moment.Features, d.Streams, func(f []byte, p projection) bool { return len(f) == len(p.Mean) })
}

// Label returns the events of whole footage, with the background between them.
func (m *Model) Label(f Footage) ([]Event, error) {
	l := m.Start(f.Start, Options{})
	for _, moment := range f.Moments {
		if _, err := l.Add(moment); err != nil {
			return nil, err
		}
	}
	_, events := l.Finish(f.End)
	return events, nil
}
