package stream

import (
	"cmp"
	"errors"
	"image"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/motion"
	"actionrec/recipe"
	"actionrec/video"
)

// histograms is the stream of HOF and MBH, in blocks over the samples' stacks of flow.
type histograms struct{ encoding }

func init() {
	constructors[recipe.Histograms] = func(of *Extractor, s recipe.Stream, _ []string) (stream, error) {
		if of.Recipe.Follow && !s.Dense.OneStack {
			return nil, errors.New("the blocks of motion histograms cannot span samples whose boxes may differ")
		}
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
		var frames []*image.Gray
		for _, frame := range sample.Stack {
			frames = append(frames, frame.Gray)
		}
		return then(stackOf(sample), func(pairs []flow.Pair) (cells any, err error) {
			err = s.Compute(s.ctx, func(buffers *engine.Buffers) error {
				buffers.Images[0].Reshape(3, pairs[0].Height, pairs[0].Width)
				cells = h.Dense.Cells(s.Recipe.Flow.Stacking, pairs, frames, buffers.Images[0].Values)
				return nil
			})
			return cells, err
		})
	}
}

func (h histograms) accumulate(p *Pass, samples int, put Sink) accumulator {
	// A few samples keep the share of their blocks that a whole clip's do, or the background would make up the number.
	blocks, encoder := motion.Blocks{Dense: h.Dense}, h.encode(p, put)
	blocks.Keep = max(blocks.Keep*h.Dense.Layers(min(samples, p.Recipe.Samples))/h.Dense.Layers(p.Recipe.Samples), 1)
	return accumulator{
		add: func(cells any) error { return p.Do(p.ctx, func() { blocks.Add(cells.([]*motion.Grid)...) }) },
		finish: func() error {
			var descriptors [][]float32
			err := p.Do(p.ctx, func() { descriptors = blocks.Descriptors() })
			return cmp.Or(err, encoder.add(descriptors), encoder.finish())
		},
	}
}
