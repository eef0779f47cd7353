package actionrec

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"actionrec/decode"
	"actionrec/flow"
	"actionrec/models"
	"actionrec/pooling"
)

// A Recipe says, in numbers, how a video becomes descriptors. A model carries its own.
type Recipe struct {
	Samples int
	Flow    FlowRecipe // zero where no stream reads flow
	Streams []Stream
	Pooling pooling.Settings
}

// A FlowRecipe says how each sample's stack of flow is made.
type FlowRecipe struct {
	Size     decode.Size // of the frames that flow is computed on
	Solver   flow.Params
	Pairs    int
	Interval float64 // flow is scaled to this many seconds between frames
	Stacking flow.Stacking
}

// A Stream turns each sample into one feature vector.
type Stream struct {
	Input Input
	// Size is that of the frames, for [Frames]. Flow has its recipe's size.
	Size decode.Size
	// Crop is the side of the centre square that the network sees, or 0 for the whole frame.
	Crop int
	// Gain multiplies the pixels of a [FlowSummary].
	Gain float32

	Network models.Network
	Layer   string
	// Ranges make the network run in 8 bits. Without them it runs in float.
	Ranges models.Ranges

	// Length is that of the features, for [Bags], which has no other setting.
	Length int
}

// An Input is what a stream shows its network.
type Input string

// The inputs.
const (
	Frames      Input = "frames"       // the sample's frame
	FlowSummary Input = "flow-summary" // its stack's mean x flow, mean y flow and mean speed
	FlowStack   Input = "flow-stack"   // its stack as grey images x₀, y₀, x₁, y₁, ...
	Bags        Input = "bags"         // a user's own features, in place of a video and a network
)

// Limits of a recipe.
const (
	MaxSamples = 256
	MaxStreams = 16
)

// Validate reports a recipe that cannot be run.
func (r Recipe) Validate() error {
	if r.Samples < 1 || r.Samples > MaxSamples {
		return fmt.Errorf("the number of samples must be 1 to %d", MaxSamples)
	}
	if len(r.Streams) < 1 || len(r.Streams) > MaxStreams {
		return fmt.Errorf("a recipe needs 1 to %d streams", MaxStreams)
	}
	if s := r.Streams[0]; s.Input == Bags && len(r.Streams) == 1 {
		if s.Length < 1 || s.Length > MaxFeatures {
			return fmt.Errorf("features have %d values, and must have 1 to %d", s.Length, MaxFeatures)
		}
		return r.Pooling.Validate()
	}
	for i, s := range r.Streams {
		if err := s.validate(r.Flow); err != nil {
			return err
		}
		if slices.ContainsFunc(r.Streams[:i], func(other Stream) bool { return other.FileStem() == s.FileStem() }) {
			return fmt.Errorf("layer %s is named twice for one input", s.Layer)
		}
	}
	return r.Pooling.Validate()
}

func (s Stream) validate(f FlowRecipe) error {
	kind, known := inputKinds[s.Input]
	if !known {
		return fmt.Errorf("no stream input %q", s.Input)
	}
	size := s.Size
	if kind.readsFlow {
		if err := f.validate(); err != nil {
			return err
		}
		size = f.Size
	}
	if err := errors.Join(s.Network.Validate(), size.Validate()); err != nil {
		return err
	}
	n := s.Network
	switch {
	case !slices.Contains(n.Layers, s.Layer):
		return fmt.Errorf("network %s has no layer %q: choose %s", n.Name, s.Layer, strings.Join(n.Layers, ", "))
	case n.Channels != kind.channels(f):
		return fmt.Errorf("network %s takes %d channels, but the input %s has %d", n.Name, n.Channels, s.Input, kind.channels(f))
	case s.Crop < 0 || s.Crop > size.ShortSide:
		return errors.New("a crop needs frames sized by a shorter side that is at least as long")
	case s.Ranges != nil && n.Format != models.Safetensors:
		return fmt.Errorf("network %s can only run in float", n.Name)
	}
	return nil
}

func (f FlowRecipe) validate() error {
	if f.Pairs < 1 || f.Pairs > models.MaxChannels/2 || !(f.Interval > 0 && f.Interval <= 10) || !(f.Stacking.Bound > 0) {
		return fmt.Errorf("a flow stack needs 1 to %d pairs, an interval of up to 10 s, and a positive bound", models.MaxChannels/2)
	}
	return f.Solver.Validate()
}

func (s Stream) sameButForLayer(other Stream) bool {
	s.Layer = other.Layer
	return reflect.DeepEqual(s, other)
}

// find returns which of r's streams makes the same features as a stream of another recipe, or -1.
func (r Recipe) find(other Recipe, stream int) int {
	s := other.Streams[stream]
	if inputKinds[s.Input].readsFlow && r.Flow != other.Flow {
		return -1
	}
	return slices.IndexFunc(r.Streams, func(own Stream) bool { return own.Layer == s.Layer && own.sameButForLayer(s) })
}
