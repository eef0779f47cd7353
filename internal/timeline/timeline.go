// Package timeline labels a video over time, from windows that slide along it.
package timeline

import (
	"context"
	"slices"
	"sync"

	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/learn"
	"actionrec/recipe"
	"actionrec/sequence"
	"actionrec/video"
)

// Options govern timelines and live video.
type Options struct {
	NoReject bool // never answer unknown
	Pictures bool // give each update a preview
	// Tell, if set, is given each sample's update in order. Its error ends the work.
	Tell func(Update) error
}

// An Update is the answer at one moment of a video.
type Update struct {
	Time float64
	End  float64 // of the video, or 0 where it is live
	// Picture is the part of the frame that was read, in the pixels of the result's Box.
	Picture video.Box
	learn.Result
	stream.Preview
}

// A Scorer is a model, or a list of labels.
type Scorer struct {
	Classes []string
	// Score takes a window's features, by stream and then by sample. It takes its threads from the budget.
	Score func(ctx context.Context, bags [][][]float32) (learn.Verdict, error)
	// Join, if set, returns what has the last word on the windows of a series. Classes are then those of its verdicts.
	Join func(*stream.Series) Review
	// Sequence is set, in place of Score, for a model of recordings.
	Sequence *sequence.Model
}

// A Review may replace a window's verdict.
type Review func(stream.Window, learn.Verdict) (learn.Verdict, error)

const (
	sampleRate = sequence.Rate
	// In samples: a window, and how far to each side nothing must move for a sample to be still.
	timelineWindow, stillReach = 12, 2
	// timelineCost is the seconds of right answers that a change of label must gain.
	timelineCost = 0.4
)

// The samples of a file, and of live video, where the one that a lull would repeat may have been dropped.
var ofAFile, ofAFeed = video.Plan{Rate: sampleRate, SkipUnchanged: true}, video.Plan{Rate: sampleRate}

// A slidingSeries is what timelines and live video share.
type slidingSeries struct {
	*stream.Series
	Scorer
	Options
	ctx    context.Context
	review Review // or nil
}

func newSlidingSeries(ctx context.Context, pass *stream.Pass, plan video.Plan, scorer Scorer, options Options) slidingSeries {
	// Live video shares nothing, for the same reason that it skips nothing.
	extras := stream.Extras{Cuts: true, Previews: options.Pictures, ShareLooks: plan.SkipUnchanged}
	s := slidingSeries{pass.Observe(plan, extras), scorer, options, ctx, nil}
	if scorer.Join != nil {
		s.review = scorer.Join(s.Series)
	}
	return s
}

// compute returns the task of an observation's own work.
func compute(o *stream.Observation) engine.Task {
	return func() (_ func() error, err error) {
		if _, err = o.Compute(); err == nil && o.Preview != nil {
			_, err = o.Preview()
		}
		return nil, err
	}
}

// score does the work of the window's newest observation, and waits for the others'.
func (s slidingSeries) score(window stream.Window) (learn.Verdict, error) {
	if err := compute(window[len(window)-1]).Run(); err != nil {
		return learn.Verdict{}, err
	}
	features, err := s.Features(window)
	if err != nil {
		return learn.Verdict{}, err
	}
	verdict, err := s.Score(s.ctx, features.Bags)
	if err != nil || s.review == nil {
		return verdict, err
	}
	return s.review(window, verdict)
}

func updateOf(o *stream.Observation, result learn.Result) (u Update, err error) {
	result.Box = o.Box
	if u = (Update{Time: o.Time, End: o.End, Picture: o.Picture, Result: result}); o.Preview != nil {
		u.Preview, err = o.Preview()
	}
	return u, err
}

func (o Options) tell(u Update, err error) error {
	if o.Tell == nil || err != nil {
		return err
	}
	return o.Tell(u)
}

