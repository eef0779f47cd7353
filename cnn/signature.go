package cnn

import (
	"fmt"

	ort "github.com/yalue/onnxruntime_go"
)

// A Signature is what an ONNX file takes and gives. Sizes that it leaves open are zero.
type Signature struct {
	Input                   string
	Channels, Height, Width int
	// HasTime is set for an input with a time axis, which comes after the channels unless TimeFirst is.
	HasTime, TimeFirst bool
	Length             int
	Outputs            []string
}

// Inspect reads the signature of a network that takes one batch of images, or of runs of them.
func Inspect(path string) (Signature, error) {
	options, err := newOptions()
	if err != nil {
		return Signature{}, err
	}
	defer options.Destroy()
	inputs, outputs, err := ort.GetInputOutputInfoWithOptions(path, options)
	if err != nil {
		return Signature{}, err
	}
	var sizes []int
	if len(inputs) == 1 && inputs[0].DataType == ort.TensorElementDataTypeFloat {
		for _, size := range inputs[0].Dimensions {
			sizes = append(sizes, int(max(size, 0)))
		}
	}
	axes := len(sizes)
	if (axes != 4 && axes != 5) || sizes[0] > 1 {
		return Signature{}, fmt.Errorf("it must take one float32 tensor of shape [1 or any, channels, height, width], "+
			"or with time before or after the channels, but takes %v", inputs)
	}
	s := Signature{Input: inputs[0].Name, Channels: sizes[1], Height: sizes[axes-2], Width: sizes[axes-1], HasTime: axes == 5}
	if s.HasTime {
		// Frames have three channels and flow two. Where either axis could be those, PyTorch's order is taken.
		isChannels := func(size int) bool { return size == 2 || size == 3 }
		if s.Length, s.TimeFirst = sizes[2], isChannels(sizes[2]) && !isChannels(sizes[1]); s.TimeFirst {
			s.Channels, s.Length = s.Length, s.Channels
		}
	}
	for _, output := range outputs {
		s.Outputs = append(s.Outputs, output.Name)
	}
	return s, nil
}
