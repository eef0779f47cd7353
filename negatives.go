package actionrec

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"actionrec/decode"
	"actionrec/flow"
)

// negativeCount is the size of the negative bag, as in the SVM pooling paper.
const negativeCount = 50

// A NegativeBag holds each stream's features of footage that shows none of the actions.
type NegativeBag struct {
	bags [][][]float32 // normalised
	// Noise lists the streams whose features are of white noise.
	Noise []Input
}

// Negatives returns a bag spread evenly over the given videos. With none, a stream of the
// default recipe gets the bundled model's bag, and any other stream gets seeded white noise.
func (e *Extractor) Negatives(ctx context.Context, videos []string) (NegativeBag, error) {
	if len(videos) > 0 {
		return e.negativesFrom(ctx, videos)
	}
	if e.recipe.readsBags() {
		return NegativeBag{normalised([][][]float32{noiseBag(e.recipe.Streams[0].Length)}), []Input{Bags}}, nil
	}
	bundled, err := Bundled()
	if err != nil {
		return NegativeBag{}, err
	}
	bag := NegativeBag{bags: make([][][]float32, len(e.recipe.Streams))}
	for _, net := range e.nets {
		noise := sync.OnceValues(func() ([][][]float32, error) { return e.noiseFeatures(ctx, net) })
		for layer, stream := range net.streams {
			if i := bundled.Recipe().find(e.recipe, stream); i >= 0 {
				bag.bags[stream] = bundled.content.Streams[i].Negatives
				continue
			}
			layers, err := noise()
			if err != nil {
				return NegativeBag{}, err
			}
			bag.bags[stream], bag.Noise = layers[layer], slices.Compact(append(bag.Noise, net.stream.Input))
		}
	}
	return bag, nil
}

// evenly returns n indices below total at even steps, or all of them if there are no more.
func evenly(total, n int) []int {
	indices := make([]int, min(n, total))
	for i := range indices {
		indices[i] = (2*i + 1) * total / (2 * len(indices))
	}
	return indices
}

func spread[T any](items []T, n int) (chosen []T) {
	for _, i := range evenly(len(items), n) {
		chosen = append(chosen, items[i])
	}
	return chosen
}

func (e *Extractor) negativesFrom(ctx context.Context, videos []string) (NegativeBag, error) {
	bags := make([][][]float32, len(e.recipe.Streams))
	for features, err := range e.ExtractAll(ctx, Clips(spread(videos, negativeCount)...)) {
		if err != nil {
			return NegativeBag{}, err
		}
		for stream, bag := range features.Bags {
			bags[stream] = append(bags[stream], bag...)
		}
	}
	for stream, bag := range bags {
		if slices.ContainsFunc(bag, func(feature []float32) bool { return len(feature) != len(bag[0]) }) {
			return NegativeBag{}, errLayerLength
		}
		bags[stream] = spread(bag, negativeCount)
	}
	return NegativeBag{bags: normalised(bags)}, nil
}

var errLayerLength = errors.New("a layer's length changes with the frame's shape; choose a pooled layer")

// noiseFeatures returns a normalised bag for each of a network's layers.
func (e *Extractor) noiseFeatures(ctx context.Context, net *lazyNet) ([][][]float32, error) {
	if err := net.load(ctx); err != nil {
		return nil, err
	}
	bags := slices.Collect(slices.Chunk(make([][]float32, len(net.layers)*negativeCount), negativeCount))
	var tasks errgroup.Group
	tasks.SetLimit(cap(e.budget))
	for i := range negativeCount {
		tasks.Go(func() error {
			layers, err := net.run(ctx, &e.recipe.Flow, noise(&net.stream, &e.recipe.Flow, rand.New(rand.NewPCG(0, uint64(i)))))
			for layer, feature := range layers {
				bags[layer][i] = feature
			}
			return err
		})
	}
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	return normalised(bags), nil
}

// noise returns a square frame of random colours, or a stack of random vectors within the bound.
func noise(s *Stream, f *FlowRecipe, random *rand.Rand) (m moment) {
	if !inputKinds[s.Input].readsFlow {
		size := s.Size.For(1)
		m.frame = &decode.RGB{Width: size.X, Height: size.Y, Pix: make([]uint8, 3*size.X*size.Y)}
		for i := range m.frame.Pix {
			m.frame.Pix[i] = uint8(random.Uint32())
		}
		return m
	}
	size := f.Size.For(1)
	for range f.Pairs {
		field := flow.NewField(size.X, size.Y)
		for i := range field.X {
			field.X[i], field.Y[i] = (2*random.Float32()-1)*f.Stacking.Bound, (2*random.Float32()-1)*f.Stacking.Bound
		}
		m.stack = append(m.stack, flow.NewPair(field, 1))
	}
	return m
}
