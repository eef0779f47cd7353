package actionrec

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"actionrec/cnn"
	"actionrec/internal/vec"
	"actionrec/models"
)

// A lazyNet is the network of one or more streams, loaded while the first video decodes.
type lazyNet struct {
	stream  Stream // any of them
	layers  []string
	streams []int // each layer's place in the recipe
	store   models.Store
	budget  budget

	loading sync.Mutex
	net     *cnn.Net
}

func (s Stream) sameButForLayer(other Stream) bool {
	s.Layer = other.Layer
	return reflect.DeepEqual(s, other)
}

// load does nothing once it has succeeded.
func (n *lazyNet) load(ctx context.Context) error {
	n.loading.Lock()
	defer n.loading.Unlock()
	if n.net != nil {
		return nil
	}
	return n.budget.do(func(*worker) error { return n.open(ctx) })
}

func (n *lazyNet) open(ctx context.Context) error {
	s := &n.stream
	path, err := n.store.Graph(ctx, s.Network, n.layers, s.Ranges)
	if err != nil {
		return err
	}
	if n.net, err = openNet(path, s.Network, n.layers); err != nil {
		return fmt.Errorf("network %s: %w", s.Network.Name, err)
	}
	return nil
}

// run needs the network loaded. With several moments, each layer holds their features one after another.
func (n *lazyNet) run(ctx context.Context, f *FlowRecipe, moments ...moment) (layers [][]float32, err error) {
	err = n.budget.do(func(w *worker) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		input := n.stream.input(w, f, moments[0])
		if len(moments) > 1 {
			w.window.Reshape(input.Channels, input.Height, input.Width)
			copy(w.window.Values, input.Values)
			for _, m := range moments[1:] {
				w.window.Values = append(w.window.Values, n.stream.input(w, f, m).Values...)
			}
			input = &w.window
		}
		layers, err = runLayers(n.net, input)
		if err != nil {
			return fmt.Errorf("network %s: %w", n.stream.Network.Name, err)
		}
		return nil
	})
	return layers, err
}

// MaxFeatures is the most values that a layer may have: ten times VGG's pool5.
const MaxFeatures = 1 << 18

func openNet(graph string, n models.Network, layers []string) (*cnn.Net, error) {
	var outputs []string
	for _, layer := range layers {
		outputs = append(outputs, n.Output(layer))
	}
	return cnn.Open(graph, n.Input, outputs)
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

func (n *lazyNet) close() {
	n.loading.Lock()
	defer n.loading.Unlock()
	if n.net != nil {
		n.net.Close()
	}
	n.net = nil
}
