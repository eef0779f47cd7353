package stream

import (
	"cmp"
	"sync"

	"actionrec/video"
)

// frameGroups is the stream of a network that reads several frames at once, as X-CLIP does. A frame's features depend on
// the others of its group, so it observes only the frame, and runs when a bag has gathered a group or is finished.
type frameGroups struct{ *network }

func (g frameGroups) observe(s *Series) (*plan, observer) {
	inputOf := g.inputs(s)
	return s.plan, func(sample video.Sample) future[any] {
		return then(inputOf(sample), func(input networkInput) (any, error) { return input, nil })
	}
}

func (g frameGroups) accumulate(p *Pass, _ int, put Sink) accumulator {
	var filling []networkInput
	var running []func() error // each waits for a group, and puts its features
	// start lets groups run side by side, and waits until no more than some are left.
	start := func(leave int) error {
		if group := filling; len(group) > 0 {
			layers := sync.OnceValues(func() ([][]float32, error) { return g.run(p.ctx, group...) })
			p.background.Go(func() { _, _ = layers() })
			filling, running = nil, append(running, func() error {
				values, err := layers()
				return cmp.Or(err, putLayers(put, values, len(group)))
			})
		}
		due := running[:max(len(running)-leave, 0)]
		running = running[len(due):]
		return untilFailure(due)
	}
	return accumulator{finish: func() error { return start(0) }, add: func(observed any) error {
		if filling = append(filling, observed.(networkInput)); len(filling) < g.Network.Window {
			return nil
		}
		return start(p.Threads)
	}}
}
