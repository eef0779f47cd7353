package stream

import (
	"context"
	"math/rand/v2"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/video"
)

// Noise returns normalised features of seeded white noise, as a negative bag for each stream that has a network or is a user's own.
func (e *Extractor) Noise(ctx context.Context) ([][][]float32, error) {
	bags, count := make([][][]float32, len(e.Recipe.Streams)), e.Recipe.NegativeCount()
	if e.Recipe.ReadsBags() {
		random := rand.New(rand.NewPCG(0, 0))
		bags[0] = vec.Matrix(count, e.Recipe.Streams[0].Length)
		for _, feature := range bags[0] {
			for i := range feature {
				feature[i] = float32(random.NormFloat64())
			}
		}
	}
	for _, s := range e.streams {
		n, is := s.stream.(interface {
			ofNoise(context.Context, *rand.Rand) ([][]float32, error)
		})
		if !is {
			continue
		}
		features := engine.InOrder(ctx, e.Engine, vec.Evenly(count, count), func(ctx context.Context, seed, _ int) ([][]float32, error) {
			return n.ofNoise(ctx, rand.New(rand.NewPCG(0, uint64(seed))))
		})
		for layers, err := range features {
			if err != nil {
				return nil, err
			}
			for layer, feature := range layers {
				bags[s.places[layer]] = append(bags[s.places[layer]], feature)
			}
		}
	}
	return e.Recipe.Normalised(bags), nil
}

// ofNoise runs the network on square frames of random colours, or a stack of random vectors within the bound.
func (n *network) ofNoise(ctx context.Context, random *rand.Rand) ([][]float32, error) {
	var input networkInput
	if f := n.flow; n.ReadsFlow() {
		size := f.Size.For(1)
		for range f.Pairs {
			field := flow.NewField(size.X, size.Y)
			for i := range field.X {
				field.X[i], field.Y[i] = (2*random.Float32()-1)*f.Stacking.Bound, (2*random.Float32()-1)*f.Stacking.Bound
			}
			input.stack = append(input.stack, flow.NewPair(field, 1))
		}
	} else {
		size := n.Size.For(1)
		for range max(n.Network.Snippet.Length, 1) {
			frame := &video.RGB{Width: size.X, Height: size.Y, Pix: make([]uint8, 3*size.X*size.Y)}
			for i := range frame.Pix {
				frame.Pix[i] = uint8(random.Uint32())
			}
			input.frames = append(input.frames, frame)
		}
	}
	if err := n.Load(ctx); err != nil {
		return nil, err
	}
	return n.run(ctx, input)
}
