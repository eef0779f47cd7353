package engine

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"actionrec/cnn"
	"actionrec/internal/atomicfile"
	"actionrec/models"
	"actionrec/recipe"
)

// MaxNetworkBytes is the most that one ONNX file can hold.
const MaxNetworkBytes = 2 << 30

// An Import describes a user's own network. Only the name and the path are needed.
type Import struct {
	Name, Path string
	// Layers are tensors of an ONNX graph, whose outputs are the default, or some of a ResNet's or VGG-16's layers.
	Layers []string
	// Mean and Std apply to values from 0 to 255. They default to ImageNet's for three channels, and to 128 for flow.
	Mean, Std []float32
	BGR       bool
	// Size is the side of the input, for an ONNX graph that leaves it open. The default is 224.
	Size int
	// Length is that of a time axis that the graph leaves open, by default 16. Stride is the step between its frames, by default 1.
	Length, Stride int
}

const usualSnippetLength = 16

// ImportNetwork checks that an ONNX or safetensors file runs, and adds a copy of it to the store.
func ImportNetwork(spec Import, store models.Store) (models.Network, error) {
	info, err := os.Stat(spec.Path)
	if err != nil {
		return models.Network{}, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxNetworkBytes {
		return models.Network{}, fmt.Errorf("%s: a network must be one file of at most 2 GiB", spec.Path)
	}
	file, err := os.ReadFile(spec.Path)
	if err != nil {
		return models.Network{}, err
	}
	n, err := spec.describe(file)
	if err == nil && n.Snippet.Length > 0 {
		err = tryNetwork(n, file, func(net *cnn.Net, blank *cnn.Image) error { return findAverages(&n, net, blank) })
	}
	if err == nil {
		err = tryNetwork(n, file, func(net *cnn.Net, blank *cnn.Image) error {
			layers, err := net.Run(blank)
			return cmp.Or(err, CheckFeatures(layers))
		})
	}
	if err == nil {
		err = store.Add(n, file)
	}
	if err != nil {
		return models.Network{}, fmt.Errorf("%s: %w", spec.Path, err)
	}
	return n, nil
}

func (spec Import) describe(file []byte) (models.Network, error) {
	n, err := models.Describe(file)
	if err != nil {
		return n, err
	}
	if n.Format == models.ONNX {
		s, err := cnn.Inspect(spec.Path)
		if err != nil {
			return n, fmt.Errorf("not safetensors, and not usable as ONNX: %w", err)
		}
		side := cmp.Or(spec.Size, recipe.UsualSide)
		n.Input, n.Layers, n.Channels, n.Width, n.Height = s.Input, s.Outputs, s.Channels, cmp.Or(s.Width, side), cmp.Or(s.Height, side)
		if s.HasTime {
			n.Snippet = models.Snippet{Length: cmp.Or(s.Length, spec.Length, usualSnippetLength), Stride: cmp.Or(spec.Stride, 1), TimeFirst: s.TimeFirst}
		}
	}
	if (spec.Length != 0 && spec.Length != n.Snippet.Length) || (spec.Stride != 0 && n.Snippet.Length == 0) {
		return n, errors.New("a stride needs an ONNX graph with a time axis, and a length one that leaves that axis open")
	}
	if spec.Size != 0 && (n.Width != spec.Size || n.Height != spec.Size) {
		return n, errors.New("a size can be chosen only for an ONNX graph that leaves it open")
	}
	if len(spec.Layers) > 0 {
		n.Layers = spec.Layers
	}
	n.Name, n.BGR, n.Mean, n.Std = spec.Name, spec.BGR, []float32{128}, []float32{128}
	if n.Channels == 3 {
		n.Mean, n.Std = models.ImageNetMean(), models.ImageNetStd()
		if n.BGR {
			slices.Reverse(n.Mean)
			slices.Reverse(n.Std)
		}
	} else {
		n.FlowPreset = "denseflow"
	}
	if len(spec.Mean) > 0 {
		n.Mean = spec.Mean
	}
	if len(spec.Std) > 0 {
		n.Std = spec.Std
	}
	if mean := slices.Max(n.Mean); (mean > 0 && mean < 1) || (slices.Min(n.Std) > 0 && slices.Max(n.Std) < 1) {
		return n, errors.New("the mean and the deviation apply to values from 0 to 255: multiply PyTorch's by 255")
	}
	if n.Channels != 3 && (n.Channels%2 != 0 || n.Channels == 0) {
		return n, fmt.Errorf("its input has %d channels, but frames have 3 and flow has 2 for each pair; it must be channels-first", n.Channels)
	}
	return n, n.Validate()
}

func findAverages(n *models.Network, net *cnn.Net, blank *cnn.Image) error {
	shapes, err := net.Shapes(blank)
	n.Averages = map[string]models.Average{}
	for i, shape := range shapes {
		if average, needed := n.AverageOf(shape); needed {
			n.Averages[n.Layers[i]] = average
		}
	}
	return err
}

// tryNetwork loads every layer, away from the original so that a file that depends on its neighbours fails now.
func tryNetwork(n models.Network, file []byte, try func(net *cnn.Net, blank *cnn.Image) error) error {
	draft, err := atomicfile.NewDraft(filepath.Join(os.TempDir(), "graph.onnx"))
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := models.WriteONNX(draft, file, n, n.Layers, nil); err != nil {
		return err
	}
	net, err := NetworkSpec{Network: n, Layers: n.Layers}.Open(draft.OpenPath())
	if err != nil {
		return fmt.Errorf("it must hold its own weights, and have the layers %q: %w", n.Layers, err)
	}
	defer net.Close()
	var blank cnn.Image
	blank.Reshape(n.InputChannels(), cmp.Or(n.Height, recipe.UsualSide), cmp.Or(n.Width, recipe.UsualSide))
	return try(net, &blank)
}
