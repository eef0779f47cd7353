package stream

import (
	"actionrec/cnn"
	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/recipe"
	"actionrec/video"
)

func init() {
	constructors[recipe.Frames] = networkOf(renderFrame, false, 0)
	constructors[recipe.FlowSummary] = networkOf(renderFlowSummary, true, 0)
	constructors[recipe.FlowStack] = networkOf(renderFlowStack, true, 2)
}

// A networkInput is what a network reads of one sample: a frame or a snippet of its stream's size, or the stack of flow.
type networkInput struct {
	frames []*video.RGB
	stack  []flow.Pair
}

// A renderer writes the whole frame's input, ready for the network but for its size.
type renderer func(dst *cnn.Image, n *network, in networkInput)

// picture returns what the network sees of an input, in one of the thread's first two images.
func (n *network) picture(buffers *engine.Buffers, in networkInput) *cnn.Image {
	image, spare := &buffers.Images[0], &buffers.Images[1]
	if n.render(image, n, in); n.Crop > 0 {
		spare.Crop(image, n.Crop)
		image, spare = spare, image
	}
	if width, height := n.Network.Width, n.Network.Height; width > 0 && (width != image.Width || height != image.Height) {
		spare.Stretch(image, height, width)
		image, spare = spare, image
	}
	if snippet := n.Network.Snippet; snippet.Length > 0 && !snippet.TimeFirst {
		spare.Regroup(image, n.Network.Channels)
		return spare
	}
	return image
}

// levels returns the network's input for each 8-bit value of a channel.
func (n *network) levels(channel int) (table [256]float32) {
	mean, std := n.Network.Mean[channel%len(n.Network.Mean)], n.Network.Std[channel%len(n.Network.Std)]
	for value := range table {
		table[value] = (float32(value) - mean) / std
	}
	return table
}

func renderFrame(dst *cnn.Image, n *network, in networkInput) {
	length := max(n.Network.Snippet.Length, 1)
	dst.Reshape(3*length, in.frames[0].Height, in.frames[0].Width)
	for channel := range 3 {
		levels, offset := n.levels(channel), channel
		if n.Network.BGR {
			offset = 2 - channel
		}
		for step := range length {
			pixels := in.frames[step*len(in.frames)/length].Pix[offset:] // footage too short for a snippet repeats its frames evenly
			for i, plane := 0, dst.Plane(3*step+channel); i < len(plane); i++ {
				plane[i] = levels[pixels[3*i]]
			}
		}
	}
}

// renderFlowSummary gives an ImageNet network the direction as colour, which averaging its first layer would lose.
func renderFlowSummary(dst *cnn.Image, n *network, in networkInput) {
	dst.Reshape(3, in.stack[0].Height, in.stack[0].Width)
	n.flow.Stacking.Summary(dst.Values, in.stack)
	vec.Scale(dst.Values, n.Gain)
}

// renderFlowStack rounds flow to the grey levels of the JPEG files that flow networks are trained on.
func renderFlowStack(dst *cnn.Image, n *network, in networkInput) {
	var stack []flow.Pair
	for i := 0; i < len(in.stack); i += max(n.Network.Snippet.Stride, 1) {
		stack = append(stack, in.stack[i])
	}
	dst.Reshape(2*len(stack), stack[0].Height, stack[0].Width)
	n.flow.Stacking.Channels(dst.Values, stack)
	for channel := range dst.Channels {
		levels, plane := n.levels(channel), dst.Plane(channel)
		for i, value := range plane {
			plane[i] = levels[flow.GreyLevel(value, n.flow.Stacking.Bound)]
		}
	}
}
