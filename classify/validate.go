package classify

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A HeldOut is a sample's scores under a classifier that saw nothing of its group.
type HeldOut struct {
	Sample, Label int
	Decision
}

// Right reports whether the best score is the label's.
func (h HeldOut) Right() bool { return h.Best() == h.Label }

// A trial is what to train with.
type trial struct {
	weights []float64
	scheme  Scheme
	graph   Graph
}

// holdOut trains on some samples and scores others.
func (t *Trainer) holdOut(ctx context.Context, with trial, trains, tests func(sample int) bool) (held []HeldOut) {
	labels := slices.Clone(t.set.Labels)
	for i, label := range labels {
		if tests(i) && !t.set.isCopy(i) {
			held = append(held, HeldOut{Sample: i, Label: label})
		}
		if !trains(i) {
			labels[i] = -1
		}
	}
	if len(held) == 0 || ctx.Err() != nil {
		return nil
	}
	t.prepare(with.weights, with.graph, labels)
	betas, outputs := t.solve(ctx, with.scheme, labels)
	offsets := t.offsets(betas, labels)
	for i, h := range held {
		values, squaredDistance := make([]float64, len(outputs)), 0.0
		for output := range values {
			values[output] = float64(outputs[output][h.Sample] + offsets[output])
		}
		for stream, k := range t.kernels {
			squaredDistance += with.weights[stream] * float64(k.gram[h.Sample][h.Sample])
		}
		held[i].Decision = decide(with.scheme.scores(values, t.set.Classes), squaredDistance)
	}
	return held
}

// CrossValidate returns the scores of each sample whose class has another group to learn from.
func (t *Trainer) CrossValidate(ctx context.Context, weights []float64) []HeldOut {
	return t.crossValidate(ctx, trial{weights, t.settings.Scheme, t.settings.Graph})
}

func (t *Trainer) crossValidate(ctx context.Context, with trial) (held []HeldOut) {
	for fold := range t.foldCount {
		testable := Testable(t.set.Labels, t.folds, t.set.Classes, fold)
		held = append(held, t.holdOut(ctx, with,
			func(i int) bool { return t.folds[i] != fold },
			func(i int) bool { return t.folds[i] == fold && testable[t.set.Labels[i]] })...)
	}
	return held
}

// fewSamples is the number of held-out samples below which chance can make any weights look best.
const fewSamples = 30

// chooseWeights tries more and less of each stream in turn, with the plain one-versus-rest SVM. It leaves the
// prior only for a held-out loss that is lower by more than its standard error, and by more on few samples.
func (t *Trainer) chooseWeights(ctx context.Context) []float64 {
	streams := len(t.kernels)
	if t.settings.Weights != nil {
		return t.settings.Weights
	}
	shares := func(w []float64) []float64 { return floats.ScaleTo(make([]float64, streams), 1/floats.Sum(w), w) }
	weights := slices.Repeat([]float64{1}, streams)
	copy(weights, t.settings.Prior)
	if weights = shares(weights); streams == 1 {
		return weights
	}
	losses := func(weights []float64) []float64 {
		_, losses := calibrate(t.crossValidate(ctx, trial{weights: weights}))
		return losses
	}
	priorLosses, bestGain := losses(weights), 0.0
	n := float64(len(priorLosses))
	try := func(start []float64, stream int, factors ...float64) {
		previous := bestGain
		for _, factor := range factors {
			candidate := slices.Clone(start)
			if candidate[stream] *= factor; floats.Sum(candidate) == 0 || (factor == 0 && n < fewSamples) {
				return
			}
			tried := losses(shares(candidate))
			if len(tried) != len(priorLosses) {
				return // cancelled
			}
			gain, deviation := stat.MeanStdDev(floats.SubTo(tried, priorLosses, tried), nil)
			if gain > max(bestGain, (2+fewSamples/n)*deviation/math.Sqrt(n)) {
				weights, bestGain = shares(candidate), gain
			}
			if gain <= previous {
				return // going further this way would be no better
			}
			previous = gain
		}
	}
	for stream := 0; stream < streams && n >= 2; stream++ {
		start := weights
		try(start, stream, 0.5, 0.25, 0)
		try(start, stream, 2, 4)
	}
	return weights
}

// Unseen returns scores of samples whose class and group were both left out of training.
// Each fold leaves out its own share of the classes, so it needs at least three.
func (t *Trainer) Unseen(ctx context.Context, weights []float64) (held []HeldOut) {
	shares := min(t.foldCount, t.set.Classes)
	for fold := range t.foldCount {
		unseen := func(i int) bool { return t.set.Labels[i]%shares == fold%shares }
		held = append(held, t.holdOut(ctx, trial{weights, t.settings.Scheme, t.settings.Graph},
			func(i int) bool { return t.folds[i] != fold && !unseen(i) },
			func(i int) bool { return t.folds[i] == fold && unseen(i) })...)
	}
	return held
}
