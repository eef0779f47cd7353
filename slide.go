package actionrec

import (
	"context"
	"errors"
	"image"
	"slices"
	"sync"

	"actionrec/internal/vec"
	"actionrec/motion"
	"actionrec/video"
)

// slideRate is the samples a second of timelines and live video: about that of 25 samples in a training clip.
const slideRate = 5

// An observation is what one sample gives to every window that holds it.
type observation struct {
	measured
	sample  video.Sample
	looks   []look              // of its stack
	tracks  map[int][][]float32 // the trajectories that end in it, by their stream's place
	glimpse Glimpse
}

// An awaited observation is made by whoever asks for it first.
type awaited func() (*observation, error)

// A slider observes a video's samples, and makes the features of any window of them.
type slider struct {
	*extraction
	plan      video.Plan
	followers []*follower // one for each of the plan's other sizes
	pictures  bool
	cuts      cutFinder
}

func (e *Extractor) newSlider(ctx context.Context, pictures bool) (*slider, error) {
	if e.recipe.readsBags() {
		return nil, errors.New("the model was trained on .npy features, and cannot read video")
	}
	s := &slider{extraction: e.newExtraction(ctx), plan: e.plan(video.Plan{Rate: slideRate}), pictures: pictures}
	for _, m := range e.motion {
		if m.Input == Trajectories {
			s.followers = append(s.followers, newFollower(m.Stream, e.budget))
		}
	}
	if pictures {
		s.plan.Colour = append(s.plan.Colour, glimpseSize)
	}
	if s.plan.Pairs == 0 {
		s.stacks = stacksToShow(&s.plan, e.budget)
	}
	return s, nil
}

// observe is called for each sample in order. What it returns must be called. Where the sample's stack
// holds a cut, whose flow means nothing, it returns nil and the time of the first frame after the cut.
func (s *slider) observe(ctx context.Context, sample video.Sample) (_ awaited, cut float64) {
	looks, cut := s.cuts.see(sample.Stack)
	if cut > 0 {
		return nil, cut
	}
	stack := s.stacks.claim(sample.Stack)
	var advances []func() ([][]float32, error)
	for _, f := range s.followers {
		advances = append(advances, f.claim(sample.Stack, func(frame *video.Frame) *image.Gray { return frame.Gray }))
	}
	return sync.OnceValues(func() (_ *observation, err error) {
		o := &observation{sample: sample, looks: looks, tracks: map[int][][]float32{}}
		o.measured, err = s.measure(ctx, sample, stack)
		for _, m := range s.motion {
			if m.Input == Trajectories {
				descriptors, trackErr := advances[len(o.tracks)]()
				o.tracks[m.place], err = descriptors, errors.Join(err, trackErr)
			}
		}
		if s.pictures {
			var pictureErr error
			o.glimpse, pictureErr = s.stacks.glimpse(sample, stack)
			err = errors.Join(err, pictureErr)
		}
		return o, err
	}), 0
}

func await(window []awaited) (seen []*observation, err error) {
	seen = make([]*observation, len(window))
	// The newest comes first: it is the caller's own, and no one else may have started it.
	for i, get := range slices.Backward(window) {
		if seen[i], err = get(); err != nil {
			return nil, err
		}
	}
	return seen, nil
}

// features returns a window's bags. A network that takes several frames at once sees them spread over it.
func (s *slider) features(ctx context.Context, window []*observation) ([][][]float32, error) {
	bags := make([][][]float32, len(s.recipe.Streams))
	var cells []*motion.Grid
	for _, o := range window {
		cells = append(cells, o.cells)
		for stream, feature := range o.features {
			if feature != nil {
				bags[stream] = append(bags[stream], feature)
			}
		}
	}
	for i, net := range s.nets {
		if length := net.stream.Network.Window; length > 0 {
			var frames []*video.RGB
			for _, o := range vec.Spread(window, length) {
				frames = append(frames, s.framesOf(o.sample)[i])
			}
			if err := net.runWindow(ctx, frames, bags); err != nil {
				return nil, err
			}
		}
	}
	s.budget.run(func() {
		for _, m := range s.motion {
			if m.Input == Histograms {
				bags[m.place] = [][]float32{m.histogramsOf(cells, s.recipe.Samples)}
				continue
			}
			tally := m.encoder().NewTally()
			for _, o := range window {
				tally.Add(o.tracks[m.place])
			}
			bags[m.place] = [][]float32{tally.Vector()}
		}
	})
	return bags, nil
}

// allStill reports samples that are blank, or that nothing changes in.
func allStill(window []*observation) bool {
	var watch stillness
	for _, o := range window {
		for _, l := range o.looks {
			if watch.compare(l); !watch.still() {
				return false
			}
		}
	}
	return true
}
