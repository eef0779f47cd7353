package stream

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"actionrec/cnn"
	"actionrec/internal/engine"
	"actionrec/recipe"
	"actionrec/video"
)

// A network is the stream that gives each sample one feature for each of a network's layers.
type network struct {
	recipe.Stream
	flow   recipe.Flow
	render renderer
	net    *engine.Network
	check  func(layers [][]float32) error
}

// networkOf returns the constructor for an input of three channels, or of some for each pair of flow.
func networkOf(render renderer, readsFlow bool, channelsOfAPair int) constructor {
	return func(e *Extractor, s recipe.Stream, layers []string) (stream, error) {
		if s.ReadsFlow() != readsFlow || s.IsMotion() || !s.ReadsSamples() {
			return nil, errSettings(s)
		}
		if e.Recipe.Follow && !readsFlow && s.Network.Snippet.Length > 0 {
			return nil, fmt.Errorf("network %s has a time axis, so it reads whole frames and cannot follow the action", s.Network.Name)
		}
		takes := s.Network.Channels
		if channelsOfAPair > 0 {
			takes *= s.Network.Snippet.Span()
		}
		if channels := cmp.Or(channelsOfAPair*e.Recipe.Flow.Pairs, 3); channels != takes {
			return nil, fmt.Errorf("network %s takes %d channels, but the input %s has %d", s.Network.Name, takes, s.Input, channels)
		}
		spec := engine.NetworkSpec{Network: s.Network, Layers: layers, Ranges: s.Ranges, OnGPU: e.CNNDevice == engine.CUDA}
		n := &network{s, e.Recipe.Flow, render, e.Network(spec), engine.CheckFeatures}
		if s.Network.Window > 0 {
			return frameGroups{n}, nil
		}
		return n, nil
	}
}

func errSettings(s recipe.Stream) error {
	return fmt.Errorf("the stream that reads %s has the settings of another", s.Input)
}

// Load readies the network.
func (n *network) Load(ctx context.Context) error { return n.net.Load(ctx) }

func (n *network) warm(ctx context.Context) { n.net.Warm(ctx) }

// inputs returns what gives each sample's input, once the network has loaded. It loads while the first video decodes.
func (n *network) inputs(s *Series) func(video.Sample) future[networkInput] {
	loaded := once(s.Pass, n, func() func() error { return sync.OnceValue(func() error { return n.Load(s.ctx) }) })
	if !n.ReadsFlow() {
		frameOf := s.needColour(n.Size)
		if snippet := n.Network.Snippet; snippet.Length > 0 {
			s.plan.Snippet = video.Snippet{Length: snippet.Length, Stride: snippet.Stride, Size: n.Size}
		}
		return func(sample video.Sample) future[networkInput] {
			input := networkInput{frames: []*video.RGB{frameOf(sample)}}
			if n.Network.Snippet.Length > 0 && len(sample.Snippet) > 0 {
				input.frames = sample.Snippet
			}
			return func() (networkInput, error) { return input, loaded() }
		}
	}
	stackOf := s.needFlow()
	return func(sample video.Sample) future[networkInput] {
		stack := stackOf(sample)
		return func() (networkInput, error) {
			pairs, err := stack() // there is no need to wait for the network first
			return networkInput{stack: pairs}, cmp.Or(err, loaded())
		}
	}
}

func (n *network) observe(s *Series) (*plan, observer) {
	inputOf := n.inputs(s)
	return s.plan, func(sample video.Sample) future[any] {
		return then(inputOf(sample), func(input networkInput) (any, error) { return n.run(s.ctx, input) })
	}
}

func (n *network) accumulate(_ *Pass, _ int, put Sink) accumulator {
	return accumulator{finish: func() error { return nil }, add: func(observed any) error { return putLayers(put, observed.([][]float32), 1) }}
}

// putLayers takes layers that each hold the features of some samples, one after another.
func putLayers(put Sink, layers [][]float32, samples int) (err error) {
	for layer, values := range layers {
		for feature := range slices.Chunk(values, len(values)/samples) {
			err = cmp.Or(err, put(layer, feature))
		}
	}
	return err
}

// run needs the network loaded. With several inputs, each layer holds their features one after another.
func (n *network) run(ctx context.Context, inputs ...networkInput) ([][]float32, error) {
	layers, err := n.net.Run(ctx, func(buffers *engine.Buffers) *cnn.Image {
		first, all := n.picture(buffers, inputs[0]), &buffers.Images[2]
		if len(inputs) == 1 {
			return first
		}
		all.Reshape(first.Channels, first.Height, first.Width)
		copy(all.Values, first.Values)
		for _, input := range inputs[1:] {
			all.Values = append(all.Values, n.picture(buffers, input).Values...)
		}
		return all
	})
	if err != nil {
		return nil, err
	}
	if err := n.check(layers); err != nil {
		return nil, fmt.Errorf("network %s: %w", n.Network.Name, err)
	}
	return layers, nil
}
