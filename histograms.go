package actionrec

import (
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/flow"
	"actionrec/motion"
)

// histograms are the [Histograms] stream of one video. A nil one does nothing.
type histograms struct {
	*Extractor
	blocks motion.Blocks
	sink   sink
}

func (e *Extractor) newHistograms(sinks []sink) *histograms {
	i := slices.IndexFunc(e.motion, func(m motionStream) bool { return m.Input == Histograms })
	if i < 0 {
		return nil
	}
	return &histograms{e, motion.Blocks{Dense: e.motion[i].Dense}, sinks[i]}
}

// start adds one sample's work to a group. Once that is done, collect must be called, in the order of the samples.
func (h *histograms) start(group *errgroup.Group, stack func() ([]flow.Pair, error)) (collect func()) {
	if h == nil {
		return func() {}
	}
	var cells *motion.Grid
	group.Go(func() error {
		pairs, err := stack()
		if err != nil {
			return err
		}
		return h.budget.do(func(w *worker) error {
			w.images[0].Reshape(3, pairs[0].Height, pairs[0].Width)
			cells = h.blocks.Cells(h.recipe.Flow.Stacking, pairs, w.images[0].Values)
			return nil
		})
	})
	return func() { h.budget.run(func() { h.blocks.Add(cells) }) }
}

func (h *histograms) finish() {
	if h != nil {
		h.budget.run(func() { h.sink(h.blocks.Descriptors()) })
	}
}
