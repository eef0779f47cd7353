package stream

import (
	"context"
	"slices"
	"sync"

	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/video"
)

// A Glimpse is a few frames of one shot, which another extractor's network reads only if it is asked to.
type Glimpse struct {
	Shot int // counts the cuts and gaps before it
	// Feature is the mean of the network's first layer. It is computed once.
	Feature func() ([]float32, error)
}

// Invite gives each sample a [Glimpse] of the latest samples of its shot, at most span of them. Once the shot is that long,
// hop samples in a row share one. The guest's one stream must read several frames at once. Call it before [Series.Use].
func (s *Series) Invite(ctx context.Context, guest *Extractor, span, hop int) {
	n := guest.streams[0].stream.(frameGroups)
	frameOf := s.needColour(n.Size)
	var frames []*video.RGB
	var latest *Glimpse
	var shot, length int
	s.Use(func(o *Observation) engine.Task {
		if o.BetweenSamples {
			return nil
		}
		if o.Cut > 0 || o.Gap[1] > 0 {
			frames, length, shot = nil, 0, shot+1
		}
		frames = append(slices.Clip(frames[max(len(frames)+1-span, 0):]), frameOf(o.Sample))
		if length++; length <= span || length%hop == 0 {
			seen := vec.Spread(frames, n.Network.Window)
			latest = &Glimpse{shot, sync.OnceValues(func() ([]float32, error) { return n.meanOf(ctx, seen) })}
		}
		if o.Glimpse = latest; o.Cut > 0 {
			frames, length = nil, 0 // its frame may be from before the cut
		}
		return nil
	})
}

func (g frameGroups) meanOf(ctx context.Context, frames []*video.RGB) ([]float32, error) {
	if err := g.Load(ctx); err != nil {
		return nil, err
	}
	var inputs []networkInput
	for _, frame := range frames {
		inputs = append(inputs, networkInput{frames: []*video.RGB{frame}})
	}
	layers, err := g.run(ctx, inputs...)
	if err != nil {
		return nil, err
	}
	return vec.Mean(slices.Collect(slices.Chunk(layers[0], len(layers[0])/len(frames)))), nil
}
