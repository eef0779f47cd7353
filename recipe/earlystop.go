package recipe

import (
	"errors"
	"slices"

	"actionrec/internal/vec"
)

// An EarlyStop spares the networks most of a whole clip's samples where a few settle the answer. The motion streams
// always read them all, and training does. The zero value never stops.
type EarlyStop struct {
	Samples int     // that come first, spread evenly over the clip
	Score   float64 // that the best class must reach on those, which also allows that the clip shows no known action
}

// A third of the samples settle half of the held-out clips of ucf20, and change no label. The score is above that which asks for a second opinion.
const earlyShare, leastEarlySamples, earlyScore = 3, 4, 0.95

// earlyStop returns none where there is little to save. Other ways of pooling are for comparing them, on every sample.
func (c Choices) earlyStop(r Recipe) EarlyStop {
	stop := EarlyStop{Samples: max(r.Samples/earlyShare, leastEarlySamples), Score: earlyScore}
	if c.Classic || r.Pooling.Method != DefaultPooling || 2*stop.Samples > r.Samples || !r.canStopEarly() {
		return EarlyStop{}
	}
	return stop
}

// canStopEarly needs a network, and none that reads its samples together.
func (r Recipe) canStopEarly() bool {
	return !r.ReadsBags() && slices.ContainsFunc(r.Streams, func(s Stream) bool { return !s.IsMotion() }) &&
		!slices.ContainsFunc(r.Streams, func(s Stream) bool { return s.Network.Window > 0 })
}

func (s EarlyStop) validate() error {
	if s != (EarlyStop{}) && (s.Samples < 1 || !(s.Score > 0 && s.Score <= 1)) {
		return errors.New("an early stop needs at least one sample, and a score above 0 and up to 1")
	}
	return nil
}

// StopsEarly reports a recipe whose [EarlyStop] can save something.
func (r Recipe) StopsEarly() bool {
	return r.Stop.Samples > 0 && r.Stop.Samples < r.Samples && r.canStopEarly()
}

// First returns the samples of each bag that come before the stop. A bag of no more than those stays as it is.
func (s EarlyStop) First(bags [][][]float32) (first [][][]float32) {
	for _, bag := range bags {
		first = append(first, vec.Spread(bag, s.Samples))
	}
	return first
}
