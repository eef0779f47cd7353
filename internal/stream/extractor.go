package stream

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/internal/engine"
	"actionrec/recipe"
	"actionrec/video"
)

// An Extractor runs a recipe on videos. It is safe for concurrent use.
type Extractor struct {
	*engine.Engine
	Recipe  recipe.Recipe
	streams []placedStream
	// vocabularyClips is how many clips share the examples that a vocabulary is learnt from.
	vocabularyClips int
}

type placedStream struct {
	stream
	settings recipe.Stream // of its first layer
	places   []int         // of each layer, in the recipe
}

// NewExtractor checks the recipe. Networks load, and download if need be, on first use.
func NewExtractor(r recipe.Recipe, run *engine.Engine) (*Extractor, error) {
	if err := r.Ready(); err != nil {
		return nil, err
	}
	return assemble(r, run)
}

func assemble(r recipe.Recipe, run *engine.Engine) (_ *Extractor, err error) {
	e := &Extractor{Engine: run, Recipe: r}
	if r.ReadsBags() {
		return e, nil
	}
	var layers [][]string
	for place, s := range run.AsRun(r).Streams {
		at := slices.IndexFunc(e.streams, func(other placedStream) bool {
			other.settings.Layer = s.Layer
			return reflect.DeepEqual(other.settings, s)
		})
		if at < 0 {
			at, e.streams, layers = len(e.streams), append(e.streams, placedStream{settings: s}), append(layers, nil)
		}
		e.streams[at].places, layers[at] = append(e.streams[at].places, place), append(layers[at], s.Layer)
	}
	for i, s := range e.streams {
		construct, known := constructors[s.settings.Input]
		if !known {
			return nil, fmt.Errorf("no stream input %q", s.settings.Input)
		}
		if e.streams[i].stream, err = construct(e, s.settings, layers[i]); err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Only returns an extractor that may leave out all but the wanted streams.
func (e *Extractor) Only(wanted func(stream int) bool) *Extractor {
	part := *e
	part.streams = slices.DeleteFunc(slices.Clone(e.streams), func(s placedStream) bool { return !slices.ContainsFunc(s.places, wanted) })
	return &part
}

// Load readies every network now, in place of on first use.
func (e *Extractor) Load(ctx context.Context) error {
	var loading errgroup.Group
	for _, s := range e.streams {
		if n, is := s.stream.(interface{ Load(context.Context) error }); is {
			loading.Go(func() error { return n.Load(ctx) })
		}
	}
	return loading.Wait()
}

// A Job is a clip to extract, or its mirror image.
type Job struct {
	video.Clip
	Mirror bool
}

// Extract returns a clip's features, on its share of the threads. A fault of the file is a [video.Error].
func (e *Extractor) Extract(ctx context.Context, job Job, share int) (*recipe.Features, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if e.Recipe.ReadsBags() || video.IsBag(job.Path) {
		return e.readBag(job.Path)
	}
	pass, sampling := e.NewPass(ctx), e.Recipe.Sampling()
	sampling.Mirror = job.Mirror
	features := pass.Observe(sampling, Extras{}).Accumulate(nil)
	if err := pass.Run(job.Clip, share); err != nil {
		return nil, err
	}
	return features, nil
}
