package actionrec

import (
	"context"
	"slices"

	"actionrec/video"
)

// SlideOptions govern [Recognizer.Timeline] and [Recognizer.Watch].
type SlideOptions struct {
	NoReject bool // never answer [Unknown]
	Pictures bool // give each update a [Glimpse]
	// Tell, if set, is given each sample's update in order. Its error ends the work.
	Tell func(Update) error
}

// An Update is the answer at one moment of a video.
type Update struct {
	Time float64
	End  float64 // of the video, or 0 where it is live
	Result
	Glimpse
}

func (o *observation) update(r Result) Update { return Update{o.time, o.sample.End, r, o.glimpse} }

func (o SlideOptions) tell(u Update) error {
	if o.Tell == nil {
		return nil
	}
	return o.Tell(u)
}

const (
	// In samples: a window, and how far to each side nothing must move for a sample to be still.
	timelineWindow, stillReach = 12, 2
	// timelineCost is the seconds of right answers that a change of label must gain.
	timelineCost = 0.4
)

// hop is the samples from one window to the next. A network that takes a whole window runs again for each.
func (s *slider) hop() int {
	if slices.ContainsFunc(s.nets, func(n *lazyNet) bool { return n.stream.Network.Window > 0 }) {
		return 6
	}
	return 2
}

// Timeline slides a window along a video, and returns its actions in order, with [Unknown] between them. Windows
// share their samples' features, and stop at cuts. An update's result is that of the window round it.
func (r *Recognizer) Timeline(ctx context.Context, clip Clip, options SlideOptions) ([]Segment, error) {
	if video.IsBag(clip.Path) {
		return nil, errBagForVideo(clip)
	}
	s, err := r.extractor.newSlider(ctx, options.Pictures)
	if err != nil {
		return nil, err
	}
	t := timeline{Recognizer: r, SlideOptions: options, slider: s, labelling: newLabelling(r.classes, timelineCost, clip.Start)}
	var end float64
	err = s.budget.fanOut(ctx, s.decoder, clip, s.plan, cap(s.budget), func(sample video.Sample) task {
		end = sample.End
		return t.prepare(ctx, sample)
	})
	if err != nil {
		return nil, err
	}
	finish, err := t.endShot(end)(ctx)
	if err == nil && finish != nil {
		err = finish()
	}
	if err != nil {
		return nil, err
	}
	t.labelling.extend(end, t.chances)
	return t.labelling.segments(), nil
}

type timeline struct {
	*Recognizer
	SlideOptions
	slider *slider

	shot    []awaited // the latest samples since a cut
	waiting int       // how many of them have no label yet

	labelling *labelling
	chances   []float64 // of the sample that was labelled last
}

func (t *timeline) prepare(ctx context.Context, sample video.Sample) task {
	observed, cut := t.slider.observe(ctx, sample)
	if observed == nil {
		return t.endShot(cut)
	}
	t.shot, t.waiting = append(t.shot[max(len(t.shot)+1-timelineWindow, 0):], observed), t.waiting+1
	// A window labels its middle. The first of a shot labels its start too, and the last its end.
	hop := t.slider.hop()
	after := (timelineWindow - hop) / 2
	if len(t.shot) == timelineWindow && t.waiting >= after+hop {
		return t.label(after, 0)
	}
	return func(context.Context) (func() error, error) {
		_, err := observed()
		return nil, err
	}
}

func (t *timeline) endShot(end float64) task {
	if len(t.shot) == 0 {
		return noTask
	}
	work := t.label(0, end)
	t.shot = nil
	return work
}

// label weighs the window, and labels the samples that wait but for the last few. With none left, they last until end.
func (t *timeline) label(leave int, end float64) task {
	window, first := slices.Clone(t.shot), len(t.shot)-t.waiting
	t.waiting = leave
	return func(ctx context.Context) (func() error, error) {
		seen, v, err := t.weigh(ctx, t.slider, window)
		return func() error {
			for i := first; i < len(seen)-leave; i++ {
				still, until := allStill(seen[max(i-stillReach, 0):min(i+stillReach+1, len(seen))]), end
				if i+1 < len(seen) {
					until = (seen[i].time + seen[i+1].time) / 2
				}
				t.chances = v.chances(t.classes, still, t.NoReject)
				t.labelling.extend(until, t.chances)
				if err := t.tell(seen[i].update(v.result(t.classes, still))); err != nil {
					return err
				}
			}
			return nil
		}, err
	}
}

// weigh waits for a window's samples.
func (r *Recognizer) weigh(ctx context.Context, s *slider, window []awaited) (seen []*observation, v verdict, err error) {
	if seen, err = await(window); err != nil {
		return nil, verdict{}, err
	}
	bags, err := s.features(ctx, seen)
	if err != nil {
		return nil, verdict{}, err
	}
	s.budget.run(func() { v, err = r.judge.weigh(bags) })
	return seen, v, err
}
