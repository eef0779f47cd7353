package models

import (
	"math"
	"slices"

	"actionrec/internal/onnx"
)

// XCLIP names Ni et al.'s video and text network (2022), whose frames exchange messages in windows of [XCLIPWindow].
const (
	XCLIP       = "xclip"
	XCLIPWindow = 8
)

// X-CLIP's layers, each with one row for each frame of a window.
const (
	XCLIPFrames  = "xclip"         // the vision network's pooled output
	XCLIPVideo   = "xclip-video"   // their mean is the window's embedding
	XCLIPPatches = "xclip-patches" // their mean is what prompts are made from
)

// These two are graphs of their own, for [Store.ONNXFile].
const (
	// XCLIPText takes token numbers of shape [labels, 1, 1, tokens], and gives each label's embedding.
	XCLIPText = "text"
	// XCLIPPrompts takes [1, 1, patches + labels, embedding]: a window's patches and then
	// the labels' embeddings. It gives those embeddings as the window changes them.
	XCLIPPrompts = "prompts"
)

const (
	xclipSide, xclipPatch = 224, 32
	xclipAcross           = xclipSide / xclipPatch
	xclipPatches          = xclipAcross * xclipAcross
	visionChannels        = 768
	// XCLIPEmbedding is the length of a label's or a window's embedding.
	XCLIPEmbedding = 512
	// XCLIPTokens is the most that a label may have, with the two that begin and end it.
	XCLIPTokens = 77
)

func (b *builder) xclip(input value) {
	switch b.wanted[0] {
	case XCLIPText:
		b.xclipText(input)
	case XCLIPPrompts:
		b.xclipPrompts(input)
	default:
		b.xclipVision(input)
	}
}

func (b *builder) xclipVision(pixels value) {
	const name = "vision_model."
	// The patches do not overlap, so their convolution is one product.
	x := b.reshape(pixels, 0, 3, xclipAcross, xclipPatch, xclipAcross, xclipPatch)
	x = b.reshape(b.op("Transpose", []value{x}, onnx.Ints("perm", 0, 2, 4, 1, 3, 5)), 0, xclipPatches, -1)
	x = b.linear(name+"embeddings.patch_embedding", x)
	class := b.add(b.op("Mul", []value{b.tokens(x, 0, 1), constant(b, []float32{0})}), b.parameter(name+"embeddings.class_embedding"))
	x = b.layerNorm(name+"pre_layernorm", b.positioned(b.joinTokens(class, x), name+"embeddings.position_embedding.weight"))

	layers := b.numbered(name+"encoder.layers.", "layer_norm1.weight")
	for _, layer := range layers[:len(layers)-1] {
		x = b.encoderMLP(layer, b.xclipAttention(layer, x, 0, 1+xclipPatches))
	}
	// The last layer works only on the tokens that are read.
	last := layers[len(layers)-1]
	if slices.Contains(b.wanted, XCLIPPatches) {
		patches := b.layerNorm("prompts_visual_layernorm", b.encoderMLP(last, b.xclipAttention(last, x, 1, 1+xclipPatches)))
		b.layer(XCLIPPatches, b.op("MatMul", []value{patches, b.parameter("prompts_visual_projection")}))
	}
	pooled := b.layerNorm(name+"post_layernorm", b.encoderMLP(last, b.xclipAttention(last, x, 0, 1)))
	b.layer(XCLIPFrames, pooled)

	b.ranges, b.unpacked = nil, true // what follows is too little work to round
	frames := b.reshape(b.linear("visual_projection", pooled), 1, -1, XCLIPEmbedding)
	video := b.add(frames, b.encoder("mit", b.positioned(frames, "mit.position_embedding"), XCLIPEmbedding, false))
	b.layer(XCLIPVideo, video)
}

func (b *builder) joinTokens(x, y value) value {
	return b.op("Concat", []value{x, y}, onnx.Int("axis", 1))
}

// xclipAttention returns some of each frame's tokens. They attend to all of its own, and to a message from the other frames.
func (b *builder) xclipAttention(layer string, x value, start, end int64) value {
	message := b.reshape(b.linear(layer+"message_fc", b.tokens(x, 0, 1)), 1, -1, visionChannels)
	normed := b.layerNorm(layer+"message_ln", message)
	message = b.add(message, b.attend(layer+"message_attn", normed, normed, visionChannels, false))
	normed = b.layerNorm(layer+"layer_norm1", b.joinTokens(x, b.reshape(message, -1, 1, visionChannels)))
	if end-start <= xclipPatches {
		x = b.tokens(x, start, end)
	}
	return b.add(x, b.attend(layer+"self_attn", b.tokens(normed, start, end), normed, visionChannels, false))
}

func (b *builder) xclipText(numbers value) {
	const name = "text_model"
	tokens := b.op("Cast", []value{b.reshape(numbers, 0, -1)}, onnx.Int("to", onnx.TypeInt64))
	x := b.op("Gather", []value{b.parameter(name + ".embeddings.token_embedding.weight"), tokens})
	x = b.encoder(name, b.positioned(x, name+".embeddings.position_embedding.weight"), XCLIPEmbedding, true)
	b.layer(XCLIPText, b.linear("text_projection", b.layerNorm(name+".final_layer_norm", b.tokens(x, -1, math.MaxInt32))))
}

func (b *builder) xclipPrompts(rows value) {
	const name = "prompts_generator."
	rows = b.reshape(rows, 1, -1, XCLIPEmbedding)
	patches, text := b.layerNorm(name+"layernorm", b.tokens(rows, 0, xclipPatches)), b.tokens(rows, xclipPatches, math.MaxInt32)
	x := text
	for _, layer := range b.numbered(name+"decoder.", "norm1.weight") {
		x = b.add(x, b.attend(layer+"cross_attn", b.layerNorm(layer+"norm1", x), patches, XCLIPEmbedding, false))
		x = b.feedForward(layer+"norm3", layer+"mlp.0", layer+"mlp.3", x)
	}
	b.layer(XCLIPPrompts, b.add(text, b.op("Mul", []value{x, b.parameter(name + "alpha")})))
}
