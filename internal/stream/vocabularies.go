package stream

import (
	"context"
	"fmt"
	"slices"

	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/motion"
	"actionrec/recipe"
	"actionrec/video"
)

func (e encoding) learn(ctx context.Context, examples [][]float32, threads int) (*motion.Vocabulary, error) {
	// A vocabulary that fits its few examples exactly leaves their Fisher vectors nothing but noise.
	if least := min(100*e.size, e.Vocabulary.Encoding.Examples()/4); len(examples) < least {
		return nil, fmt.Errorf("learning a vocabulary needs %d moving patches, and the clips have %d; add clips, or use the shipped vocabulary", least, len(examples))
	}
	return motion.Learn(ctx, examples, e.layout, e.Vocabulary.Encoding, e.size, threads)
}

// LearnVocabularies returns the recipe with each vocabulary that it lacks learnt from up to 250 of the clips, whose labels
// play no part. Each gives an equal share of the examples. ended is told at the start and of each clip, and its error ends the work.
func LearnVocabularies(ctx context.Context, r recipe.Recipe, run *engine.Engine, clips []video.Clip, ended func(done, total int, err error) error) (recipe.Recipe, error) {
	if err := r.Validate(); err != nil || r.Ready() == nil {
		return r, err
	}
	e, err := assemble(r, run)
	if err != nil {
		return r, err
	}
	clips = vec.Spread(clips, 250)
	e = e.Only(func(stream int) bool { return r.Streams[stream].Unlearnt() })
	e.vocabularyClips = len(clips)
	examples, done := make([][][]float32, len(r.Streams)), 0
	extract := func(ctx context.Context, clip video.Clip, share int) (*recipe.Features, error) {
		return e.Extract(ctx, Job{Clip: clip}, share)
	}
	if err := ended(0, len(clips), nil); err != nil {
		return r, err
	}
	for features, err := range engine.InOrder(ctx, run, clips, extract) {
		for i := 0; err == nil && i < len(examples); i++ {
			examples[i] = append(examples[i], features.Bags[i]...)
		}
		done++
		if err := ended(done, len(clips), err); err != nil {
			return r, err
		}
	}
	r.Streams = slices.Clone(r.Streams)
	for _, s := range e.streams {
		learner, place := s.stream.(interface {
			learn(context.Context, [][]float32, int) (*motion.Vocabulary, error)
		}), s.places[0]
		err := run.Lend(ctx, func(threads int) (err error) {
			r.Streams[place].Vocabulary, err = learner.learn(ctx, examples[place], threads)
			return err
		})
		if err != nil {
			return r, fmt.Errorf("%s: %w", s.settings.FileStem(), err)
		}
	}
	return r, nil
}
