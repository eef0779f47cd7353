package ablate

import (
	"slices"
	"time"

	"actionrec"
	"actionrec/internal/report"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/motion"
	"actionrec/pooling"
)

// A Figure is one panel of the paper's figure 3.
type Figure struct {
	Title string   `json:"title"`
	Note  string   `json:"note"`
	X     string   `json:"x"`
	Y     string   `json:"y"`
	LogX  bool     `json:"log_x"`
	LogY  bool     `json:"log_y"`
	Lines []Series `json:"series"`
}

// A Series is one line of a figure.
type Series struct {
	Name   string  `json:"name"`
	Points []Point `json:"points"`
}

// A Point's value is an accuracy with its interval, or the median time with the least and the most.
type Point struct {
	X float64 `json:"x"`
	report.Share
}

const accuracy = "Top-1 accuracy"

func (b *bench) sweep(name string, set *learn.TrainingSet, xs []float64, vary func(*actionrec.Recipe, float64)) Series {
	series := Series{Name: name}
	for _, x := range xs {
		recipe := b.main(pooling.SVMP)
		vary(&recipe, x)
		if score := b.scoreOn(set, recipe, "", ""); score != nil {
			series.Points = append(series.Points, Point{x, score.Share})
		}
	}
	return series
}

// withExtractor runs work unless there has been an error.
func (r *run) withExtractor(recipe actionrec.Recipe, work func(*actionrec.Extractor) error) {
	e, err := actionrec.NewExtractor(recipe, r.Options)
	if !r.failed(err) {
		defer e.Close()
		r.failed(work(e))
	}
}

func (b *bench) accuracyFigures() []Figure {
	var noise learn.NegativeBag
	b.withExtractor(b.recipe, func(e *actionrec.Extractor) (err error) {
		noise, err = e.NoiseNegatives(b.ctx)
		return err
	})
	// A video gives 25 features, so one alone cannot fill the bag.
	sizes := []float64{1, 5, 10, 20, 35, 50}
	if len(b.Negatives) == 1 {
		sizes = sizes[:4]
	}
	byNegatives := func(xs []float64, vary func(*actionrec.Recipe, float64)) (lines []Series) {
		if len(b.Negatives) > 0 {
			lines = append(lines, b.sweep("Unrelated video", b.set, xs, vary))
		}
		return append(lines, b.sweep("White noise", b.set.WithNegatives(noise), xs, vary))
	}
	return []Figure{{
		Title: "Figure 3a: η", Note: "Algorithm 1, for each kind of negative bag.", X: "η", Y: accuracy,
		Lines: byNegatives([]float64{0.1, 0.3, 0.5, 0.7, 0.9, 1}, func(r *actionrec.Recipe, eta float64) { r.Pooling.Eta = eta }),
	}, {
		Title: "Figure 3b: bag sizes", Note: "The other bag stays at 25 positives or up to 50 negatives.", X: "Features in the bag", Y: accuracy,
		Lines: []Series{
			b.sweep("Positives", b.set, []float64{1, 3, 5, 10, 15, 25}, func(r *actionrec.Recipe, n float64) { r.Samples = int(n) }),
			b.sweep("Negatives", b.set, sizes, func(r *actionrec.Recipe, n float64) { r.Negatives = int(n) }),
		},
	}, {
		Title: "Figure 3c: C", Note: "A fixed C. The paper's C₁ is twice this.", X: "C", Y: accuracy, LogX: true,
		Lines: byNegatives([]float64{1e-4, 1e-3, 1e-2, 0.1, 1, 10, 100, 1e4}, func(r *actionrec.Recipe, c float64) { r.Pooling.C, r.Pooling.Eta = c, 0 }),
	}}
}

// timeFigure pools ever longer runs of the data's own frame features.
func (b *bench) timeFigure() Figure {
	f := Figure{
		Title: "Figure 3d: running time", X: "Frames", Y: "Milliseconds for one descriptor", LogX: true, LogY: true,
		Note: "One thread; the median, least and most of five runs. The Fisher vector has 16 Gaussians for each 128 values.",
	}
	lengths, recipe := []int{25, 50, 100, 200, 400}, b.main(pooling.SVMP)
	recipe.Streams = recipe.Streams[:1]
	var frames, negatives [][]float32
	b.withExtractor(recipe, func(e *actionrec.Extractor) error {
		for features, err := range e.ExtractAll(b.ctx, vec.Spread(b.Clips, 20)) {
			if err == nil {
				frames = append(frames, features.Bags[0]...)
			} else if !actionrec.IsVideoError(err) {
				return err
			}
		}
		return nil
	})
	if pooling.Normalise(frames); len(frames) < 75 {
		return f
	}
	frames, negatives = frames[50:], frames[:50]
	measure := func(name string, pool func(bag [][]float32)) {
		series := Series{Name: name}
		for _, n := range slices.DeleteFunc(slices.Clone(lengths), func(n int) bool { return n > len(frames) }) {
			var times [5]float64
			for i := range times {
				start := time.Now()
				pool(frames[:n])
				times[i] = time.Since(start).Seconds() * 1000
			}
			slices.Sort(times[:])
			series.Points = append(series.Points, Point{float64(n), report.Share{Value: times[2], Low: times[0], High: times[4]}})
		}
		f.Lines = append(f.Lines, series)
	}
	for _, method := range []pooling.Method{pooling.SVMP, pooling.NSVMP, pooling.Rank, pooling.Mean} {
		settings := recipe.Pooling
		settings.Method, settings.Positives = method, slices.Max(lengths)
		pooler, err := pooling.New(settings, pooling.Measure([][][]float32{frames}), negatives)
		if b.failed(err) {
			return f
		}
		measure(string(method), func(bag [][]float32) { pooler.Pool(bag) })
	}
	part := min(len(frames[0]), 128)
	vocabulary, err := motion.Learn(b.ctx, frames, slices.Repeat([]int{part}, len(frames[0])/part), motion.Fisher, 16, 1)
	if !b.failed(err) {
		encoder := motion.NewEncoder(vocabulary)
		measure("Fisher vector", func(bag [][]float32) {
			tally := encoder.NewTally()
			tally.Add(bag)
			tally.Vector()
		})
	}
	return f
}
