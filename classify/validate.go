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

// holdOut trains on some samples and scores others.
func (t *Trainer) holdOut(ctx context.Context, trains, tests func(sample int) bool) (held []HeldOut) {
	for i, label := range t.set.Labels {
		if tests(i) && (t.set.Copies == nil || !t.set.Copies[i]) {
			held = append(held, HeldOut{i, label, Decision{Scores: make([]float64, t.set.Classes)}})
		}
	}
	if len(held) > 0 {
		t.solveClasses(ctx, trains, func(class int, _, scores []float32) {
			for _, h := range held {
				h.Scores[class] = float64(scores[h.Sample])
			}
		})
	}
	for i, h := range held {
		held[i].Decision = decide(h.Scores, float64(t.q[h.Sample][h.Sample]-1))
	}
	return held
}

func (t *Trainer) crossValidate(ctx context.Context, weights []float64) (held []HeldOut) {
	combine(t.q, t.kernels, weights)
	for fold := range t.foldCount {
		testable := Testable(t.set.Labels, t.folds, t.set.Classes, fold)
		held = append(held, t.holdOut(ctx,
			func(i int) bool { return t.folds[i] != fold },
			func(i int) bool { return t.folds[i] == fold && testable[t.set.Labels[i]] })...)
	}
	return held
}

// fewSamples is the number of held-out samples below which chance can make any weights look best.
const fewSamples = 30

// chooseWeights tries other shares for each stream in turn. It leaves equal weights
// only for a held-out loss that is lower by more than its standard error, and by more on few samples.
func (t *Trainer) chooseWeights(ctx context.Context) (weights []float64, held []HeldOut) {
	streams := len(t.kernels)
	if weights = t.settings.Weights; weights == nil {
		weights = slices.Repeat([]float64{1 / float64(streams)}, streams)
	}
	held = t.crossValidate(ctx, weights)
	if t.settings.Weights != nil || len(held) < 2 {
		return weights, held
	}
	_, equalLosses := calibrate(held)
	bestGain := 0.0
	for stream := range streams - 1 {
		others := slices.Clone(weights)
		others[stream] = 0
		if floats.Sum(others) == 0 {
			break
		}
		for _, share := range []float64{0.35, 0.65, 0.2, 0.8, 0, 1} {
			if (share == 0 || share == 1) && len(held) < fewSamples {
				continue
			}
			candidate := floats.ScaleTo(make([]float64, streams), (1-share)/floats.Sum(others), others)
			candidate[stream] = share
			tried := t.crossValidate(ctx, candidate)
			_, losses := calibrate(tried)
			gain, deviation := stat.MeanStdDev(floats.SubTo(losses, equalLosses, losses), nil)
			if n := float64(len(losses)); gain > max(bestGain, (1+fewSamples/n)*deviation/math.Sqrt(n)) {
				weights, held, bestGain = candidate, tried, gain
			}
		}
	}
	return weights, held
}

// Unseen returns scores of samples whose class and group were both left out of training.
// Each fold leaves out its own share of the classes, so it needs at least three.
func (t *Trainer) Unseen(ctx context.Context, weights []float64) (held []HeldOut) {
	combine(t.q, t.kernels, weights)
	shares := min(t.foldCount, t.set.Classes)
	for fold := range t.foldCount {
		unseen := func(i int) bool { return t.set.Labels[i]%shares == fold%shares }
		held = append(held, t.holdOut(ctx,
			func(i int) bool { return t.folds[i] != fold && !unseen(i) },
			func(i int) bool { return t.folds[i] == fold && unseen(i) })...)
	}
	return held
}
