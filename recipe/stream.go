package recipe

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"actionrec/flow"
	"actionrec/models"
	"actionrec/motion"
	"actionrec/video"
)

// A Stream turns each sample into one feature vector with a network or, with a vocabulary, the whole video into one.
// All that comes after the features goes by which of its fields are set, and never by its Input.
type Stream struct {
	Input Input
	// Size is that of the frames that it reads. It is zero for a stream that reads the recipe's flow.
	Size video.Size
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

	// Vocabulary encodes a motion stream's local descriptors. One with no parts is yet to be learnt.
	Vocabulary *motion.Vocabulary `json:",omitzero"`
	Dense      motion.Dense       `json:",omitzero"` // for [Histograms]
	// Solver is set for a stream that solves its own flow through every frame.
	Solver flow.Params `json:",omitzero"`
}

// An Input is what a stream reads.
type Input string

// The inputs.
const (
	Frames      Input = "frames"       // the sample's frame
	FlowSummary Input = "flow-summary" // its stack's mean x flow, mean y flow and mean speed
	FlowStack   Input = "flow-stack"   // its stack as grey images x₀, y₀, x₁, y₁, ...
	Bags        Input = "bags"         // a user's own features, in place of a video and a network

	Histograms   Input = "histograms"   // HOF and MBH of the samples' stacks
	Trajectories Input = "trajectories" // improved dense trajectories, through every frame
)

// IsMotion reports a stream that gives one vector for the whole video, which needs no pooling.
func (s Stream) IsMotion() bool { return s.Vocabulary != nil }

// Unlearnt reports a motion stream whose vocabulary is yet to be learnt.
func (s Stream) Unlearnt() bool { return s.IsMotion() && len(s.Vocabulary.Parts) == 0 }

// ReadsFlow reports a stream that reads each sample's stack of flow.
func (s Stream) ReadsFlow() bool { return s.Size == video.Size{} && s.Input != Bags }

// ReadsSamples is false for a stream that goes through every frame, wherever the samples are.
func (s Stream) ReadsSamples() bool { return s.Solver == flow.Params{} }

func (s Stream) countsWords() bool { return s.IsMotion() && s.Vocabulary.Encoding == motion.BagOfWords }

// FileStem returns the name, without .npy, of the stream's features in a video's folder.
func (s Stream) FileStem() string {
	layer := url.PathEscape(s.Layer) // an ONNX tensor's name may hold slashes
	switch {
	case s.Input == Bags:
		return string(Bags)
	case s.countsWords():
		return "motion." + trajectoryWords
	case s.IsMotion():
		return "motion." + string(s.Input)
	case s.ReadsFlow():
		return "flow." + layer
	}
	return "frames." + layer
}

func (s Stream) validate(f Flow) error {
	size, err := s.Size, s.Size.Validate()
	if s.ReadsFlow() {
		size, err = f.Size, f.validate()
	}
	if !s.ReadsSamples() {
		err = errors.Join(err, s.Solver.Validate())
	}
	if err != nil || s.IsMotion() {
		return err
	}
	n := s.Network
	switch err := n.Validate(); {
	case err != nil:
		return err
	case !slices.Contains(n.Layers, s.Layer):
		return fmt.Errorf("network %s has no layer %q: choose %s", n.Name, s.Layer, strings.Join(n.Layers, ", "))
	case n.Window > 0 && s.ReadsFlow():
		return fmt.Errorf("network %s reads frames only", n.Name)
	case s.Crop < 0 || s.Crop > size.ShortSide:
		return errors.New("a crop needs frames sized by a shorter side that is at least as long")
	case s.Ranges != nil && n.Format != models.Safetensors:
		return fmt.Errorf("network %s can only run in float", n.Name)
	}
	return nil
}
