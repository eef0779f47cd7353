package classify

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"actionrec/internal/vec"
)

// A Set is what a classifier learns from.
type Set struct {
	Descriptors [][][]float32 // by stream, then by sample
	Labels      []int         // from 0 to Classes-1
	Groups      []string      // samples of a group are never split between training and testing
	// Copies marks augmented samples, which are trained on but never tested. It may be nil.
	Copies  []bool
	Classes int
	Kernels []Kernel // by stream, or nil for all linear
}

func (s Set) isCopy(sample int) bool { return s.Copies != nil && s.Copies[sample] }

// Settings govern training.
type Settings struct {
	C       float64   // mean cost of a margin violation; a small class's costs more
	Weights []float64 // the streams' shares, or nil to choose them by cross-validation
	Prior   []float64 // the proportions that the choice starts from, or nil for equal ones
	Scheme  Scheme
	Graph   Graph
	Seed    uint64
	Threads int
}

// These costs suit kernels whose mean diagonal is 1.
const (
	DefaultC      = 3
	DefaultJointC = 1
)

// Validate reports settings that cannot be run.
func (s Settings) Validate() error {
	if !s.Scheme.known() {
		return fmt.Errorf("no classifier %q: choose one-versus-rest, %s or %s", s.Scheme, OneVersusOne, Joint)
	}
	if !(s.C >= 1e-6 && s.C <= 1e6) {
		return errors.New("the classifier's C must be 1e-6 to 1e6")
	}
	return s.Graph.Validate()
}

// A Trainer holds a set's kernels, which take 4·N²·(streams+1) bytes. It serves one goroutine at a time.
type Trainer struct {
	set       Set
	settings  Settings
	kernels   []*kernel
	folds     []int
	foldCount int
	unsettled atomic.Bool

	q         [][]float32 // the combined kernel
	weights   []float64   // that q and the embedding were made with
	embedding *embedding  // nil until a graph needs it
	deformed  bool        // q holds a graph
}

// NewTrainer computes the kernels. The descriptors must not change afterwards.
func NewTrainer(set Set, settings Settings) (*Trainer, error) {
	n, streams := len(set.Labels), len(set.Descriptors)
	fits := func(length int) bool { return length == 0 || length == streams }
	switch {
	case set.Classes < 2 || n == 0 || slices.Min(set.Labels) < 0 || slices.Max(set.Labels) >= set.Classes:
		return nil, errors.New("classify: training needs samples with labels from 0, and two classes or more")
	case streams == 0 || len(set.Groups) != n || (set.Copies != nil && len(set.Copies) != n):
		return nil, errors.New("classify: every sample needs a descriptor, a label and a group")
	case !fits(len(settings.Weights)) || !fits(len(settings.Prior)) || !fits(len(set.Kernels)):
		return nil, errors.New("classify: any weights and kernels must be one for each stream")
	}
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	t, kinds := &Trainer{set: set, settings: settings}, make([]Kernel, streams)
	copy(kinds, set.Kernels)
	for i, stream := range set.Descriptors {
		if len(stream) != n || slices.ContainsFunc(stream, func(d []float32) bool { return len(d) != len(stream[0]) }) || !kinds[i].takes(len(stream[0])) {
			return nil, errors.New("classify: a stream needs one descriptor for each sample, all of one length that suits its kernel")
		}
		t.kernels = append(t.kernels, newKernel(stream, kinds[i], set.Groups, settings.Threads))
	}
	t.q = vec.Matrix(n, n)
	t.folds, t.foldCount = Folds(set.Labels, set.Groups)
	return t, nil
}

// Train returns the classifier, and the held-out scores that it was calibrated on.
// The stream weights were chosen on those too, so they flatter it a little.
func (t *Trainer) Train(ctx context.Context) (*Classifier, []HeldOut, error) {
	c, err := t.Fit(ctx)
	if err != nil {
		return nil, nil, err
	}
	held := t.CrossValidate(ctx, c.Weights)
	c.Sharpness = Calibrate(held)
	return c, held, ctx.Err()
}

// Fit is [Trainer.Train] without the calibration: the ranking is the same, and the probabilities mean little.
func (t *Trainer) Fit(ctx context.Context) (*Classifier, error) {
	c := &Classifier{Weights: t.chooseWeights(ctx), Scheme: t.settings.Scheme, Sharpness: defaultSharpness}
	t.prepare(c.Weights, t.settings.Graph, t.set.Labels)
	betas, _ := t.solve(ctx, c.Scheme, t.set.Labels)
	c.Biases = t.offsets(betas, t.set.Labels)
	for output, beta := range betas {
		c.Biases[output] += average(beta) * float32(len(beta))
	}
	if t.deformed {
		t.embedding.restore(betas, t.settings.Threads)
	}
	for stream, k := range t.kernels {
		planes := k.planes(betas, c.Weights[stream], t.settings.Threads)
		for output, plane := range planes {
			c.Biases[output] -= vec.Dot(plane, k.mean)
		}
		c.Planes, c.Means, c.Factors, c.Supports = append(c.Planes, planes), append(c.Means, k.mean), append(c.Factors, k.factor), append(c.Supports, k.support)
	}
	return c, ctx.Err()
}

// prepare makes q the kernel for training on the samples whose label is not negative.
func (t *Trainer) prepare(weights []float64, graph Graph, labels []int) {
	if !slices.Equal(weights, t.weights) {
		t.weights, t.embedding, t.deformed = slices.Clone(weights), nil, true
	}
	if t.deformed {
		combine(t.q, t.kernels, weights)
	}
	if t.deformed = false; graph.Lambda == 0 {
		return
	}
	if t.embedding == nil {
		t.embedding = newEmbedding(t.q, t.settings.Threads)
	}
	// Where all the samples are the same, there is no geometry.
	if t.deformed = len(t.embedding.pivots) > 0 && slices.Max(labels) >= 0; t.deformed {
		t.embedding.deform(t.q, graph, labels, t.settings.Threads)
	}
}
