package actionrec

import (
	"context"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/decode"
	"actionrec/flow"
	"actionrec/pooling"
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
	bundled, err := Bundled()
	if err != nil {
		return NegativeBag{}, err
	}
	bag, shipped := NegativeBag{bags: make([][][]float32, len(e.nets))}, bundled.content.Recipe
	for stream, s := range e.recipe.Streams {
		i := slices.IndexFunc(shipped.Streams, func(other Stream) bool { return reflect.DeepEqual(s, other) })
		if i >= 0 && (!inputKinds[s.Input].readsFlow || e.recipe.Flow == shipped.Flow) {
			bag.bags[stream] = bundled.content.Streams[i].Negatives
			continue
		}
		if bag.bags[stream], err = e.noiseFeatures(ctx, stream); err != nil {
			return NegativeBag{}, err
		}
		bag.Noise = append(bag.Noise, s.Input)
	}
	return bag, nil
}

// spread returns n items at even steps, or all of them if there are no more.
func spread[T any](items []T, n int) (chosen []T) {
	n = min(n, len(items))
	for i := range n {
		chosen = append(chosen, items[(2*i+1)*len(items)/(2*n)])
	}
	return chosen
}

func (e *Extractor) negativesFrom(ctx context.Context, videos []string) (NegativeBag, error) {
	bags := e.newBags(0)
	for features, err := range e.ExtractAll(ctx, spread(videos, negativeCount)) {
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

func (e *Extractor) noiseFeatures(ctx context.Context, stream int) ([][]float32, error) {
	bag, net := make([][]float32, negativeCount), e.nets[stream]
	if err := net.load(ctx); err != nil {
		return nil, err
	}
	var tasks errgroup.Group
	tasks.SetLimit(cap(e.budget))
	for i := range bag {
		tasks.Go(func() (err error) {
			bag[i], err = net.run(ctx, &e.recipe.Flow, noise(&net.stream, &e.recipe.Flow, rand.New(rand.NewPCG(0, uint64(i)))))
			return err
		})
	}
	if err := tasks.Wait(); err != nil {
		return nil, err
	}
	pooling.Normalise(bag)
	return bag, nil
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
