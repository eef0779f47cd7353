package models

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"actionrec/internal/onnx"
)

// A builder writes a network's graph, in float or, given ranges, in 8 bits.
// After an error, or once the wanted layers are out, it writes nothing more.
type builder struct {
	*weights
	out         *onnx.Writer
	ranges      Ranges
	wanted      []string
	activations []string
	unpacked    bool // float products from here on: see [builder.linear]
	unnamed     int  // tensors so far
	err         error
}

// A value is a tensor in the graph.
type value struct {
	name     string
	channels int
	scale    float32 // of its 8-bit form
	limits   string  // the activation whose range it is quantised to
}

// build writes a graph whose outputs are the given layers or activations, flattened.
// It returns the activations that an 8-bit graph of those layers needs ranges for.
func build(out onnx.Files, w *weights, channels int, layers []string, ranges Ranges) ([]string, error) {
	b := &builder{weights: w, out: onnx.Begin(out, GraphInput, channels), ranges: ranges, wanted: slices.Clone(layers)}
	input := value{name: b.out.Node("Identity", "pixels", []string{GraphInput}), channels: channels, limits: InputActivation}
	switch w.family {
	case resnetFamily:
		b.resnet(b.activation(input))
	case vggFamily:
		b.vgg(b.activation(input))
	case xclipFamily:
		b.xclip(input)
	}
	if !b.done() {
		b.fail("it has no layer %s", strings.Join(b.wanted, " or "))
	}
	if b.err != nil {
		return nil, b.err
	}
	return b.activations, b.out.Flush()
}

func (b *builder) done() bool { return b.err != nil || len(b.wanted) == 0 }

func (b *builder) fail(format string, arguments ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, arguments...)
	}
}

// node adds an operator that keeps the number of channels.
func (b *builder) node(op, name string, inputs []value, attributes ...onnx.Attribute) value {
	if b.done() {
		return value{}
	}
	var names []string
	for _, input := range inputs {
		names = append(names, input.name)
	}
	return value{name: b.out.Node(op, name+"/"+op, names, attributes...), channels: inputs[0].channels, limits: name}
}

// layer makes x an output, if it is wanted under that name.
func (b *builder) layer(name string, x value) {
	if i := slices.Index(b.wanted, name); i >= 0 && b.err == nil {
		b.wanted = slices.Delete(b.wanted, i, i+1)
		b.out.Output(b.out.Node("Flatten", name, []string{x.name}))
	}
}

// activation marks a tensor that an 8-bit graph quantises.
func (b *builder) activation(x value) value {
	if b.done() {
		return value{}
	}
	b.activations = append(b.activations, x.limits)
	b.layer(x.limits, x)
	return b.quantise(x)
}

func (b *builder) relu(x value) value { return b.activation(b.node("Relu", x.limits, []value{x})) }

func (b *builder) largest(name string, x value, side, pad int) value {
	return b.node("MaxPool", name, []value{x},
		onnx.Ints("kernel_shape", side, side), onnx.Ints("strides", 2, 2), onnx.Ints("pads", pad, pad, pad, pad))
}

func (b *builder) maxPool(name string, x value, side, pad int) value {
	y := b.largest(name, x, side, pad)
	// With the range of its input, it runs on the 8-bit values as they are.
	y.limits = x.limits
	return b.quantise(y)
}

// conv adds a convolution that keeps the size, apart from its stride. norm names a batch norm to fold in, if any.
func (b *builder) conv(name, norm string, x value, stride int) value {
	kernel := b.load(name+".weight", 4)
	if b.done() {
		return value{}
	}
	if kernel.shape[1] == 3 && x.limits == InputActivation {
		kernel = spreadOver(kernel, x.channels)
	}
	return b.convolve(name, norm, x, kernel, stride, kernel.shape[2]/2)
}

// dense adds a fully connected layer, as a convolution over the whole of a side-by-side input.
func (b *builder) dense(name string, x value, side int) value {
	if name == "" {
		b.fail("it has no layer %s", strings.Join(b.wanted, " or "))
	}
	kernel := b.load(name+".weight", 0)
	if b.done() {
		return value{}
	}
	kernel.shape = []int{kernel.shape[0], len(kernel.values) / kernel.shape[0] / (side * side), side, side}
	return b.convolve(name, "", x, kernel, 1, 0)
}

func (b *builder) convolve(name, norm string, x value, kernel tensor, stride, pad int) value {
	outputs := kernel.shape[0]
	if kernel.shape[1] != x.channels {
		b.fail("layer %s takes %d channels but is given %d, so this is not a plain ResNet or VGG-16", name, kernel.shape[1], x.channels)
	}
	bias := make([]float32, outputs)
	if b.has(name + ".bias") {
		bias = b.vector(name+".bias", outputs)
	}
	if norm != "" {
		b.foldNorm(norm, kernel, bias)
	}
	if b.err != nil {
		return value{}
	}
	y := b.node("Conv", name, append([]value{x}, b.parameters(name, kernel, bias, x.scale)...),
		onnx.Ints("strides", stride, stride), onnx.Ints("pads", pad, pad, pad, pad))
	y.channels = outputs
	return y
}

func (b *builder) foldNorm(norm string, kernel tensor, bias []float32) {
	const epsilon = 1e-5 // PyTorch's
	n := len(bias)
	gain, shift := b.vector(norm+".weight", n), b.vector(norm+".bias", n)
	mean, variance := b.vector(norm+".running_mean", n), b.vector(norm+".running_var", n)
	for o, filter := range kernel.filters() {
		factor := gain[o] / float32(math.Sqrt(float64(variance[o])+epsilon))
		bias[o] = (bias[o]-mean[o])*factor + shift[o]
		for i := range filter {
			filter[i] *= factor
		}
	}
}

// load returns a tensor of the given rank, or of any if that is 0.
func (b *builder) load(name string, rank int) tensor {
	if b.done() {
		return tensor{}
	}
	t, err := b.tensor(name)
	if err != nil {
		b.err = err
	} else if rank > 0 && len(t.shape) != rank {
		b.fail("tensor %s has shape %v, so this is not a plain ResNet or VGG-16", name, t.shape)
	}
	return t
}

func (b *builder) vector(name string, n int) []float32 {
	t := b.load(name, 1)
	if len(t.values) != n {
		b.fail("tensor %s has %d values, not %d", name, len(t.values), n)
		return make([]float32, n)
	}
	return t.values
}

// filters returns the weights of each output channel.
func (t tensor) filters() [][]float32 {
	return slices.Collect(slices.Chunk(t.values, len(t.values)/t.shape[0]))
}

// spreadOver adapts a colour kernel to another number of channels, keeping its response to grey.
func spreadOver(kernel tensor, channels int) tensor {
	if channels == 3 {
		return kernel
	}
	spread := tensor{shape: []int{kernel.shape[0], channels, kernel.shape[2], kernel.shape[3]}}
	for _, filter := range kernel.filters() {
		n := len(filter) / 3
		for i := range channels * n {
			spread.values = append(spread.values, (filter[i%n]+filter[n+i%n]+filter[2*n+i%n])/float32(channels))
		}
	}
	return spread
}
