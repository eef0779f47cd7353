package stream

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/internal/vec"
	"actionrec/recipe"
	"actionrec/video"
)

// ExtractUntil is [Extractor.Extract] for a recipe that stops early. The networks run on the first samples of its
// [recipe.EarlyStop], and on the rest only if those are not enough. Their bags lack the samples that they did not run on.
func (e *Extractor) ExtractUntil(ctx context.Context, clip video.Clip, share int, enough func(*recipe.Features) bool) (*recipe.Features, error) {
	pass, first := e.NewPass(ctx), vec.Evenly(e.Recipe.Samples, e.Recipe.Stop.Samples)
	var samples Window
	features := pass.Observe(e.Recipe.Sampling(), Extras{}).accumulateParts(nil, func(o *Observation) *Observation {
		if o.BetweenSamples {
			return o
		}
		if samples = append(samples, pass.partOf(o, isNetwork)); slices.Contains(first, len(samples)-1) {
			return o
		}
		return pass.partOf(o, recipe.Stream.IsMotion)
	})
	if err := pass.Run(clip, share); err != nil {
		return nil, err
	}
	if enough(features) {
		return features, nil
	}
	var rest errgroup.Group
	rest.SetLimit(share + 1)
	for _, o := range samples {
		rest.Go(func() error { _, err := o.Compute(); return err })
	}
	err, all := rest.Wait(), pass.accumulate(len(samples), nil)
	for i := 0; err == nil && i < len(samples); i++ {
		err = all.add(samples[i])
	}
	if err != nil {
		return nil, err
	}
	for stream, s := range e.Recipe.Streams {
		if isNetwork(s) {
			features.Bags[stream] = all.Bags[stream]
		}
	}
	return features, nil
}

func isNetwork(s recipe.Stream) bool { return !s.IsMotion() }
