package actionrec

import (
	"context"
	"slices"

	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/recipe"
)

// Negatives returns a bag spread evenly over the given videos. With none, a stream of the
// default or the classic recipe gets its bundled model's bag, and any other stream gets seeded white noise.
func (e *Extractor) Negatives(ctx context.Context, videos []string) (learn.NegativeBag, error) {
	r := e.streams.Recipe
	if len(videos) > 0 && r.AnyNegatives() {
		return e.negativesFrom(ctx, videos)
	}
	if r.ReadsBags() || !r.AnyNegatives() {
		return e.NoiseNegatives(ctx)
	}
	load := learn.Bundled
	if r.IsClassic() {
		load = learn.Classic
	}
	bundled, err := load()
	if err != nil {
		return learn.NegativeBag{}, err
	}
	bags, count := make([][][]float32, len(r.Streams)), r.NegativeCount()
	for i := range bags {
		if bags[i] = vec.Spread(bundled.Negatives(r, i), count); bags[i] != nil && len(bags[i]) < count {
			return learn.NegativeBag{}, learn.TooFewNegatives(len(bags[i]), count)
		}
	}
	return e.fillWithNoise(ctx, bags)
}

// NoiseNegatives returns a bag of seeded white noise, in frames and in flow.
func (e *Extractor) NoiseNegatives(ctx context.Context) (learn.NegativeBag, error) {
	return e.fillWithNoise(ctx, make([][][]float32, len(e.streams.Recipe.Streams)))
}

func (e *Extractor) fillWithNoise(ctx context.Context, bags [][][]float32) (learn.NegativeBag, error) {
	r, filled := e.streams.Recipe, learn.NegativeBag{Bags: bags}
	lacks := func(i int) bool { return bags[i] == nil && r.HasNegatives(i) }
	noise, err := e.streams.Only(lacks).Noise(ctx)
	for i := range noise {
		if lacks(i) {
			bags[i], filled.Noise = noise[i], slices.Compact(append(filled.Noise, r.Streams[i].Input))
		}
	}
	return filled, err
}

func (e *Extractor) negativesFrom(ctx context.Context, videos []string) (learn.NegativeBag, error) {
	r := e.streams.Recipe
	bags, count := make([][][]float32, len(r.Streams)), r.NegativeCount()
	for features, err := range e.extractAll(ctx, jobsOf(Clips(vec.Spread(videos, count)...), false), r.HasNegatives) {
		if err != nil {
			return learn.NegativeBag{}, err
		}
		for i, bag := range features.Bags {
			if r.HasNegatives(i) {
				bags[i] = append(bags[i], bag...)
			}
		}
	}
	for i, bag := range bags {
		if slices.ContainsFunc(bag, func(feature []float32) bool { return len(feature) != len(bag[0]) }) {
			return learn.NegativeBag{}, recipe.ErrLayerLength
		}
		if r.HasNegatives(i) && len(bag) < r.Negatives {
			return learn.NegativeBag{}, learn.TooFewNegatives(len(bag), count)
		}
		bags[i] = vec.Spread(bag, count)
	}
	return learn.NegativeBag{Bags: r.Normalised(bags)}, nil
}
