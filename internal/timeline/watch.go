package timeline

import (
	"context"
	"slices"

	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/learn"
	"actionrec/video"

	"gonum.org/v1/gonum/floats"
)

const (
	// liveWindow is in samples. A longer one is surer, and follows a change later.
	liveWindow = 8
	// liveLead is the seconds of right answers that a label must gain on the one shown to replace it.
	liveLead = 0.45
)

// Watch names the action in live video five times a second, until the feed or ctx ends. Where it or
// options.Tell cannot keep up, it drops whole samples. A label stays until another has clearly led for a while.
func Watch(ctx context.Context, e *stream.Extractor, feed video.Feed, scorer Scorer, options Options) error {
	// Before the feed starts, so that no frame waits for it.
	if err := e.Load(ctx); err != nil {
		return err
	}
	if scorer.Sequence != nil {
		return watchSequence(e.NewPass(ctx), feed, scorer, options)
	}
	s, shown := newSlidingSeries(ctx, e.NewPass(ctx), ofAFeed, scorer, options), newLiveLabel(scorer.Classes, options.NoReject)
	var shot stream.Window
	var told Update
	s.Use(func(o *stream.Observation) engine.Task {
		// A window holds only the present, however many samples were dropped.
		for len(shot) > 0 && o.Time-shot[0].Time > (liveWindow-0.5)/sampleRate {
			shot = shot[1:]
		}
		if shot = append(shot, o); o.BetweenSamples {
			return compute(o)
		} else if o.Cut > 0 {
			shot = nil
			return func() (func() error, error) {
				return func() error { told.Time = o.Time; return s.tell(told, nil) }, nil
			}
		}
		window, latest := slices.Clone(shot), shot.Last(1+2*stillReach).Samples()
		return func() (func() error, error) {
			verdict, err := s.score(window)
			return func() (err error) {
				told, err = updateOf(o, shown.next(verdict, latest.Still(), o.Time))
				return s.tell(told, err)
			}, err
		}
	})
	return s.RunLive(feed)
}

// A liveLabel is the answer that is on show. It is a cumulative-sum test of each other label against it.
type liveLabel struct {
	classes  []string
	noReject bool
	shown    int       // a class, or the number of classes for Unknown
	leads    []float64 // seconds of right answers that each label has gained on it
	result   learn.Result
	time     float64
}

func newLiveLabel(classes []string, noReject bool) *liveLabel {
	return &liveLabel{classes: classes, noReject: noReject, shown: len(classes), leads: make([]float64, len(classes)+1)}
}

func (l *liveLabel) next(v learn.Verdict, still bool, time float64) learn.Result {
	// One window cannot speak for a long gap. A class that is second, however narrowly, gives way in about a second.
	const longestStep, leastGain = 0.35, 0.4
	probabilities, step := withUnknown(v, l.classes, still, l.noReject), min(time-l.time, longestStep)
	l.time = time
	unknown, first := len(l.classes), floats.MaxIdx(v.Probabilities)
	if l.classes[first] == learn.Unknown {
		first = unknown
	}
	for label, probability := range probabilities {
		gain := probability - probabilities[l.shown]
		if label == first && first != l.shown && l.shown != unknown {
			gain = max(gain, leastGain)
		}
		l.leads[label] = max(l.leads[label]+gain*step, 0)
	}
	challenger := first
	if l.leads[unknown] > l.leads[first] {
		challenger = unknown
	}
	if l.leads[challenger] > liveLead || (l.noReject && l.result.Top == nil) {
		l.shown = challenger
		clear(l.leads)
	}
	switch top := v.Result(l.classes, still && !l.noReject).Top; {
	case l.shown == unknown && still:
		l.result = learn.Result{Label: learn.Unknown, Doubt: learn.Still, Top: top, By: v.By}
	case l.shown == unknown:
		l.result = learn.Result{Label: learn.Unknown, Doubt: learn.Unfamiliar, Top: top, By: v.By}
	case l.shown == first:
		l.result = learn.Result{Label: top[0].Label, Top: top, By: v.By}
	}
	return l.result // while a label is contested, its last ranking stays too
}
