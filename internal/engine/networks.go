package engine

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"actionrec/cnn"
	"actionrec/internal/vec"
	"actionrec/models"
	"actionrec/recipe"
)

// A NetworkSpec is which layers of a network to read, and how to run it.
type NetworkSpec struct {
	Network models.Network
	Layers  []string
	Ranges  models.Ranges
	OnGPU   bool
	// Threads, if set, is how many each run on the CPU is spread over: see [Engine.Hurried].
	Threads int
}

// gpuBatch is how many images go to a GPU at once.
const gpuBatch = 32

// Open loads the ONNX file that was built for the spec.
func (s NetworkSpec) Open(path string) (*cnn.Net, error) {
	net, err := s.open(path)
	if snippet := s.Network.Snippet; err == nil && snippet.TimeFirst {
		net.SecondAxis = snippet.Length
	} else if err == nil && snippet.Length > 0 {
		net.SecondAxis = s.Network.Channels
	}
	return net, err
}

func (s NetworkSpec) open(path string) (*cnn.Net, error) {
	var outputs []string
	for _, layer := range s.Layers {
		outputs = append(outputs, s.Network.Output(layer))
	}
	switch n := s.Network; {
	case !s.OnGPU && s.Threads > 0:
		return cnn.OpenForOneRun(path, n.Input, outputs, s.Threads)
	case !s.OnGPU:
		return cnn.Open(path, n.Input, outputs)
	case n.Format != models.Safetensors || n.Window > 0:
		// A user's own file may allow only one image, and a network that reads several frames takes a batch to be those.
		return cnn.OpenCUDA(path, n.Input, outputs, 1)
	default:
		return cnn.OpenCUDA(path, n.Input, outputs, gpuBatch)
	}
}

// A Network is loaded on first use, and stays so until its [Shared] is closed.
type Network struct {
	NetworkSpec
	engine *Engine

	loading sync.Mutex
	net     *cnn.Net
}

// Network returns the one copy of a network.
func (e *Engine) Network(spec NetworkSpec) *Network {
	if e.hurried && !spec.OnGPU {
		const most = 4 // on more, a product of floats is split so finely that its sums change order
		spec.Threads = min(e.Threads, most)
	}
	key, _ := json.Marshal(spec) // a valid recipe has only finite numbers
	kept, _ := e.Shared.networks.LoadOrStore(string(key), &Network{NetworkSpec: spec, engine: e})
	return kept.(*Network)
}

// Load does nothing once it has succeeded. It holds no thread while the weights download.
func (n *Network) Load(ctx context.Context) error {
	n.loading.Lock()
	defer n.loading.Unlock()
	if err := n.open(ctx); !errors.Is(err, models.ErrNotDownloaded) {
		return err
	}
	if err := n.engine.Store.Download(ctx, n.Network, n.Layers...); err != nil {
		return err
	}
	return n.open(ctx)
}

// Warm is [Network.Load] for a network that may turn out not to be needed. It downloads nothing, and leaves any failure for Load to report.
func (n *Network) Warm(ctx context.Context) {
	if n.loading.TryLock() {
		defer n.loading.Unlock()
		_ = n.open(ctx)
	}
}

func (n *Network) open(ctx context.Context) error {
	if n.net != nil {
		return nil
	}
	return n.engine.Compute(ctx, func(*Buffers) error {
		path, err := n.engine.Store.ONNXFile(ctx, n.Network, n.Layers, n.Ranges)
		if err != nil {
			return err
		}
		n.net, err = n.Open(path)
		return n.named(err)
	})
}

func (n *Network) named(err error) error {
	if err != nil {
		return fmt.Errorf("network %s: %w", n.Network.Name, err)
	}
	return nil
}

func (n *Network) close() {
	n.loading.Lock()
	defer n.loading.Unlock()
	if n.net != nil {
		n.net.Close()
	}
	n.net = nil
}

// Run has an input rendered, in the thread's buffers if it likes, and returns each layer's values. The network must be loaded.
func (n *Network) Run(ctx context.Context, render func(*Buffers) *cnn.Image) (layers [][]float32, err error) {
	var input cnn.Image
	err = n.engine.computeOn(ctx, max(n.Threads, 1), func(buffers *Buffers) error {
		if input = *render(buffers); n.OnGPU {
			input.Values = slices.Clone(input.Values) // the thread and its buffers go on to other work while the GPU has this
		} else {
			layers, err = n.net.Run(&input)
		}
		return n.named(err)
	})
	if err == nil && n.OnGPU {
		layers, err = n.net.Run(&input)
		err = n.named(err)
	}
	return layers, err
}

// CheckFeatures reports layers that cannot serve as a stream's features.
func CheckFeatures(layers [][]float32) error {
	for _, values := range layers {
		if len(values) == 0 || len(values) > recipe.MaxFeatures {
			return fmt.Errorf("a layer has %d values, and must have 1 to %d", len(values), recipe.MaxFeatures)
		}
		if !vec.Finite(values) {
			return errors.New("a layer holds values that are not finite")
		}
	}
	return nil
}
