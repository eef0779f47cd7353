package models

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"actionrec/cnn"
	"actionrec/internal/onnx"
	"actionrec/internal/reference"
	"actionrec/internal/vec"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// randomTensors returns the tensors that scripts/references gave PyTorch.
func randomTensors(network string) map[string]tensor {
	var all map[string]map[string]struct {
		Shape        []int
		Offset, Gain float32
	}
	must(0, json.Unmarshal(must(os.ReadFile("testdata/random.json")), &all))
	tensors := map[string]tensor{}
	for name, r := range all[network] {
		n := 1
		for _, side := range r.Shape {
			n *= side
		}
		tensors[name] = tensor{r.Shape, reference.Seeded(name, n, r.Offset, r.Gain)}
	}
	return tensors
}

func serialise(tensors map[string]tensor, prefix string, kind safetensors.DType) []byte {
	views := map[string]safetensors.TensorView{}
	for name, t := range tensors {
		var shape []uint64
		for _, side := range t.shape {
			shape = append(shape, uint64(side))
		}
		var values any = t.values
		if kind == safetensors.F16 {
			halves := make([]uint16, len(t.values))
			for i, value := range t.values {
				halves[i] = float16.Fromfloat32(value).Bits()
			}
			values = halves
		}
		views[prefix+name] = must(safetensors.NewTensorView(kind, shape, must(binary.Append(nil, binary.LittleEndian, values))))
	}
	return must(safetensors.Serialize(views, nil))
}

func run(t *testing.T, file []byte, n Network, layers []string, ranges Ranges, input *cnn.Image) [][]float32 {
	t.Helper()
	var graph bytes.Buffer
	must(0, WriteONNX(&graph, file, n, layers, ranges))
	path := filepath.Join(t.TempDir(), "graph.onnx")
	must(0, os.WriteFile(path, graph.Bytes(), 0o666))
	net := must(cnn.Open(path, n.Input, layers))
	defer net.Close()
	return must(net.Run(input))
}

func seededImage(channels, height, width int) *cnn.Image {
	return &cnn.Image{Channels: channels, Height: height, Width: width, Values: reference.Seeded("input", channels*height*width, 0, 2)}
}

func TestFloatMatchesPyTorch(t *testing.T) {
	want := reference.Load(t, "testdata/pytorch.safetensors")
	for _, c := range []struct {
		name, prefix  string
		kind          safetensors.DType
		height, width int
	}{
		{name: "resnet18", height: 192, width: 256},
		{name: "resnet50", height: 296, width: 168},
		{name: "vgg16", height: 224, width: 224},
		{"random-resnet152", "", safetensors.F32, 96, 128},
		{"random-resnet18", "module.backbone.", safetensors.F16, 224, 224},
		{"random-vgg16", "", safetensors.F32, 224, 224},
	} {
		t.Run(c.name, func(t *testing.T) {
			var file []byte
			if listed, ok := Listed(c.name); !ok {
				file = serialise(randomTensors(c.name), c.prefix, c.kind)
			} else if c.name == "vgg16" && !(Store{}).Has(listed.Network) {
				t.Skip("run `actionrec models pull vgg16` to check its real weights")
			} else {
				file = must(Store{}.Weights(t.Context(), listed.Network))
			}
			n := must(Describe(file))
			for i, got := range run(t, file, n, n.Layers, nil, seededImage(n.Channels, c.height, c.width)) {
				values := want[c.name+" "+n.Layers[i]].Values
				size := reference.Distance(values, make([]float32, len(values)))
				if cosine := vec.Cosine(got, values); !(cosine >= 0.9999) || reference.Distance(got, values) > size/100 {
					t.Errorf("%s: cosine %.6f, off by %g of %g", n.Layers[i], cosine, reference.Distance(got, values), size)
				}
			}
		})
	}
}

