package timeline

import (
	"context"

	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/learn"
	"actionrec/sequence"
	"actionrec/video"
)

// observeMoments has a pass give use each sample as a moment, in order. Training, timelines and live video all see these.
func observeMoments(pass *stream.Pass, plan video.Plan, pictures bool, use func(*stream.Observation, sequence.Moment) error) {
	series := pass.Observe(plan, stream.Extras{Previews: pictures})
	cuesOf := series.Cues()
	series.Use(func(o *stream.Observation) engine.Task {
		if o.Unchanged {
			return func() (func() error, error) {
				return func() error { return use(o, sequence.Moment{Time: o.Time}) }, nil
			}
		}
		cues := cuesOf(o.Sample)
		return func() (func() error, error) {
			if err := compute(o).Run(); err != nil {
				return nil, err
			}
			features, err := pass.Features(stream.Window{o})
			if err != nil {
				return nil, err
			}
			m := sequence.Moment{Time: o.Time, Gap: o.Gap}
			for _, bag := range features.Bags {
				m.Features = append(m.Features, sequence.Pack(bag[0]))
			}
			m.Cues, err = cues()
			return func() error { return use(o, m) }, err
		}
	})
}

// ReadFootage returns a clip's moments, on its share of the threads. It tells progress the part that is done, from 0 to 1.
func ReadFootage(ctx context.Context, e *stream.Extractor, clip video.Clip, share int, progress func(part float64)) (sequence.Footage, error) {
	pass, f := e.NewPass(ctx), sequence.Footage{Start: clip.Start}
	observeMoments(pass, ofAFile, false, func(o *stream.Observation, m sequence.Moment) error {
		f.End, f.Moments = round(o.End), append(f.Moments, m)
		progress((o.Time - f.Start) / (f.End - f.Start))
		return nil
	})
	err := pass.Run(clip, share)
	return f, err
}

// resultOf gives an opinion's classes their probabilities given that one of them is happening, and their scores without that.
func resultOf(classes []string, o sequence.Opinion) learn.Result {
	r, happening := learn.Result{Label: learn.Unknown, Doubt: learn.Unfamiliar, Top: learn.Rank(classes, o.Probabilities[:len(classes)])}, 0.0
	for _, guess := range r.Top {
		happening += guess.Probability
	}
	for i, guess := range r.Top {
		r.Top[i].Probability, r.Top[i].Score = guess.Probability/max(happening, 1e-300), guess.Probability
	}
	if o.Label < len(classes) {
		r.Label, r.Doubt = classes[o.Label], ""
	}
	return r
}

// joinSequence is [Join] for a model of recordings.
func joinSequence(pass *stream.Pass, start float64, scorer Scorer, options Options) func() []Segment {
	labeller := scorer.Sequence.Start(start, sequence.Options{NoBackground: options.NoReject})
	var waiting []Update // for their opinions
	var boxes []TimedBox
	var segments []Segment
	var end float64
	tell := func(due []sequence.Opinion, err error) error {
		for _, opinion := range due {
			u, box := waiting[0], waiting[0].Box
			waiting, u.Result = waiting[1:], resultOf(scorer.Classes, opinion)
			u.Box = box
			err = options.tell(u, err)
		}
		return err
	}
	observeMoments(pass, ofAFile, options.Pictures, func(o *stream.Observation, m sequence.Moment) error {
		u, err := updateOf(o, learn.Result{})
		if waiting, boxes, end = append(waiting, u), noteBox(boxes, o.Sample), o.End; err != nil {
			return err
		}
		return tell(labeller.Add(m))
	})
	pass.AtEnd(func() error {
		due, found := labeller.Finish(end)
		for _, e := range found {
			s := Segment{Start: round(e.Start), End: round(e.End), Label: learn.Unknown, Probability: e.Probability}
			if e.Label < len(scorer.Classes) {
				s.Label = scorer.Classes[e.Label]
			}
			if s.End > s.Start {
				segments = continued(segments, s)
			}
		}
		return tell(due, nil)
	})
	return func() []Segment { return withBoxes(segments, boxes) }
}

// watchSequence is [Watch] for a model of recordings.
func watchSequence(pass *stream.Pass, feed video.Feed, scorer Scorer, options Options) error {
	// A dropped sample takes the next one's features, for as long as a window reaches back.
	const mostRepeats = 8 * sequence.Rate
	labeller, reached := scorer.Sequence.Start(0, sequence.Options{Live: true, NoBackground: options.NoReject}), -1.0
	observeMoments(pass, ofAFeed, options.Pictures, func(o *stream.Observation, m sequence.Moment) (err error) {
		repeats := min(max(int((o.Time-reached)*sequence.Rate+0.5), 1), mostRepeats)
		reached, m.Gap = o.Time, [2]float64{}
		var due []sequence.Opinion
		for i := 0; err == nil && i < repeats; i++ {
			due, err = labeller.Add(m)
		}
		if err != nil {
			return err
		}
		return options.tell(updateOf(o, resultOf(scorer.Classes, due[0])))
	})
	return pass.RunLive(feed)
}
