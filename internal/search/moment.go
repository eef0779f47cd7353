package search

import (
	"context"
	"sync"

	"gonum.org/v1/gonum/floats"

	"actionrec/classify"
	"actionrec/internal/stream"
	"actionrec/internal/vec"
	"actionrec/internal/zeroshot"
	"actionrec/models"
	"actionrec/recipe"
)

// A moment is what the index keeps of one window. A blank one has only its times.
type moment struct {
	Start, End float64
	Look       look
	// Motion has a bit for the sign of each value of the histograms' Fisher vector, which is nearly all that it says
	// (Perronnin et al., 2010). It is empty where nothing moves.
	Motion []byte
}

func (m moment) blank() bool { return len(m.Look.Vectors) == 0 }

// A look is what X-CLIP makes of a window.
type look struct {
	// Vectors are its embedding, and how well each Kinetics name fits it. The second says more of the action and less of the scene.
	Vectors vec.Rows
	// Rivalry is the logit of all those names together. Some windows suit every text
	// better than others do, so a text's own logit compares windows only once this is taken off.
	Rivalry float64
}

func lookOf(embedding []float32) look {
	// Both are softer than X-CLIP's own probabilities, so that more than the best name counts.
	const fitSharpness, rivalrySharpness = 0.2, 0.5
	logits, fits := zeroshot.KineticsLogits(embedding), []float32(nil)
	for _, p := range classify.Softmax(logits, fitSharpness) {
		fits = append(fits, float32(p))
	}
	floats.Scale(rivalrySharpness, logits)
	return look{vec.Rows{embedding, fits}, floats.LogSumExp(logits) / rivalrySharpness}
}

func momentRecipe(ctx context.Context, store models.Store) (recipe.Recipe, error) {
	choices := zeroshot.Vision()
	choices.Motion = string(recipe.Histograms)
	r, err := choices.Recipe(ctx, store)
	if err == nil {
		// A window has a third of the samples of a training clip, and the motion only has to help.
		r.Flow.Pairs, r.Streams[1].Dense.Keep = 2, 1500
	}
	return r, err
}

// A describer makes the moments of one pass's windows.
type describer struct {
	pass  *stream.Pass
	until float64 // the end of the last window

	// frozen is the first of a run of windows in which nothing changes. One description serves them all.
	frozen         stream.Window
	describeFrozen func() (moment, error)
}

// next is called for the windows in order, and leaves the work to the function that it returns.
func (d *describer) next(ctx context.Context, window stream.Window) func() (moment, error) {
	first, last := window[0], window[len(window)-1]
	step := (last.Time - first.Time) / float64(len(window)-1)
	start, end := max(d.until, first.Gap[1]), last.Time+(step+last.Interval)/2
	if end > last.End-step {
		end = last.End
	}
	d.until = end

	describe := d.describeFrozen
	if d.frozen == nil || !append(d.frozen[:1:1], window...).Still() {
		describe = sync.OnceValues(func() (moment, error) { return d.describe(ctx, window) })
		if d.frozen, d.describeFrozen = nil, describe; window.Still() {
			d.frozen = window
		}
	}
	return func() (moment, error) {
		m, err := describe()
		m.Start, m.End = start, end
		return m, err
	}
}

func (d *describer) describe(ctx context.Context, window stream.Window) (m moment, _ error) {
	if window.Blank() {
		return m, nil
	}
	features, err := d.pass.Features(window)
	if err != nil {
		return m, err
	}
	err = d.pass.Do(ctx, func() {
		if m.Look = lookOf(vec.Mean(features.Bags[0])); !features.Still {
			m.Motion = signs(features.Bags[1][0])
		}
	})
	return m, err
}

func signs(values []float32) []byte {
	if vec.Dot(values, values) == 0 {
		return nil
	}
	bits := make([]byte, (len(values)+63)/64*8)
	for i, value := range values {
		if value > 0 {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return bits
}
