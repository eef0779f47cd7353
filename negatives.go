package actionrec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"actionrec/flow"
	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/video"
)

// usualNegatives is the size of the negative bag in the SVM pooling paper.
const usualNegatives = 50

func (r Recipe) negativeCount() int { return cmp.Or(r.Negatives, usualNegatives) }

// A NegativeBag holds each network stream's features of footage that shows none of the actions.
type NegativeBag struct {
	bags [][][]float32 // normalised
	// Noise lists the streams whose features are of white noise.
	Noise []Input
}

// Negatives returns a bag spread evenly over the given videos. With none, a stream of the
// default recipe gets the bundled model's bag, and any other stream gets seeded white noise.
func (e *Extractor) Negatives(ctx context.Context, videos []string) (NegativeBag, error) {
	if len(videos) > 0 && e.recipe.HasNegatives() {
		return e.negativesFrom(ctx, videos)
	}
	if len(e.nets) == 0 {
		return e.NoiseNegatives(ctx)
	}
	bundled, err := Bundled()
	if err != nil {
		return NegativeBag{}, err
	}
	bag, count := NegativeBag{bags: make([][][]float32, len(e.recipe.Streams))}, e.recipe.negativeCount()
	for stream := range e.recipe.Streams {
		if i := bundled.Recipe().find(e.recipe, stream); i >= 0 && e.recipe.hasNegatives(stream) {
			if bag.bags[stream] = vec.Spread(bundled.content.Streams[i].Negatives, count); len(bag.bags[stream]) < count {
				return NegativeBag{}, errFewNegatives(len(bag.bags[stream]), count)
			}
		}
	}
	return e.fillWithNoise(ctx, bag)
}

// NoiseNegatives returns a bag of seeded white noise, in frames and in flow.
func (e *Extractor) NoiseNegatives(ctx context.Context) (NegativeBag, error) {
	if r := e.recipe; r.readsBags() && r.hasNegatives(0) {
		return NegativeBag{r.normalised([][][]float32{noiseBag(r.negativeCount(), r.Streams[0].Length)}), []Input{Bags}}, nil
	}
	return e.fillWithNoise(ctx, NegativeBag{bags: make([][][]float32, len(e.recipe.Streams))})
}

func (e *Extractor) fillWithNoise(ctx context.Context, bag NegativeBag) (NegativeBag, error) {
	for _, net := range e.nets {
		noise := sync.OnceValues(func() ([][][]float32, error) { return e.noiseFeatures(ctx, net) })
		for layer, stream := range net.streams {
			if bag.bags[stream] != nil {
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

func (e *Extractor) negativesFrom(ctx context.Context, videos []string) (NegativeBag, error) {
	bags, count := make([][][]float32, len(e.recipe.Streams)), e.recipe.negativeCount()
	var jobs []job
	for _, clip := range Clips(vec.Spread(videos, count)...) {
		jobs = append(jobs, job{Clip: clip, noMotion: true})
	}
	for features, err := range e.extractAll(ctx, jobs) {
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
		if e.recipe.hasNegatives(stream) && len(bag) < e.recipe.Negatives {
			return NegativeBag{}, errFewNegatives(len(bag), count)
		}
		bags[stream] = vec.Spread(bag, count)
	}
	return NegativeBag{bags: e.recipe.normalised(bags)}, nil
}

func errFewNegatives(found, wanted int) error {
	return fmt.Errorf("the negative bag has %d features to draw on; for %d, give more unrelated videos or ask for white noise", found, wanted)
}

var errLayerLength = errors.New("a layer's length changes with the frame's shape; choose a pooled layer")

// noiseFeatures returns a normalised bag for each of a network's layers.
func (e *Extractor) noiseFeatures(ctx context.Context, net *lazyNet) ([][][]float32, error) {
	if err := net.load(ctx); err != nil {
		return nil, err
	}
	count := e.recipe.negativeCount()
	bags := slices.Collect(slices.Chunk(make([][]float32, len(net.Layers)*count), count))
	var tasks errgroup.Group
	tasks.SetLimit(cap(e.budget))
	for i := range count {
		tasks.Go(func() error {
			layers, err := net.run(ctx, &e.recipe.Flow, noise(&net.stream, &e.recipe.Flow, rand.New(rand.NewPCG(0, uint64(i)))))
			pooling.Normalise(layers)
			for layer, feature := range layers {
				bags[layer][i] = feature
			}
			return err
		})
	}
	return bags, tasks.Wait()
}

// noise returns a square frame of random colours, or a stack of random vectors within the bound.
func noise(s *Stream, f *FlowRecipe, random *rand.Rand) (m moment) {
	if !inputKinds[s.Input].readsFlow {
		size := s.Size.For(1)
		m.frame = &video.RGB{Width: size.X, Height: size.Y, Pix: make([]uint8, 3*size.X*size.Y)}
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
