package actionrec

import (
	"actionrec/cnn"
	"actionrec/flow"
	"actionrec/internal/vec"
	"actionrec/video"
)

// A moment is what a stream reads of one sample: a frame of the stream's size, or the stack of flow.
type moment struct {
	frame *video.RGB
	stack []flow.Pair
}

type inputKind struct {
	readsFlow bool
	channels  func(FlowRecipe) int
	// render writes the whole frame's input, ready for the network but for its size.
	render func(dst *cnn.Image, s *Stream, f *FlowRecipe, m moment)
}

func threeChannels(FlowRecipe) int { return 3 }

var inputKinds = map[Input]inputKind{
	Frames:      {false, threeChannels, renderFrame},
	FlowSummary: {true, threeChannels, renderFlowSummary},
	FlowStack:   {true, func(f FlowRecipe) int { return 2 * f.Pairs }, renderFlowStack},
}

// input returns what the stream's network sees of a moment, in one of the worker's buffers.
func (s *Stream) input(w *worker, f *FlowRecipe, m moment) *cnn.Image {
	image, spare := &w.images[0], &w.images[1]
	inputKinds[s.Input].render(image, s, f, m)
	if s.Crop > 0 {
		spare.Crop(image, s.Crop)
		image, spare = spare, image
	}
	if n := &s.Network; n.Width > 0 && (n.Width != image.Width || n.Height != image.Height) {
		spare.Stretch(image, n.Height, n.Width)
		return spare
	}
	return image
}

// levels returns the network's input for each 8-bit value of a channel.
func (s *Stream) levels(channel int) (table [256]float32) {
	n := &s.Network
	mean, std := n.Mean[channel%len(n.Mean)], n.Std[channel%len(n.Std)]
	for value := range table {
		table[value] = (float32(value) - mean) / std
	}
	return table
}

func renderFrame(dst *cnn.Image, s *Stream, _ *FlowRecipe, m moment) {
	dst.Reshape(3, m.frame.Height, m.frame.Width)
	for channel := range 3 {
		levels, pixels := s.levels(channel), m.frame.Pix[channel:]
		if s.Network.BGR {
			pixels = m.frame.Pix[2-channel:]
		}
		for i, plane := 0, dst.Plane(channel); i < len(plane); i++ {
			plane[i] = levels[pixels[3*i]]
		}
	}
}

// renderFlowSummary gives an ImageNet network the direction as colour, which averaging its first layer would lose.
func renderFlowSummary(dst *cnn.Image, s *Stream, f *FlowRecipe, m moment) {
	dst.Reshape(3, m.stack[0].Height, m.stack[0].Width)
	f.Stacking.Summary(dst.Values, m.stack)
	vec.Scale(dst.Values, s.Gain)
}

// renderFlowStack rounds flow to the grey levels of the JPEG files that flow networks are trained on.
func renderFlowStack(dst *cnn.Image, s *Stream, f *FlowRecipe, m moment) {
	dst.Reshape(2*len(m.stack), m.stack[0].Height, m.stack[0].Width)
	f.Stacking.Channels(dst.Values, m.stack)
	for channel := range dst.Channels {
		levels, plane := s.levels(channel), dst.Plane(channel)
		for i, value := range plane {
			plane[i] = levels[flow.GreyLevel(value, f.Stacking.Bound)]
		}
	}
}
