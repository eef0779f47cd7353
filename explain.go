package actionrec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/recipe"
)

// Explain names the action in a video as [Recognizer.Classify] does, and gives the evidence of each sample, in order.
func (r *Recognizer) Explain(ctx context.Context, clip Clip) (Result, []Evidence, error) {
	if r.scorer.Sequence != nil {
		result, evidence, _, err := r.summarise(ctx, clip, r.streams.Threads, SlideOptions{Pictures: true})
		return result, evidence, err
	}
	pass := r.streams.NewPass(ctx)
	explained, err := r.explain(ctx, pass)
	if err == nil {
		err = pass.Run(clip, r.streams.Threads)
	}
	if err != nil {
		return Result{}, nil, err
	}
	return r.reviewed(ctx, clip, explained)
}

// familiarityWeight keeps footage that only happens to suit the best class below the action itself.
const familiarityWeight = 0.25

// explainBySamples scores each sample as a video of its own: by the best class's lead over the mean class, and by its familiarity.
// SVMP's own scores would not do: its plane is fitted to put all of a video's samples on the one side.
func (r *Recognizer) explainBySamples(ctx context.Context, model *Model, pass *stream.Pass) (explanation, error) {
	if !slices.ContainsFunc(pass.Recipe.Streams, recipe.Stream.ReadsSamples) {
		return nil, errors.New("the model has only trajectories, which belong to no one sample")
	}
	series := pass.Observe(pass.Recipe.Sampling(), stream.Extras{Previews: true})
	whole, previews := series.Accumulate(nil), map[int]func() (stream.Preview, error){}
	var samples stream.Window
	series.Use(func(o *stream.Observation) engine.Task {
		if o.BetweenSamples {
			return nil
		}
		previews[len(samples)], samples = o.Preview, append(samples, o)
		// Drawn at once, since a preview is far smaller than the flow that it waits on.
		return func() (func() error, error) { _, err := o.Preview(); return nil, err }
	})
	return func() (Result, []Evidence, error) {
		result, err := r.resultOf(ctx, model, whole)
		if err != nil {
			return Result{}, nil, err
		}
		best, evidence := slices.Index(r.scorer.Classes, result.Top[0].Label), make([]Evidence, len(samples))
		var scoring errgroup.Group
		scoring.SetLimit(pass.Threads)
		for i, sample := range samples {
			scoring.Go(func() error {
				bags, err := pass.BagsOfSample(whole, samples, i)
				if err != nil {
					return err
				}
				v, err := r.scorer.Score(ctx, bags)
				if err == nil {
					evidence[i] = Evidence{Time: sample.Time, Score: v.Scores[best] - stat.Mean(v.Scores, nil) + familiarityWeight*v.Familiarity}
				}
				return err
			})
		}
		return result, evidence, cmp.Or(scoring.Wait(), pass.Illustrate(evidence, previews))
	}, nil
}
