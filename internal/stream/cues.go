package stream

import (
	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/motion"
	"actionrec/video"
)

// Cues asks for each sample's stack, and returns what gives its [motion.Cues]. Call that for the samples in order.
func (s *Series) Cues() func(video.Sample) func() ([]float32, error) {
	stackOf := s.needFlow()
	return func(sample video.Sample) future[[]float32] {
		return then(stackOf(sample), func(pairs []flow.Pair) (cues []float32, err error) {
			err = s.Compute(s.ctx, func(buffers *engine.Buffers) error {
				summary := &buffers.Images[0]
				summary.Reshape(3, pairs[0].Height, pairs[0].Width)
				s.Recipe.Stacks().Stacking.Summary(summary.Values, pairs)
				cues = motion.Cues(summary.Values, summary.Width, summary.Height)
				return nil
			})
			return cues, err
		})
	}
}
