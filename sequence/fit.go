package sequence

import (
	"cmp"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/parallel"
	"actionrec/internal/vec"
)

// An Example is footage with a label for each moment.
type Example struct {
	Footage
	Labels []int
}

// Settings say what is to be learnt.
type Settings struct {
	Labels int // the last of which is the background
	// Sees marks the streams that see the scene, and not only its motion.
	Sees []bool
	// SVMPooling pools each span of a window by SVMP, in place of its mean.
	SVMPooling bool
	// FilesOnly leaves out the classifier for live video.
	FilesOnly bool
	Threads   int
}

const (
	// mostProjected moments choose the projections, and about mostWindows are learnt from.
	mostProjected, mostWindows = 3000, 60_000
	// ensemble is how many perceptrons are averaged.
	ensemble = 4
	// sceneShift is how far a training window is moved towards other scenes, in units of the recordings' own differences.
	sceneShift = 2
)

// ErrMisfit is for features of several lengths, or of other lengths than a model's.
var ErrMisfit = errors.New("the features are not all of the lengths that the model takes")

// Fit learns from examples that each have a moment or more. The result does not depend on the threads.
func Fit(ctx context.Context, examples []Example, s Settings) (*Model, error) {
	m := &Model{}
	points, err := m.Describer.fit(examples, s)
	if err != nil {
		return nil, err
	}
	var labels [][]int
	for _, e := range examples {
		labels = append(labels, e.Labels)
	}
	m.Grammar = fitGrammar(labels, s.Labels)
	windows, count := m.Describer.windowsByLabel(points, labels, s)
	// Halfway, by ratio, between drawing every moment alike and every label alike.
	shares := make([]float64, s.Labels)
	for label, n := range count {
		shares[label] = math.Sqrt(n)
	}
	floats.CumSum(shares, shares)
	scenes, length := m.Describer.scenes(points, labels, s), m.Describer.pointLength()
	draw := func(window []float32, random *rand.Rand) int {
		label, _ := slices.BinarySearch(shares, (1-random.Float64())*shares[s.Labels-1])
		copy(window, windows[label][random.IntN(len(windows[label]))])
		for shift, rest := scenes[random.IntN(len(scenes))], window; len(rest) > 0; rest = rest[length:] {
			vec.Add(rest[:length], 1, shift)
		}
		return label
	}
	steps, heads := min(max(int(floats.Sum(count))/40, 250), 3000), []int{len(spans), liveSpans}
	if s.FilesOnly {
		heads = heads[:1]
	}
	all := make([]perceptron, len(heads)*ensemble)
	parallel.For(len(all), s.Threads, func(i int) { all[i] = lesson{heads[i/ensemble] * length, s.Labels, steps, draw}.learn(ctx, uint64(i)) })
	if m.Files = averaged(all[:ensemble]); !s.FilesOnly {
		m.Live = averaged(all[ensemble:])
	}
	return m, ctx.Err()
}

// fit returns each example's points.
func (d *describer) fit(examples []Example, s Settings) ([][][]float32, error) {
	var fresh []Moment
	for _, e := range examples {
		for _, m := range e.Moments {
			if m.Features != nil {
				if fresh = append(fresh, m); !slices.EqualFunc(m.Features, fresh[0].Features, func(a, b []byte) bool { return len(a) == len(b) }) {
					return nil, ErrMisfit
				}
			}
		}
	}
	for stream, sees := range s.Sees {
		// More directions tell the training recordings apart, and not their events.
		directions := min(max(16, 3*s.Labels/2), 96)
		if sees {
			directions *= 2
		}
		var features [][]byte
		for _, m := range vec.Spread(fresh, mostProjected) {
			features = append(features, m.Features[stream])
		}
		d.Streams = append(d.Streams, fitProjection(features, directions, s.Threads))
	}
	extras := len(fresh[0].Cues) + len(lags)
	d.Centre, d.Scale = make([]float32, extras), slices.Repeat([]float32{1}, extras)
	points := make([][][]float32, len(examples))
	parallel.For(len(examples), s.Threads, func(i int) {
		for _, m := range examples[i].Moments {
			points[i] = append(points[i], d.point(m, points[i]))
		}
	})
	all := slices.Concat(points...)
	raw := columns(all, d.projected(), extras)
	d.Centre = vec.ExactMean(raw)
	for i, centre := range d.Centre {
		// Together the cues weigh a little more than a stream. One that never varied is not magnified.
		const weight, leastSpread = 0.4, 0.05
		variance := 0.0
		for _, row := range raw {
			variance += float64((row[i]-centre)*(row[i]-centre)) / float64(len(raw))
		}
		d.Scale[i] = float32(weight / max(math.Sqrt(variance), leastSpread))
	}
	for _, point := range all {
		d.standardise(point, d.projected())
	}
	if s.SVMPooling {
		const negatives = 25
		var background [][]float32
		for i, e := range examples {
			for at, label := range e.Labels {
				if label == s.Labels-1 {
					background = append(background, points[i][at])
				}
			}
		}
		if background == nil {
			background = all
		}
		d.Negatives = vec.Spread(background, negatives)
	}
	return points, d.makePoolers()
}

// windowsByLabel returns an even share of each label's windows, and how many it has in all.
func (d *describer) windowsByLabel(points [][][]float32, labels [][]int, s Settings) (windows [][][]float32, count []float64) {
	places := make([][][2]int, s.Labels)
	for example, own := range labels {
		for moment, label := range own {
			places[label] = append(places[label], [2]int{example, moment})
		}
	}
	for _, all := range places {
		chosen := vec.Spread(all, cmp.Or(mostWindows/s.Labels, 1))
		own := make([][]float32, len(chosen))
		parallel.For(len(chosen), s.Threads, func(i int) { own[i] = d.window(points[chosen[i][0]], chosen[i][1], spans) })
		windows, count = append(windows, own), append(count, float64(len(all)))
	}
	return windows, count
}

// scenes returns random mixtures of how the recordings look different while the same things happen in them, as lighting and clothes make them.
func (d *describer) scenes(points [][][]float32, labels [][]int, s Settings) [][]float32 {
	const mixtures = 1024
	byLabel, usual := make([][][]float32, s.Labels), make([][]float32, s.Labels)
	for example, own := range labels {
		for moment, label := range own {
			byLabel[label] = append(byLabel[label], points[example][moment])
		}
	}
	for label, own := range byLabel {
		if own != nil {
			usual[label] = vec.ExactMean(own)
		}
	}
	differences := vec.Matrix(len(points), d.pointLength())
	for example, own := range labels {
		for moment, label := range own {
			difference, at := vec.Difference(points[example][moment], usual[label]), 0
			for stream, p := range d.Streams {
				if s.Sees[stream] {
					vec.Add(differences[example][at:][:len(p.Axes)], 1/float32(len(own)), difference[at:])
				}
				at += len(p.Axes)
			}
		}
	}
	random, weights := rand.New(rand.NewPCG(0, 0)), vec.Matrix(mixtures, len(points))
	for _, row := range weights {
		for i := range row {
			row[i] = float32(random.NormFloat64() * sceneShift / math.Sqrt(float64(len(row))))
		}
	}
	return vec.Combine(weights, differences, nil, s.Threads)
}
