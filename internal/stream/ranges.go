package stream

import (
	"context"
	"slices"

	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/models"
	"actionrec/recipe"
	"actionrec/video"
)

// MeasureRanges runs a recipe's first stream in float on some videos, and returns
// ranges for running it in 8 bits: each activation's extremes, averaged over the samples.
// The average ignores the rare outlier that would coarsen every other value.
func MeasureRanges(ctx context.Context, r recipe.Recipe, videos []string, run *engine.Engine) (models.Ranges, error) {
	r.Streams = r.Streams[:min(len(r.Streams), 1)]
	e, err := NewExtractor(r, run)
	if err != nil {
		return nil, err
	}
	n := e.streams[0].stream.(*network)
	names, err := run.Store.Activations(ctx, n.Network)
	if err != nil {
		return nil, err
	}
	// Each activation stands in for a layer, whatever its size.
	n.net, n.check = run.Network(engine.NetworkSpec{Network: n.Network, Layers: names}), func([][]float32) error { return nil }
	e.streams[0].places = vec.Evenly(len(names), len(names))
	ranges, share := models.Ranges{}, 1/float32(len(videos)*r.Samples)
	for _, clip := range video.Clips(videos...) {
		pass := e.NewPass(ctx)
		pass.Observe(video.Plan{Samples: r.Samples}, Extras{}).Accumulate(func(i int, values []float32) error {
			sum := ranges[names[i]]
			ranges[names[i]] = [2]float32{sum[0] + share*slices.Min(values), sum[1] + share*slices.Max(values)}
			return nil
		})
		if err := pass.Run(clip, 1); err != nil {
			return nil, err
		}
	}
	return ranges, nil
}
