package stream

import (
	"cmp"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/motion"
	"actionrec/recipe"
	"actionrec/video"
)

// histograms is the stream of HOF and MBH, in blocks over the samples' stacks of flow.
type histograms struct{ encoding }

func init() {
	constructors[recipe.Histograms] = func(_ *Extractor, s recipe.Stream, _ []string) (stream, error) {
		if err := s.Dense.Validate(); err != nil || !s.ReadsFlow() || !s.ReadsSamples() {
			return nil, cmp.Or(err, errSettings(s))
		}
		e, err := newEncoding(s, s.Dense.Layout(), map[motion.Encoding]int{motion.Fisher: 64})
		return histograms{e}, err
	}
}

func (h histograms) observe(s *Series) (*plan, observer) {
	stackOf := s.needFlow()
	return s.plan, func(sample video.Sample) future[any] {
		return then(stackOf(sample), func(pairs []flow.Pair) (cells any, err error) {
			err = s.Compute(s.ctx, func(buffers *engine.Buffers) error {
				buffers.Images[0].Reshape(3, pairs[0].Height, pairs[0].Width)
				cells = h.Dense.Cells(s.Recipe.Flow.Stacking, pairs, buffers.Images[0].Values)
				return nil
			})
			return cells, err
		})
	}
}

func (h histograms) accumulate(p *Pass, samples int, put Sink) accumulator {
	// A few samples keep the share of their blocks that a whole clip's do, or the background would make up the number.
	blocks, encoder := motion.Blocks{Dense: h.Dense}, h.encode(p, put)
	layers := func(samples int) int { return max(min(samples, p.Recipe.Samples)-h.Dense.Samples+1, 1) }
	blocks.Keep = max(blocks.Keep*layers(samples)/layers(p.Recipe.Samples), 1)
	return accumulator{
		add: func(cells any) error { return p.Do(p.ctx, func() { blocks.Add(cells.(*motion.Grid)) }) },
		finish: func() error {
			var descriptors [][]float32
			err := p.Do(p.ctx, func() { descriptors = blocks.Descriptors() })
			return cmp.Or(err, encoder.add(descriptors), encoder.finish())
		},
	}
}
