package actionrec

import (
	"cmp"
	"errors"
	"sync"

	"actionrec/motion"
	"actionrec/motion/track"
)

const trajectoryWords = "trajectory-words"

func (s Stream) isMotion() bool { return s.Input == Histograms || s.Input == Trajectories }

func (s Stream) motionName() string {
	if s.Vocabulary != nil && s.Vocabulary.Encoding == motion.BagOfWords {
		return trajectoryWords
	}
	return string(s.Input)
}

// layout returns the lengths of the parts of a motion stream's local descriptors.
func (s Stream) layout() []int {
	if s.Input == Histograms {
		return s.Dense.Layout()
	}
	return track.Layout()
}

func (s Stream) validateMotion(f FlowRecipe) error {
	err := cmp.Or(s.Size.Validate(), s.Solver.Validate())
	if s.Input == Histograms {
		err = cmp.Or(f.validate(), s.Dense.Validate())
	}
	switch v := s.Vocabulary; {
	case err != nil:
		return err
	case v == nil || (v.Encoding != motion.Fisher && (v.Encoding != motion.BagOfWords || s.Input != Trajectories)):
		return errors.New("a motion stream needs a vocabulary for Fisher vectors or, for trajectories, of words")
	case s.unlearnt():
		return nil
	}
	return s.Vocabulary.Validate(s.layout())
}

// A motionStream is a stream of hand-made features, in an extractor.
type motionStream struct {
	Stream
	place   int // in the recipe
	encoder func() *motion.Encoder
}

func newMotionStream(s Stream, place int) motionStream {
	return motionStream{s, place, sync.OnceValue(func() *motion.Encoder { return motion.NewEncoder(s.Vocabulary) })}
}

// A sink takes a video's local descriptors as they come. Calls to it never overlap, and hold a worker.
type sink func(descriptors [][]float32)
