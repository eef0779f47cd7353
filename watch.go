package actionrec

import (
	"cmp"
	"context"
	"slices"

	"actionrec/video"

	"gonum.org/v1/gonum/floats"
)

const (
	// liveWindow is in samples. A longer one is surer, and follows a change later.
	liveWindow = 8
	// liveLead is the seconds of right answers that a label must gain on the one shown to replace it.
	liveLead = 0.45
	// liveSamples may be under way at once. More would only wait for each other.
	liveSamples = 2
)

// Watch names the action in live video five times a second, until the feed or ctx ends. Where it or
// options.Tell cannot keep up, it drops whole samples. A label stays until another has clearly led for a while.
func (r *Recognizer) Watch(ctx context.Context, feed video.Feed, options SlideOptions) error {
	s, err := r.extractor.newSlider(ctx, options.Pictures)
	if err == nil {
		err = r.Load(ctx) // before the feed starts, so that no frame waits for it
	}
	if err != nil {
		return err
	}
	tasks, shown := newLine(ctx, min(liveSamples, cap(s.budget))), newLiveLabel(r.classes, options.NoReject)
	var shot []awaited
	var times []float64
	var told Update
	err = feed(tasks.ctx, []video.Plan{s.plan}, video.Threads{}, func(sample video.Sample) error {
		if !tasks.tryPlace() {
			return tasks.ctx.Err()
		}
		// A window holds only the present, however many samples were dropped.
		for len(shot) > 0 && sample.Time-times[0] > (liveWindow-0.5)/slideRate {
			shot, times = shot[1:], times[1:]
		}
		observed, _ := s.observe(tasks.ctx, sample)
		if shot, times = append(shot, observed), append(times, sample.Time); observed == nil {
			shot, times = nil, nil
		}
		window := slices.Clone(shot)
		tasks.start(func(ctx context.Context) (func() error, error) {
			if window == nil {
				return func() error { told.Time = sample.Time; return options.tell(told) }, nil
			}
			seen, v, err := r.weigh(ctx, s, window)
			return func() error {
				still := allStill(seen[max(len(seen)-1-2*stillReach, 0):])
				told = seen[len(seen)-1].update(shown.next(v, still, sample.Time))
				return options.tell(told)
			}, err
		})
		return tasks.ctx.Err()
	})
	return cmp.Or(tasks.Wait(), err)
}

// A liveLabel is the answer that is on show. It is a cumulative-sum test of each other label against it.
type liveLabel struct {
	classes  []string
	noReject bool
	shown    int       // a class, or the number of classes for Unknown
	leads    []float64 // seconds of right answers that each label has gained on it
	result   Result
	time     float64
}

func newLiveLabel(classes []string, noReject bool) *liveLabel {
	return &liveLabel{classes: classes, noReject: noReject, shown: len(classes), leads: make([]float64, len(classes)+1)}
}

func (l *liveLabel) next(v verdict, still bool, time float64) Result {
	// One window cannot speak for a long gap. A class that is second, however narrowly, gives way in about a second.
	const longestStep, leastGain = 0.35, 0.4
	chances, step := v.chances(l.classes, still, l.noReject), min(time-l.time, longestStep)
	l.time = time
	unknown, first := len(l.classes), floats.MaxIdx(v.probabilities)
	if l.classes[first] == Unknown {
		first = unknown
	}
	for label, chance := range chances {
		gain := chance - chances[l.shown]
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
	switch top := rank(l.classes, v.probabilities); {
	case l.shown == unknown && still:
		l.result = Result{Unknown, Still, top}
	case l.shown == unknown:
		l.result = Result{Unknown, Unfamiliar, top}
	case l.shown == first:
		l.result = Result{Label: top[0].Label, Top: top}
	}
	return l.result // while a label is contested, its last ranking stays too
}
