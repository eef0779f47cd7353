package actionrec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"actionrec/decode"
	"actionrec/flow"
	"actionrec/models"
	"actionrec/pooling"
)

// Choices are the common ways to vary the default recipe. The zero value is the default.
type Choices struct {
	// Frames and Flow name each stream's network, as NAME or NAME:LAYER,LAYER..., or are [NoStream].
	// Each layer is a stream of its own.
	Frames, Flow string
	Samples      int
	Float        bool   // run the networks in float
	CentreCrop   bool   // shorter side 256, centre 224
	FlowPreset   string // "fast" or "opencv"
	PaperStack   bool   // see [flow.PaperStacking]
	Pooling      pooling.Method
}

// NoStream leaves a stream out.
const NoStream = "none"

// The defaults of [Choices].
const (
	DefaultFrames  = "resnet50:pool5"
	DefaultFlow    = "resnet18:pool5"
	DefaultSamples = 25
)

const (
	usualSide      = 224
	usualShortSide = 256
)

// DefaultRecipe returns two 8-bit streams on 25 whole frames, pooled by SVMP.
func DefaultRecipe() Recipe {
	recipe, err := Choices{}.Recipe(context.Background(), models.Store{})
	if err != nil {
		panic(err) // the default needs nothing from the store
	}
	return recipe
}

// Recipe spells the choices out, with networks from the store.
func (c Choices) Recipe(ctx context.Context, store models.Store) (Recipe, error) {
	r := Recipe{Samples: cmp.Or(c.Samples, DefaultSamples), Pooling: pooling.Default()}
	r.Pooling.Method = cmp.Or(c.Pooling, r.Pooling.Method)
	for _, choice := range []struct {
		network  string
		complete func(*Recipe, *Stream) error
	}{{cmp.Or(c.Frames, DefaultFrames), c.completeFrames}, {cmp.Or(c.Flow, DefaultFlow), c.completeFlow}} {
		if choice.network == NoStream {
			continue
		}
		name, layers, _ := strings.Cut(choice.network, ":")
		network, err := store.Find(ctx, name)
		if err != nil {
			return Recipe{}, err
		}
		s := Stream{Network: network}
		if c.CentreCrop {
			s.Crop = usualSide
		}
		if err := choice.complete(&r, &s); err != nil {
			return Recipe{}, err
		}
		if !c.Float {
			s.Ranges = models.MeasuredRanges(name, string(s.Input))
		}
		for s.Layer = range strings.SplitSeq(cmp.Or(layers, network.Layers[0]), ",") {
			r.Streams = append(r.Streams, s)
		}
	}
	if len(r.Streams) == 0 {
		return Recipe{}, errors.New("at least one of the frames and the flow needs a network")
	}
	return r, r.Validate()
}

func (c Choices) completeFrames(_ *Recipe, s *Stream) error {
	s.Input = Frames
	switch n := s.Network; {
	case c.CentreCrop:
		// A network of another fixed size keeps the usual share of the frame.
		s.Crop = cmp.Or(min(n.Width, n.Height), usualSide)
		s.Size.ShortSide = s.Crop * usualShortSide / usualSide
	case n.Width > 0:
		s.Size = decode.Size{Width: n.Width, Height: n.Height}
	default:
		s.Size.Area = usualSide * usualSide
	}
	return nil
}

func (c Choices) completeFlow(r *Recipe, s *Stream) (err error) {
	r.Flow = FlowRecipe{Size: decode.Size{Area: usualSide * usualSide}, Pairs: 5, Interval: 1.0 / 25, Stacking: flow.DefaultStacking()}
	s.Input, s.Gain = FlowSummary, 1.5
	preset := "fast"
	if n := s.Network; n.Imported {
		if n.Channels%2 != 0 {
			return fmt.Errorf("network %s takes %d channels, but flow has two for each pair", n.Name, n.Channels)
		}
		s.Input, s.Gain, r.Flow.Pairs, preset = FlowStack, 0, n.Channels/2, "opencv"
	}
	if c.CentreCrop || s.Network.Imported {
		r.Flow.Size = decode.Size{ShortSide: usualShortSide}
	}
	if c.PaperStack {
		r.Flow.Stacking = flow.PaperStacking()
	}
	r.Flow.Solver, err = flow.Preset(cmp.Or(c.FlowPreset, preset))
	return err
}
