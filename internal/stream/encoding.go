package stream

import (
	"errors"
	"sync"

	"actionrec/motion"
	"actionrec/recipe"
)

// An encoding is the part that motion streams share: their local descriptors become one vector, by a vocabulary.
type encoding struct {
	recipe.Stream
	layout  []int // the lengths of a descriptor's parts
	size    int   // the Gaussians or words of a vocabulary that is learnt
	encoder func() *motion.Encoder
}

// newEncoding takes the sizes of the encodings that the stream allows.
func newEncoding(s recipe.Stream, layout []int, sizes map[motion.Encoding]int) (encoding, error) {
	if !s.IsMotion() || sizes[s.Vocabulary.Encoding] == 0 {
		return encoding{}, errors.New("a motion stream needs a vocabulary for Fisher vectors or, for trajectories, of words")
	}
	e := encoding{s, layout, sizes[s.Vocabulary.Encoding], sync.OnceValue(func() *motion.Encoder { return motion.NewEncoder(s.Vocabulary) })}
	if s.Unlearnt() {
		return e, nil
	}
	return e, s.Vocabulary.Validate(layout)
}

// encode accumulates descriptors. Where the vocabulary is yet to be learnt, the bag is a sample of them.
func (e encoding) encode(p *Pass, put Sink) accumulator {
	var add func([][]float32)
	var bag func() [][]float32
	if e.Unlearnt() {
		sampler := motion.NewSampler(e.Vocabulary.Encoding.Examples() / p.vocabularyClips)
		add, bag = sampler.Add, func() [][]float32 { return sampler.Kept }
	} else {
		tally := sync.OnceValue(func() *motion.Tally { return e.encoder().NewTally() })
		add, bag = func(d [][]float32) { tally().Add(d) }, func() [][]float32 { return [][]float32{tally().Vector()} }
	}
	return accumulator{
		add: func(descriptors any) error { return p.Do(p.ctx, func() { add(descriptors.([][]float32)) }) },
		finish: func() error {
			var features [][]float32
			err := p.Do(p.ctx, func() { features = bag() })
			for i := 0; err == nil && i < len(features); i++ {
				err = put(0, features[i])
			}
			return err
		},
	}
}
