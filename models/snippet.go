package models

import (
	"fmt"
	"slices"

	"actionrec/internal/onnx"
)

// A Snippet is the run of frames, or of flow fields, that a network with a time axis reads for each sample.
type Snippet struct {
	Length int
	Stride int // 1 takes every frame
	// TimeFirst is for an input of [batch, time, channels, height, width]. Otherwise the channels come before time.
	TimeFirst bool `json:",omitzero"`
}

// Span is the number of frames from a snippet's first to its last, with both. It is 1 for the zero value.
func (s Snippet) Span() int { return (s.Length-1)*s.Stride + 1 }

// MaxSnippetSpan is ten seconds of frames.
const MaxSnippetSpan = 256

func (s Snippet) validate(channels int) error {
	longest := MaxSnippetSpan
	if channels == 2 {
		longest = MaxChannels / 2
	}
	switch {
	case s == Snippet{}:
		return nil
	case channels != 2 && channels != 3:
		return fmt.Errorf("it has %d channels at each time, but frames have 3 and flow has 2", channels)
	case min(s.Length, s.Stride) < 1 || max(s.Length, s.Stride) > longest || s.Span() > longest:
		return fmt.Errorf("it reads %d frames at a stride of %d, and they must span 1 to %d", s.Length, s.Stride, longest)
	}
	return nil
}

// An Average turns a layer into one feature. It takes the layer's values as an array of
// shape [any, Features, Trailing], and averages over the first axis and the last.
type Average struct{ Features, Trailing int }

// AverageOf returns what averages a layer of the given shape over time, space or tokens. It reports false for one that has no such axes.
func (n Network) AverageOf(shape []int) (Average, bool) {
	// The first axis is the batch, or else time where a network folds it into the batch.
	if len(shape) < 2 {
		return Average{}, false
	}
	axes := slices.DeleteFunc(slices.Clone(shape[1:]), func(size int) bool { return size == 1 })
	last := len(axes) - 1
	if last < 0 || (last == 0 && shape[0] == 1) {
		return Average{}, false
	}
	features := last // as in transformers
	switch {
	case last >= 2 && n.hasShapeOfInput(axes[last-1], axes[last]):
		features = slices.Index(axes, slices.Max(axes[:last-1]))
	case last == 1 && axes[last] <= n.Snippet.Length && axes[0] > axes[last]:
		features = 0 // scores or features for each time
	}
	a := Average{axes[features], 1}
	for _, size := range axes[features+1:] {
		a.Trailing *= size
	}
	return a, true
}

// hasShapeOfInput reports whether two axes are the input's height and width at a smaller scale.
func (n Network) hasShapeOfInput(height, width int) bool {
	mismatch := height*n.Width - width*n.Height
	return height <= n.Height && max(mismatch, -mismatch) < max(n.Width, n.Height)
}

// add uses only operators that are the same in every version of ONNX since the fifth.
func (a Average) add(graph *onnx.Writer, output, layer string) string {
	shape := onnx.Constant(graph, output+"/shape", []int64{1, -1, int64(a.Features), int64(a.Trailing)}, 4)
	array := graph.Node("Reshape", output+"/array", []string{layer, shape})
	return graph.Node("GlobalAveragePool", output, []string{graph.Node("Transpose", output+"/planes", []string{array}, onnx.Ints("perm", 0, 2, 1, 3))})
}
