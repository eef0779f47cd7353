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

// A networkInput is what a network reads of one sample: a frame of its stream's size, or the stack of flow.
type networkInput struct {
	frame *video.RGB
	stack []flow.Pair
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
	dst.Reshape(3, in.frame.Height, in.frame.Width)
	for channel := range 3 {
		levels, pixels := n.levels(channel), in.frame.Pix[channel:]
		if n.Network.BGR {
			pixels = in.frame.Pix[2-channel:]
		}
		for i, plane := 0, dst.Plane(channel); i < len(plane); i++ {
			plane[i] = levels[pixels[3*i]]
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
	dst.Reshape(2*len(in.stack), in.stack[0].Height, in.stack[0].Width)
	n.flow.Stacking.Channels(dst.Values, in.stack)
	for channel := range dst.Channels {
		levels, plane := n.levels(channel), dst.Plane(channel)
		for i, value := range plane {
			plane[i] = levels[flow.GreyLevel(value, n.flow.Stacking.Bound)]
		}
	}
}
