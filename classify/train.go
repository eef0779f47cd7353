package classify

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"actionrec/internal/parallel"
	"actionrec/internal/svm"
)

// A Set is what a classifier learns from.
type Set struct {
	Descriptors [][][]float32 // by stream, then by sample
	Labels      []int         // from 0 to Classes-1
	Groups      []string      // samples of a group are never split between training and testing
	// Copies marks augmented samples, which are trained on but never tested. It may be nil.
	Copies  []bool
	Classes int
}

// Settings govern training.
type Settings struct {
	C       float64   // cost of a margin violation
	Weights []float64 // the streams' shares, or nil to choose them by cross-validation
	Seed    uint64
	Threads int
}

// DefaultC suits kernels whose mean diagonal is 1.
const DefaultC = 3

// A Trainer holds a set's kernels, which take 4·N²·(streams+1) bytes.
type Trainer struct {
	set       Set
	settings  Settings
	kernels   []*kernel
	q         [][]float32 // the combined kernel
	folds     []int
	foldCount int
}

// NewTrainer computes the kernels.
func NewTrainer(set Set, settings Settings) (*Trainer, error) {
	n := len(set.Labels)
	switch {
	case set.Classes < 2 || n == 0 || slices.Min(set.Labels) < 0 || slices.Max(set.Labels) >= set.Classes:
		return nil, errors.New("classify: training needs samples with labels from 0, and two classes or more")
	case len(set.Descriptors) == 0 || len(set.Groups) != n || (set.Copies != nil && len(set.Copies) != n):
		return nil, errors.New("classify: every sample needs a descriptor, a label and a group")
	case !(settings.C > 0) || (settings.Weights != nil && len(settings.Weights) != len(set.Descriptors)):
		return nil, errors.New("classify: C must be positive, and any weights one for each stream")
	}
	t := &Trainer{set: set, settings: settings, q: matrix(n, n)}
	for _, stream := range set.Descriptors {
		if len(stream) != n || slices.ContainsFunc(stream, func(d []float32) bool { return len(d) == 0 || len(d) != len(stream[0]) }) {
			return nil, errors.New("classify: a stream needs one descriptor for each sample, all of one length")
		}
		t.kernels = append(t.kernels, newKernel(stream, settings.Threads))
	}
	t.folds, t.foldCount = Folds(set.Labels, set.Groups)
	return t, nil
}

// Train returns the classifier, and the held-out scores that it was calibrated on.
// The stream weights were chosen on those too, so they flatter it a little.
func (t *Trainer) Train(ctx context.Context) (*Classifier, []HeldOut, error) {
	weights, held := t.chooseWeights(ctx)
	c := &Classifier{Weights: weights, Planes: make([][][]float32, len(t.kernels)), Biases: make([]float32, t.set.Classes)}
	c.Sharpness, _ = calibrate(held)
	for stream, k := range t.kernels {
		c.Planes[stream] = make([][]float32, t.set.Classes)
		c.Means, c.Factors = append(c.Means, k.mean), append(c.Factors, k.factor)
	}
	combine(t.q, t.kernels, weights)
	t.solveClasses(ctx, func(int) bool { return true }, func(class int, beta, _ []float32) {
		for _, b := range beta {
			c.Biases[class] += b
		}
		for stream, k := range t.kernels {
			plane, offset := k.plane(beta, weights[stream])
			c.Planes[stream][class] = plane
			c.Biases[class] += offset
		}
	})
	return c, held, ctx.Err()
}

// solveClasses trains each class against the rest, on the chosen samples.
func (t *Trainer) solveClasses(ctx context.Context, trains func(sample int) bool, use func(class int, beta, scores []float32)) {
	const tolerance = 1e-3
	parallel.For(t.set.Classes, t.settings.Threads, func(class int) {
		if ctx.Err() != nil {
			return
		}
		y := make([]int8, len(t.set.Labels))
		for i, label := range t.set.Labels {
			if !trains(i) {
				continue
			}
			if y[i] = -1; label == class {
				y[i] = 1
			}
		}
		beta, scores, _ := svm.Descend(t.q, y, float32(t.settings.C), tolerance, rand.New(rand.NewPCG(t.settings.Seed, uint64(class))))
		use(class, beta, scores)
	})
}
