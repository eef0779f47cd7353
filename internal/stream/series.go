package stream

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/internal/engine"
	"actionrec/recipe"
	"actionrec/video"
)

// A Series is one way of sampling a pass's video, with every stream observing it.
type Series struct {
	*Pass
	plan  *plan
	users []func(*Observation) engine.Task
}

// Extras are observers that add nothing to the bags.
type Extras struct {
	Cuts, Previews bool
	// ShareLooks, with Cuts, has two samples in a row share the features of a frame, where flow tells them apart.
	ShareLooks bool
}

// An Observation is what the streams made of one sample, or of one frame for those that read every frame.
type Observation struct {
	video.Sample
	// BetweenSamples marks such a frame. It has none of the extras.
	BetweenSamples bool
	// Cut is the time of the first frame after a cut in the sample's stack, whose flow then means nothing, or 0.
	Cut     float64
	Preview future[Preview]
	Glimpse *Glimpse // see [Series.Invite]

	borrows    bool // the look of the sample before
	thumbnails []func() thumbnail
	parts      []future[any] // by stream, and nil for those of another plan
}

// Observe adds a series to the pass. The plan says only where its samples are.
func (p *Pass) Observe(sampling video.Plan, extras Extras) *Series {
	sampling.Follow = p.Recipe.Follow
	s := &Series{Pass: p, plan: p.addPlan(sampling)}
	observers := map[*plan][]observer{s.plan: make([]observer, len(p.streams))}
	for i, each := range p.streams {
		frames, observe := each.observe(s)
		if observers[frames] == nil {
			observers[frames] = make([]observer, len(p.streams))
		}
		observers[frames][i] = observe
	}
	// Cuts and the box show in stacks. Previews come last, so that asking for them changes no answer.
	cuts := new(cutFinder)
	var watchers []func(*Observation)
	if extras.Cuts || sampling.Follow {
		s.needFlow()
	}
	if watchers = append(watchers, s.watchThumbnails()); extras.Cuts {
		watchers = append(watchers, cuts.watch)
	}
	if extras.Previews {
		watchers = append(watchers, s.watchPreviews())
	}
	for frames, observers := range observers {
		var latest *Observation
		frames.listeners = append(frames.listeners, func(sample video.Sample) engine.Task {
			if sample.Unchanged {
				cuts.reached = sample.Time
				return together(s.users, latest.again(sample))
			}
			o := &Observation{Sample: sample, BetweenSamples: frames != s.plan, parts: make([]future[any], len(observers))}
			for i, observe := range observers {
				if observe != nil {
					o.parts[i] = observe(sample)
				}
			}
			for i := 0; !o.BetweenSamples && i < len(watchers); i++ {
				watchers[i](o)
			}
			if extras.ShareLooks && !o.BetweenSamples {
				p.shareLook(o, latest)
			}
			latest = o
			return together(s.users, o)
		})
	}
	return s
}

// shareLook spares every second sample the networks that read one frame. They cost the most, and a scene's look changes slowly.
func (p *Pass) shareLook(o, before *Observation) {
	if p.Recipe.Flow == (recipe.Flow{}) || before == nil || before.borrows || before.Index+1 != o.Index || before.Box != o.Box || before.Cut+o.Cut+o.Gap[1] > 0 {
		return
	}
	o.borrows = true
	for i, s := range p.streams {
		if n := s.settings.Network; s.settings.Input == recipe.Frames && n.Window == 0 && n.Snippet.Length == 0 {
			o.parts[i] = before.parts[i]
		}
	}
}

// again returns the observation for a later sample in which nothing has changed. The two share all their work.
func (o *Observation) again(later video.Sample) *Observation {
	same := &Observation{Sample: o.Sample, Preview: o.Preview, thumbnails: o.thumbnails, parts: o.parts}
	same.Index, same.Time, same.Gap, same.Unchanged = later.Index, later.Time, later.Gap, true
	return same
}

// Use has each observation passed to prepare, in order, and runs the task that it returns.
func (s *Series) Use(prepare func(*Observation) engine.Task) { s.users = append(s.users, prepare) }

// needColour asks for each sample's frame in a size, and returns what finds it.
func (s *Series) needColour(size video.Size) func(video.Sample) *video.RGB {
	at := slices.Index(s.plan.Colour, size)
	if at < 0 {
		at, s.plan.Colour = len(s.plan.Colour), append(s.plan.Colour, size)
	}
	return func(sample video.Sample) *video.RGB { return sample.Colour[at] }
}

// Compute does the streams' work on the observation, side by side. It is an [engine.Task].
func (o *Observation) Compute() (func() error, error) {
	var streams errgroup.Group
	for _, part := range o.parts {
		if part != nil {
			streams.Go(func() error { _, err := part(); return err })
		}
	}
	return nil, streams.Wait()
}

// partOf returns an observation as only some streams made it. The two share their work.
func (p *Pass) partOf(o *Observation, wanted func(recipe.Stream) bool) *Observation {
	part := *o
	part.parts = slices.Clone(o.parts)
	for stream, s := range p.streams {
		if !wanted(s.settings) {
			part.parts[stream] = nil
		}
	}
	return &part
}
