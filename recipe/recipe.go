// Package recipe says, in numbers, how a video becomes features and how those are classified. It needs no native library.
//
// The names and the order of its structs' fields are stored in models, and their JSON is the digest of stored features.
package recipe

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"actionrec/flow"
	"actionrec/models"
	"actionrec/pooling"
	"actionrec/video"
)

// A Recipe says how a video becomes descriptors, and how those are classified. A model carries its own.
type Recipe struct {
	Samples int
	Flow    Flow // zero where no stream reads flow
	Streams []Stream
	Pooling pooling.Settings
	// Negatives is the size of the negative bag. Zero means 50.
	Negatives  int        `json:",omitzero"`
	Classifier Classifier `json:",omitzero"`
	// NearKeyFrames moves each sample of a long video to the nearest key frame, where it is quick to decode.
	NearKeyFrames bool `json:",omitzero"`
	// Follow shows the streams only the box that holds the action. One that reads every frame still sees the whole picture.
	Follow bool      `json:",omitzero"`
	Stop   EarlyStop `json:",omitzero"`
}

// Flow says how each sample's stack of flow is made.
type Flow struct {
	Size     video.Size // of the frames that flow is computed on
	Solver   flow.Params
	Pairs    int
	Interval float64 // flow is scaled to this many seconds between frames
	Stacking flow.Stacking
	// Steady keeps flow only round what changed by more than noise, and leaves out pairs that only repeat a picture.
	Steady bool `json:",omitzero"`
}

// Features are what a recipe's streams make of one video.
type Features struct {
	Times []float64     // of the samples, in seconds
	Bags  [][][]float32 // by stream, then by sample; a motion stream has one vector for the whole video
	Still bool          // the video is blank or frozen
	// Box is the part of the picture that every sample shows, where the recipe follows the action and the box stayed still.
	Box video.Box
}

// Limits of a recipe.
const (
	MaxSamples  = 256
	MaxStreams  = 16
	MaxFeatures = 1 << 18 // values of a layer: ten times VGG's pool5
)

// Validate reports a recipe whose numbers are out of range, or do not fit each other.
func (r Recipe) Validate() error {
	if r.Samples < 1 || r.Samples > MaxSamples {
		return fmt.Errorf("the number of samples must be 1 to %d", MaxSamples)
	}
	if len(r.Streams) < 1 || len(r.Streams) > MaxStreams {
		return fmt.Errorf("a recipe needs 1 to %d streams", MaxStreams)
	}
	if s := r.Streams[0]; r.ReadsBags() && len(r.Streams) == 1 {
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

// Ready is [Recipe.Validate] for a recipe that is to be run as it is.
func (r Recipe) Ready() error {
	if slices.ContainsFunc(r.Streams, Stream.Unlearnt) {
		return cmp.Or(r.Validate(), errors.New("a motion stream's vocabulary is yet to be learnt"))
	}
	return r.Validate()
}

func (f Flow) validate() error {
	if f.Pairs < 1 || f.Pairs > models.MaxChannels/2 || !(f.Interval > 0 && f.Interval <= 10) || !(f.Stacking.Bound > 0) {
		return fmt.Errorf("a flow stack needs 1 to %d pairs, an interval of up to 10 s, and a positive bound", models.MaxChannels/2)
	}
	return errors.Join(f.Size.Validate(), f.Solver.Validate())
}

// ReadsBags reports a recipe for a user's own .npy features, in place of videos.
func (r Recipe) ReadsBags() bool { return len(r.Streams) > 0 && r.Streams[0].Input == Bags }

// Sampling says which samples of a whole clip the recipe takes.
func (r Recipe) Sampling() video.Plan {
	return video.Plan{Samples: r.Samples, NearKeyFrames: r.NearKeyFrames}
}

// Stacks returns the recipe's flow or, where it has none, the one that finds its box and its cuts, and is previewed.
func (r Recipe) Stacks() Flow {
	if r.Follow {
		return cmp.Or(r.Flow, action().flow)
	}
	return cmp.Or(r.Flow, classic().flow)
}

// InFloat returns the recipe with no network in 8 bits, as a GPU runs it.
func (r Recipe) InFloat() Recipe {
	r.Streams = slices.Clone(r.Streams)
	for i := range r.Streams {
		r.Streams[i].Ranges = nil
	}
	return r
}

// Alone returns the part of a recipe that decides one stream's features.
func (r Recipe) Alone(stream int) Recipe {
	s := r.Streams[stream]
	s.Network.Layers = nil
	alone := Recipe{Streams: []Stream{s}}
	if s.ReadsFlow() {
		alone.Flow = r.Flow
	}
	if s.ReadsSamples() {
		alone.Samples, alone.NearKeyFrames, alone.Follow = r.Samples, r.NearKeyFrames, r.Follow
	}
	if alone.Follow && !s.ReadsFlow() {
		stacks := r.Stacks() // the box is found in them
		alone.Flow = Flow{Pairs: stacks.Pairs, Interval: stacks.Interval}
	}
	return alone
}

// Find returns which of r's streams makes the same features of a sample's frames as a stream of another recipe, or -1.
func (r Recipe) Find(other Recipe, stream int) int {
	other.Samples, other.NearKeyFrames, other.Follow = r.Samples, r.NearKeyFrames, r.Follow
	// As JSON a vocabulary is its digest, which is all that a folder of features keeps of it.
	wanted, err := json.Marshal(other.Alone(stream))
	for i := range r.Streams {
		if own, _ := json.Marshal(r.Alone(i)); err == nil && bytes.Equal(own, wanted) {
			return i
		}
	}
	return -1
}
