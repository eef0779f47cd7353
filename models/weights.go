package models

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
)

type tensor struct {
	shape  []int
	values []float32
}

// A family is an architecture, known by a tensor whose name only it has.
type family string

const (
	resnetFamily family = "layer4.0.conv1.weight"
	vggFamily    family = "features.28.weight"
	xclipFamily  family = "mit.position_embedding"
)

// weights are the tensors of one network, named without the prefix that a training wrapper adds.
type weights struct {
	file   safetensors.SafeTensors
	prefix string
	family family
	read   map[string]bool
}

func parseWeights(data []byte) (*weights, error) {
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("not a valid safetensors file: %w", err)
	}
	var found []*weights
	for _, name := range file.Names() {
		for _, f := range []family{resnetFamily, vggFamily, xclipFamily} {
			if prefix, ok := strings.CutSuffix(name, string(f)); ok {
				found = append(found, &weights{file, prefix, f, map[string]bool{}})
			}
		}
	}
	switch len(found) {
	case 0:
		return nil, errors.New("it holds no ResNet or VGG-16 with timm's or torchvision's tensor names; export other networks as ONNX")
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("it holds several networks (%q, %q); save each stream in a file of its own", found[0].prefix, found[1].prefix)
}

func (w *weights) has(name string) bool {
	_, ok := w.file.Tensor(w.prefix + name)
	return ok
}

// firstOf returns the first of several names for a layer that the file uses, or "".
func (w *weights) firstOf(layers ...string) string {
	if i := slices.IndexFunc(layers, func(layer string) bool { return w.has(layer + ".weight") }); i >= 0 {
		return layers[i]
	}
	return ""
}

// unread returns a tensor under the given name that the graph left out, which means that the architecture is another one.
func (w *weights) unread(under string) string {
	for _, name := range w.file.Names() {
		if strings.HasPrefix(name, w.prefix+under) && !w.read[name] && !strings.HasSuffix(name, "num_batches_tracked") {
			return name
		}
	}
	return ""
}

var decoders = map[safetensors.DType]func([]byte) float32{
	safetensors.F16:  func(b []byte) float32 { return float16.Frombits(binary.LittleEndian.Uint16(b)).Float32() },
	safetensors.BF16: func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) },
	safetensors.F32:  func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) },
	safetensors.F64:  func(b []byte) float32 { return float32(math.Float64frombits(binary.LittleEndian.Uint64(b))) },
}

// tensor returns a copy, which is never empty.
func (w *weights) tensor(name string) (tensor, error) {
	name = w.prefix + name
	view, ok := w.file.Tensor(name)
	if !ok {
		return tensor{}, fmt.Errorf("tensor %q is missing", name)
	}
	w.read[name] = true
	decode, data := decoders[view.DType()], view.Data()
	if decode == nil || len(data) == 0 || len(view.Shape()) == 0 {
		return tensor{}, fmt.Errorf("tensor %q is not an array of floats", name)
	}
	size := int(view.DType().Size())
	t := tensor{values: make([]float32, len(data)/size)}
	for _, side := range view.Shape() {
		t.shape = append(t.shape, int(side))
	}
	for i := range t.values {
		t.values[i] = decode(data[i*size:])
	}
	return t, nil
}
