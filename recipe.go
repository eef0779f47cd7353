package actionrec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"actionrec/flow"
	"actionrec/internal/store"
	"actionrec/models"
	"actionrec/motion"
	"actionrec/pooling"
	"actionrec/video"
)

// A Recipe says, in numbers, how a video becomes descriptors, and how those are classified. A model carries its own.
type Recipe struct {
	Samples int
	Flow    FlowRecipe // zero where no stream reads flow
	Streams []Stream
	Pooling pooling.Settings
	// Negatives is the size of the negative bag. Zero means 50.
	Negatives  int              `json:",omitzero"`
	Classifier ClassifierRecipe `json:",omitzero"`
}

// A FlowRecipe says how each sample's stack of flow is made.
type FlowRecipe struct {
	Size     video.Size // of the frames that flow is computed on
	Solver   flow.Params
	Pairs    int
	Interval float64 // flow is scaled to this many seconds between frames
	Stacking flow.Stacking
}

// A Stream turns each sample into one feature vector with a network or, for motion, the whole video into one.
type Stream struct {
	Input Input
	// Size is that of the frames, for [Frames] and [Trajectories]. Flow has its recipe's size.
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

	// Vocabulary encodes the local descriptors of [Histograms] and [Trajectories].
	// One with no parts is yet to be learnt: see [LearnVocabularies].
	Vocabulary *motion.Vocabulary `json:",omitzero"`
	Dense      motion.Dense       `json:",omitzero"` // for [Histograms]
	Solver     flow.Params        `json:",omitzero"` // for [Trajectories]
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
		return r.validateLearning()
	}
	for i, s := range r.Streams {
		if err := s.validate(r.Flow); err != nil {
			return err
		}
		if slices.ContainsFunc(r.Streams[:i], func(other Stream) bool { return other.FileStem() == s.FileStem() }) {
			return fmt.Errorf("stream %s is named twice", s.FileStem())
		}
	}
	return r.validateLearning()
}

func (s Stream) validate(f FlowRecipe) error {
	if s.isMotion() {
		return s.validateMotion(f)
	}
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
	case n.Window > 0 && kind.readsFlow:
		return fmt.Errorf("network %s reads frames only", n.Name)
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
	return errors.Join(f.Size.Validate(), f.Solver.Validate())
}

func (s Stream) readsFlow() bool { return s.Input == Histograms || inputKinds[s.Input].readsFlow }

// alone returns the part of a recipe that decides one stream's features.
func (r Recipe) alone(stream int) Recipe {
	s := r.Streams[stream]
	s.Network.Layers = nil
	alone := Recipe{Streams: []Stream{s}}
	if s.readsFlow() {
		alone.Flow = r.Flow
	}
	if s.Input != Trajectories {
		alone.Samples = r.Samples
	}
	return alone
}

// find returns which of r's streams makes the same features of a sample as a stream of another recipe, or -1.
func (r Recipe) find(other Recipe, stream int) int {
	other.Samples = r.Samples
	for i := range r.Streams {
		if sameSettings(r.alone(i), other.alone(stream)) {
			return i
		}
	}
	return -1
}

// sameSettings compares vocabularies by their digests, which is all that a folder of features keeps of them.
func sameSettings(a, b any) bool {
	first, firstErr := store.Key(a)
	second, secondErr := store.Key(b)
	return first == second && firstErr == nil && secondErr == nil
}