func TestEightBitsFollowFloat(t *testing.T) {
	for _, name := range []string{"random-resnet18", "random-vgg16"} {
		file := serialise(randomTensors(name), "", safetensors.F32)
		n := must(Describe(file))
		input, ranges := seededImage(n.Channels, 224, 224), Ranges{}
		names := must(build(onnx.Files{Model: io.Discard}, must(parseWeights(file)), n.Channels, n.Layers, nil))
		for i, values := range run(t, file, n, names, nil, input) {
			ranges[names[i]] = [2]float32{slices.Min(values), slices.Max(values)}
		}
		want := run(t, file, n, n.Layers, nil, input)
		for i, got := range run(t, file, n, n.Layers, ranges, input) {
			if cosine := vec.Cosine(got, want[i]); !(cosine > 0.99) || slices.Equal(got, want[i]) {
				t.Errorf("%s %s: cosine %.4f", name, n.Layers[i], cosine)
			}
		}
	}
}

// Extreme weights on extreme inputs overflow 16-bit sums, on a CPU without VNNI, unless weights keep to 7 bits.
func TestEightBitProductsCannotSaturate(t *testing.T) {
	var graph bytes.Buffer
	b := builder{out: onnx.Extend(&graph), ranges: Ranges{}}
	b.parameters("conv", tensor{[]int{1, 4, 1, 1}, []float32{3, 3, -3, -3}}, []float32{0}, 1)
	must(0, b.out.Flush())
	largest := int8(math.MaxInt16 / (2 * 255))
	if !bytes.Contains(graph.Bytes(), []byte{byte(largest), byte(largest), byte(-largest), byte(-largest)}) {
		t.Errorf("the largest weights are not ±%d", largest)
	}
}

func TestColourWeightsSpreadOverAnyChannels(t *testing.T) {
	file := serialise(randomTensors("random-vgg16"), "", safetensors.F32)
	n, grey := must(Describe(file)), seededImage(1, 224, 224)
	var features [][]float32
	for _, n.Channels = range []int{3, 1, 10} {
		input := &cnn.Image{Channels: n.Channels, Height: 224, Width: 224, Values: slices.Repeat(grey.Values, n.Channels)}
		features = append(features, run(t, file, n, []string{"fc6"}, nil, input)[0])
		if d := reference.Distance(features[len(features)-1], features[0]); d > 1e-3 {
			t.Errorf("%d channels of grey: off by %g", n.Channels, d)
		}
	}
}

func TestOtherArchitecturesAreRefused(t *testing.T) {
	for want, change := range map[string]func(map[string]tensor){
		"no place":     func(m map[string]tensor) { m["layer2.0.se.fc1.weight"] = m["bn1.bias"] },
		"is missing":   func(m map[string]tensor) { delete(m, "layer3.1.bn2.running_var") },
		"channels":     func(m map[string]tensor) { m["layer1.0.conv2.weight"] = m["layer2.0.conv2.weight"] },
		"no ResNet":    func(m map[string]tensor) { delete(m, "layer4.0.conv1.weight") },
		"several":      func(m map[string]tensor) { m["flow.layer4.0.conv1.weight"] = m["bn1.bias"] },
		"values, not ": func(m map[string]tensor) { m["bn1.bias"] = m["fc.bias"] },
	} {
		tensors := randomTensors("random-resnet18")
		change(tensors)
		file := serialise(tensors, "", safetensors.F32)
		n, err := Describe(file)
		if err == nil {
			err = WriteONNX(io.Discard, file, n, n.Layers, nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzWeights(f *testing.F) {
	tiny := map[string]tensor{}
	for _, layer := range []string{"", "layer4.0."} {
		for _, i := range "12" {
			tiny[layer+"conv"+string(i)+".weight"] = tensor{[]int{1, 1, 1, 1}, []float32{1}}
			for _, part := range []string{"weight", "bias", "running_mean", "running_var"} {
				tiny[layer+"bn"+string(i)+"."+part] = tensor{[]int{1}, []float32{1}}
			}
		}
	}
	f.Add(serialise(tiny, "", safetensors.F32))
	f.Fuzz(func(t *testing.T, file []byte) {
		n, err := Describe(file)
		if err != nil || n.Format != Safetensors {
			return
		}
		var graph bytes.Buffer
		if WriteONNX(&graph, file, n, n.Layers, nil) == nil && !bytes.Contains(graph.Bytes(), []byte(n.Layers[0])) {
			t.Error("the graph lacks its layer")
		}
	})
}
