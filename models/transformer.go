package models

import (
	"fmt"
	"math"
	"slices"

	"actionrec/internal/vec"

	"actionrec/internal/onnx"
)

// Tokens here are tensors of shape [sequences, tokens, channels].

const headSize = 64

// op adds an operator whose output needs no name of its own. Constants come as values too.
func (b *builder) op(op string, inputs []value, attributes ...onnx.Attribute) value {
	b.unnamed++
	return b.node(op, fmt.Sprint(b.unnamed), inputs, attributes...)
}

func constant[T float32 | int8 | int64](b *builder, values []T, shape ...int) value {
	if b.unnamed++; b.done() {
		return value{}
	}
	return value{name: onnx.Constant(b.out, fmt.Sprint(b.unnamed), values, shape...)}
}

func (b *builder) integers(values ...int64) value { return constant(b, values, len(values)) }

func (b *builder) parameter(name string) value {
	t := b.load(name, 0)
	return constant(b, t.values, t.shape...)
}

func (b *builder) add(x, y value) value { return b.op("Add", []value{x, y}) }

// reshape takes 0 to keep a side, and -1 for the side that is left.
func (b *builder) reshape(x value, shape ...int64) value {
	return b.op("Reshape", []value{x, b.integers(shape...)})
}

func (b *builder) tokens(x value, start, end int64) value {
	return b.op("Slice", []value{x, b.integers(start), b.integers(end), b.integers(1)})
}

// sideOf returns the length of one axis, as a tensor.
func (b *builder) sideOf(x value, axis int) value {
	return b.op("Shape", []value{x}, onnx.Int("start", axis), onnx.Int("end", axis+1))
}

// positioned adds as many rows of a position embedding as there are tokens.
func (b *builder) positioned(x value, name string) value {
	rows := b.op("Slice", []value{b.parameter(name), b.integers(0), b.sideOf(x, 1), b.integers(-2)})
	return b.add(x, rows)
}

func (b *builder) layerNorm(name string, x value) value {
	return b.op("LayerNormalization", []value{x, b.parameter(name + ".weight"), b.parameter(name + ".bias")})
}

// linear adds a fully connected layer, and its bias if it has one.
func (b *builder) linear(name string, x value) value {
	kernel := b.load(name+".weight", 0)
	if b.done() {
		return value{}
	}
	filters, bias := kernel.filters(), make([]float32, kernel.shape[0])
	if b.has(name + ".bias") {
		bias = b.vector(name+".bias", len(bias))
	}
	inputs, outputs := len(filters[0]), len(filters)
	if b.ranges == nil {
		shape := []int{inputs, outputs}
		if b.unpacked {
			// ONNX Runtime may pack a plain matrix, and then sums in another order. With a third axis, every session gives the same bytes.
			shape = []int{1, inputs, outputs}
		}
		return b.add(b.op("MatMul", []value{x, constant(b, slices.Concat(vec.Transpose(filters)...), shape...)}), constant(b, bias, outputs))
	}
	rounded, scales := make([]int8, inputs*outputs), make([]float32, outputs)
	for o, filter := range filters {
		scales[o] = max(slices.Max(filter), -slices.Min(filter), 1e-12) / weightLimit
		for i, weight := range filter {
			rounded[i*outputs+o] = int8(math.Round(float64(weight / scales[o])))
		}
	}
	noZeroPoint := value{}
	return b.op(onnx.Contributed+"DynamicQuantizeMatMul", []value{x, constant(b, rounded, inputs, outputs), constant(b, scales, outputs), noZeroPoint, constant(b, bias, outputs)})
}

// attend lets each query token attend to the key tokens. A causal one sees no later token.
func (b *builder) attend(name string, queries, keys value, channels int, causal bool) value {
	attributes := []onnx.Attribute{onnx.Int("num_heads", channels/headSize)}
	if causal {
		attributes = append(attributes, onnx.Int("unidirectional", 1))
	}
	parts := []value{b.linear(name+".q_proj", queries), b.linear(name+".k_proj", keys), b.linear(name+".v_proj", keys)}
	return b.linear(b.firstOf(name+".out_proj", name+".proj"), b.op(onnx.Contributed+"MultiHeadAttention", parts, attributes...))
}

// feedForward adds to x two layers with CLIP's quick GELU between them.
func (b *builder) feedForward(norm, first, second string, x value) value {
	return b.add(x, b.linear(second, b.op(onnx.Contributed+"QuickGelu", []value{b.linear(first, b.layerNorm(norm, x))})))
}

func (b *builder) encoderMLP(layer string, x value) value {
	return b.feedForward(layer+"layer_norm2", layer+"mlp.fc1", layer+"mlp.fc2", x)
}

// encoder adds plain transformer layers, as many as the weights have.
func (b *builder) encoder(name string, x value, channels int, causal bool) value {
	for _, layer := range b.numbered(name+".encoder.layers.", "layer_norm1.weight") {
		normed := b.layerNorm(layer+"layer_norm1", x)
		x = b.encoderMLP(layer, b.add(x, b.attend(layer+"self_attn", normed, normed, channels, causal)))
	}
	return x
}

// numbered returns prefix0., prefix1. and so on, for as long as they hold a tensor.
func (b *builder) numbered(prefix, tensor string) (names []string) {
	for b.has(fmt.Sprint(prefix, len(names), ".", tensor)) {
		names = append(names, fmt.Sprint(prefix, len(names), "."))
	}
	return names
}
