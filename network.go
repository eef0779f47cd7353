package actionrec

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"actionrec/cnn"
	"actionrec/internal/vec"
	"actionrec/models"
	"actionrec/video"
)

// A lazyNet is the network of one or more streams, loaded while the first video decodes.
type lazyNet struct {
	*keptNet
	stream  Stream // any of them
	streams []int  // each layer's place in the recipe
}

// lazyNets runs the layers of one network on one input together.
func lazyNets(recipe Recipe, shared *Shared, options Options) (nets []*lazyNet) {
	for i, s := range recipe.Streams {
		if s.isMotion() {
			continue
		}
		at := slices.IndexFunc(nets, func(n *lazyNet) bool { return n.stream.sameButForLayer(s) })
		if at < 0 {
			at, nets = len(nets), append(nets, &lazyNet{stream: s})
		}
		nets[at].streams = append(nets[at].streams, i)
	}
	for _, net := range nets {
		var layers []string
		for _, stream := range net.streams {
			layers = append(layers, recipe.Streams[stream].Layer)
		}
		net.keptNet = shared.keep(options.Store, graph{net.stream.Network, layers, net.stream.Ranges, options.CNNDevice == CUDA})
	}
	return nets
}

func (s Stream) sameButForLayer(other Stream) bool {
	s.Layer = other.Layer
	return reflect.DeepEqual(s, other)
}

// run needs the network loaded. With several moments, each layer holds their features one after another.
func (n *lazyNet) run(ctx context.Context, f *FlowRecipe, moments ...moment) (layers [][]float32, err error) {
	var input *cnn.Image
	run := func() error {
		if layers, err = runLayers(n.net, input); err != nil {
			return fmt.Errorf("network %s: %w", n.Network.Name, err)
		}
		return nil
	}
	err = n.budget.do(func(w *worker) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if input = n.stream.input(w, f, moments[0]); len(moments) > 1 {
			w.window.Reshape(input.Channels, input.Height, input.Width)
			copy(w.window.Values, input.Values)
			for _, m := range moments[1:] {
				w.window.Values = append(w.window.Values, n.stream.input(w, f, m).Values...)
			}
			input = &w.window
		}
		if n.OnGPU {
			// The worker, and its buffers, go on to other work while the GPU has this.
			input = &cnn.Image{Channels: input.Channels, Height: input.Height, Width: input.Width, Values: slices.Clone(input.Values)}
			return nil
		}
		return run()
	})
	if err == nil && n.OnGPU {
		err = run()
	}
	return layers, err
}

// runWindow is run for a network that takes several frames at once. It sets its streams' bags.
func (n *lazyNet) runWindow(ctx context.Context, frames []*video.RGB, bags [][][]float32) error {
	moments := make([]moment, len(frames))
	for i, frame := range frames {
		moments[i].frame = frame
	}
	layers, err := n.run(ctx, nil, moments...)
	for layer, values := range layers {
		bags[n.streams[layer]] = slices.Collect(slices.Chunk(values, len(values)/len(frames)))
	}
	return err
}

// MaxFeatures is the most values that a layer may have: ten times VGG's pool5.
const MaxFeatures = 1 << 18

// A graph is what to make of a network, and where to run it.
type graph struct {
	Network models.Network
	Layers  []string
	Ranges  models.Ranges
	OnGPU   bool
}

func (g graph) open(path string) (*cnn.Net, error) {
	var outputs []string
	for _, layer := range g.Layers {
		outputs = append(outputs, g.Network.Output(layer))
	}
	if g.OnGPU {
		return cnn.OpenCUDA(path, g.Network.Input, outputs, gpuBatch(g.Network))
	}
	return cnn.Open(path, g.Network.Input, outputs)
}

func runLayers(net *cnn.Net, input *cnn.Image) ([][]float32, error) {
	layers, err := net.Run(input)
	if err != nil {
		return nil, err
	}
	for _, values := range layers {
		if len(values) == 0 || len(values) > MaxFeatures {
			return nil, fmt.Errorf("a layer has %d values, and must have 1 to %d", len(values), MaxFeatures)
		}
		if !vec.Finite(values) {
			return nil, errors.New("a layer holds values that are not finite")
		}
	}
	return layers, nil
}
