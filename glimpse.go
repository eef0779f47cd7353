package actionrec

import (
	"actionrec/flow"
	"actionrec/video"
)

// A Glimpse shows one sample: its frame, and its mean flow on the colour wheel of [flow.Field.Wheel].
type Glimpse struct{ Frame, Flow *video.RGB }

var glimpseSize = video.Size{Area: 320 * 240}

// glimpseBound is the displacement, in pixels, that has full colour.
const glimpseBound = 4

// stacksToShow adds the default recipe's flow to a plan that has none.
func stacksToShow(plan *video.Plan, b budget) *stacker {
	f := defaultFlow()
	plan.Pairs, plan.Interval, plan.Grey = f.Pairs, f.Interval, f.Size
	return newStacker(&f, b)
}

// glimpse needs a plan whose last colour size is glimpseSize.
func (s *stacker) glimpse(sample video.Sample, stack stackFunc) (g Glimpse, err error) {
	pairs, err := stack()
	if err != nil {
		return Glimpse{}, err
	}
	err = s.budget.do(func(w *worker) error {
		summary := &w.images[0]
		summary.Reshape(3, pairs[0].Height, pairs[0].Width)
		s.recipe.Stacking.Summary(summary.Values, pairs)
		mean := flow.Field{Width: summary.Width, Height: summary.Height, X: summary.Plane(0), Y: summary.Plane(1)}
		g = Glimpse{sample.Colour[len(sample.Colour)-1], &video.RGB{Width: mean.Width, Height: mean.Height, Pix: mean.Wheel(glimpseBound)}}
		return nil
	})
	return g, err
}
