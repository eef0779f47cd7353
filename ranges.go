package actionrec

import (
	"context"
	"slices"

	"actionrec/decode"
	"actionrec/models"
	"actionrec/video"
)

// MeasureRanges runs a recipe's first stream in float on some videos, and returns
// ranges for running it in 8 bits: each activation's extremes, averaged over the samples.
// The average ignores the rare outlier that would coarsen every other value.
func MeasureRanges(ctx context.Context, recipe Recipe, videos []string, store models.Store) (models.Ranges, error) {
	recipe.Streams = recipe.Streams[:min(len(recipe.Streams), 1)]
	e, err := NewExtractor(recipe, Options{Threads: 1})
	if err != nil {
		return nil, err
	}
	s := &recipe.Streams[0]
	names, err := store.Activations(ctx, s.Network)
	if err != nil {
		return nil, err
	}
	path, err := store.Graph(ctx, s.Network, names, nil)
	if err != nil {
		return nil, err
	}
	net, err := graph{Network: s.Network, Layers: names}.open(path)
	if err != nil {
		return nil, err
	}
	defer net.Close()

	ranges, share := models.Ranges{}, 1/float32(len(videos)*recipe.Samples)
	stacks := newStacker(&recipe.Flow, e.budget)
	var w worker
	measure := func(sample video.Sample) (err error) {
		var m moment
		if sample.Stack == nil {
			m.frame = sample.Colour[0]
		} else if m.stack, err = stacks.claim(sample.Stack)(); err != nil {
			return err
		}
		activations, err := net.Run(s.input(&w, &recipe.Flow, m))
		for i, values := range activations {
			sum := ranges[names[i]]
			ranges[names[i]] = [2]float32{sum[0] + share*slices.Min(values), sum[1] + share*slices.Max(values)}
		}
		return err
	}
	for _, path := range videos {
		if err := decode.InProcess(ctx, video.Source{Path: path}, []video.Plan{e.plan(video.Plan{Samples: recipe.Samples})}, video.Threads{}, measure); err != nil {
			return nil, err
		}
	}
	return ranges, nil
}
