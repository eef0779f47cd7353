package stream

import (
	"cmp"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/video"
)

// A Preview shows one sample: its frame with a line round any box, and the mean of the flow that the streams saw, on the colour wheel of [flow.Field.Wheel].
type Preview struct{ Frame, Flow *video.RGB }

// Evidence is how much one sample carries a video's best class.
type Evidence struct {
	Time float64 `json:"time"`
	// Score is higher where the sample, on its own, speaks more for that class. It only compares a video's samples.
	Score float64 `json:"score"`
	// Preview is empty for all but the best [MaxPreviews] samples.
	Preview `json:"-"`
}

// MaxPreviews is as many samples as one picture can show.
const MaxPreviews = 64

// fullColour is the displacement, in pixels, at the rim of the wheel.
const fullColour = 4

func (s *Series) watchPreviews() func(*Observation) {
	s.plan.Overview = video.Size{Area: 320 * 240}
	stackOf := s.needFlow()
	return func(o *Observation) {
		frame, picture, box := o.Overview, o.Picture, o.Box
		o.Preview = then(stackOf(o.Sample), func(pairs []flow.Pair) (p Preview, err error) {
			err = s.Compute(s.ctx, func(buffers *engine.Buffers) error {
				summary := &buffers.Images[0]
				summary.Reshape(3, pairs[0].Height, pairs[0].Width)
				s.Recipe.Stacks().Stacking.Summary(summary.Values, pairs)
				mean := flow.Field{Width: summary.Width, Height: summary.Height, X: summary.Plane(0), Y: summary.Plane(1)}
				p = Preview{frame.Outlined(picture, box), &video.RGB{Width: mean.Width, Height: mean.Height, Pix: mean.Wheel(fullColour)}}
				return nil
			})
			return p, err
		})
	}
}

// Best returns up to [MaxPreviews] of some samples' numbers, in order of score.
func Best(samples []int, score func(sample int) float64) []int {
	samples = slices.Clone(samples)
	slices.SortStableFunc(samples, func(a, b int) int { return cmp.Compare(score(b), score(a)) })
	return samples[:min(len(samples), MaxPreviews)]
}

// Illustrate gives the best of the evidence its previews, which are by sample.
func (p *Pass) Illustrate(evidence []Evidence, previews map[int]func() (Preview, error)) error {
	var drawing errgroup.Group
	for _, i := range Best(slices.Sorted(maps.Keys(previews)), func(i int) float64 { return evidence[i].Score }) {
		drawing.Go(func() (err error) {
			evidence[i].Preview, err = previews[i]()
			return err
		})
	}
	return drawing.Wait()
}
