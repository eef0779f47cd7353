// Package stream turns video into features.
//
// A stream says which frames it needs, observes each sample, and accumulates its observations into a bag. A [Pass]
// decodes a video once for all of them. A whole clip is one long accumulation, and a [Window] is a short one.
// To add a stream, write one file that implements the interface and registers it.
package stream

import (
	"sync"

	"actionrec/recipe"
	"actionrec/video"
)

// A stream is the code behind one or more of a recipe's streams, which differ only in their layer.
type stream interface {
	// observe asks for the frames that the stream needs, in the series' plan or in one of its own. It returns that plan.
	observe(*Series) (*plan, observer)
	// accumulate starts a bag, for that many samples. It gives put each feature, with the number of its layer.
	accumulate(p *Pass, samples int, put Sink) accumulator
}

// An observer is called for its plan's samples in order, and leaves the work to the future that it returns.
type observer func(video.Sample) future[any]

// A future does its work when it is first asked, and remembers the outcome. It takes threads from the budget as it needs them.
type future[T any] = func() (T, error)

// An accumulator takes what its stream observed, in order.
type accumulator struct {
	add    func(observed any) error
	finish func() error
}

// A Sink takes features as they are made, in order within each stream. It may change them.
type Sink func(stream int, feature []float32) error

// A constructor refuses settings that its stream cannot run.
type constructor func(e *Extractor, s recipe.Stream, layers []string) (stream, error)

// constructors is filled by each stream's file.
var constructors = map[recipe.Input]constructor{}

// then returns the future of more work on another's result.
func then[T, U any](first future[T], work func(T) (U, error)) future[U] {
	return sync.OnceValues(func() (result U, err error) {
		value, err := first()
		if err != nil {
			return result, err
		}
		return work(value)
	})
}