// Join has a pass slide a window along its video, from the given time. Windows share their observations, and stop at cuts and gaps.
// Once the pass has run, the function gives the actions in order, with unknown between them.
func Join(ctx context.Context, pass *stream.Pass, start float64, scorer Scorer, options Options) func() []Segment {
	if scorer.Sequence != nil {
		return joinSequence(pass, start, scorer, options)
	}
	t := &timeline{slidingSeries: newSlidingSeries(ctx, pass, ofAFile, scorer, options), hop: 2, labelling: newLabelling(scorer.Classes, timelineCost, start)}
	if slices.ContainsFunc(pass.Recipe.Streams, func(s recipe.Stream) bool { return s.Network.Window > 0 }) {
		t.hop = 6 // a network that reads several frames at once runs again for each window
	}
	t.Use(t.skipGap)
	t.Use(t.prepare)
	pass.AtEnd(func() error {
		err := t.endShot(t.end).Run()
		t.labelling.extend(t.end, t.probabilities)
		return err
	})
	return func() []Segment { return withAnswerers(withBoxes(t.labelling.segments(), t.boxes), t.answerers) }
}

type timeline struct {
	slidingSeries
	hop int // samples from one window to the next

	shot    stream.Window // the latest observations since a cut
	waiting int           // how many of its samples have no label yet
	end     float64
	// verdict is that of the latest window.
	verdict func() (learn.Verdict, error)

	labelling     *labelling
	probabilities []float64 // of the sample that was labelled last
	boxes         []TimedBox
	answerers     []answerer
}

// skipGap ends the shot where the footage stops, and labels the time until it goes on as unknown.
func (t *timeline) skipGap(o *stream.Observation) engine.Task {
	if o.BetweenSamples || o.Gap[1] == 0 {
		return nil
	}
	endShot := t.endShot(o.Gap[0])
	return func() (func() error, error) {
		return func() error {
			err := endShot.Run()
			t.probabilities = append(make([]float64, len(t.Classes)), 1)
			t.labelling.extend(o.Gap[1], t.probabilities)
			return err
		}, nil
	}
}

func (t *timeline) prepare(o *stream.Observation) engine.Task {
	if o.BetweenSamples {
		t.shot = append(t.shot, o)
		return compute(o)
	}
	t.boxes = noteBox(t.boxes, o.Sample)
	if t.end = o.End; o.Cut > 0 {
		return t.endShot(o.Cut)
	}
	t.shot, t.waiting = append(t.shot, o).Last(timelineWindow), t.waiting+1
	// A window labels its middle. The first of a shot labels its start too, and the last its end.
	if after := (timelineWindow - t.hop) / 2; len(t.shot.Samples()) == timelineWindow && t.waiting >= after+t.hop {
		return t.label(after, 0)
	}
	return compute(o)
}

func (t *timeline) endShot(end float64) (task engine.Task) {
	if t.waiting > 0 {
		task = t.label(0, end)
	}
	t.shot = nil
	return task
}

// label scores the window, and labels the samples that wait but for the last few. With none left, they last until end.
func (t *timeline) label(leave int, end float64) engine.Task {
	window, samples := slices.Clone(t.shot), t.shot.Samples()
	first := len(samples) - t.waiting
	t.waiting = leave
	// Each window of a lull is as the one before.
	if t.verdict == nil || slices.ContainsFunc(window, func(o *stream.Observation) bool { return !o.Unchanged }) {
		t.verdict = sync.OnceValues(func() (learn.Verdict, error) { return t.score(window) })
	}
	score := t.verdict
	return func() (func() error, error) {
		verdict, err := score()
		return func() error {
			for i := first; i < len(samples)-leave; i++ {
				still, until := samples[max(i-stillReach, 0):min(i+stillReach+1, len(samples))].Still(), end
				if i+1 < len(samples) {
					until = (samples[i].Time + samples[i+1].Time) / 2
				}
				t.probabilities = withUnknown(verdict, t.Classes, still, t.NoReject)
				t.labelling.extend(until, t.probabilities)
				t.answerers = noteAnswerer(t.answerers, verdict.By, until)
				if err := t.tell(updateOf(samples[i], verdict.Result(t.Classes, still))); err != nil {
					return err
				}
			}
			return nil
		}, err
	}
}
