package learn

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"

	"actionrec/classify"
	"actionrec/internal/fingerprint"
	"actionrec/internal/vec"
	"actionrec/recipe"
	"actionrec/video"
)

// MaxTrainingClips counts mirrored copies too. It allows all of UCF101 with them, and memory grows with its square.
const MaxTrainingClips = 30_000

// A TrainingSet is the labelled features that a model is fitted to. It serves one goroutine at a time.
type TrainingSet struct {
	recipe    recipe.Recipe
	negatives [][][]float32
	noise     []recipe.Input // of the streams whose negatives are white noise
	budget    Budget
	samples   []trainingSample
	contents  *fingerprint.Reader
}

// A Budget lends threads for the length of one fit.
type Budget func(ctx context.Context, work func(threads int) error) error

// A trainingSample holds normalised features.
type trainingSample struct {
	video.Clip
	fingerprint uint64
	group       string // the clip's, joined with those of its copies
	class       int    // set for each fit, whose classes may differ
	mirrored    bool
	bags        [][][]float32
	means       [][]float32
}

// A NegativeBag holds each network stream's features of footage that shows none of the actions.
type NegativeBag struct {
	Bags [][][]float32 // by stream, normalised
	// Noise lists the streams whose features are of white noise.
	Noise []recipe.Input
}

// TooFewNegatives is the error for a bag that cannot have the size that a recipe asks for.
func TooFewNegatives(found, wanted int) error {
	return fmt.Errorf("the negative bag has %d features to draw on; for %d, give more unrelated videos or ask for white noise", found, wanted)
}

// NewTrainingSet returns an empty set for a recipe. With a nil budget, it uses every core.
func NewTrainingSet(r recipe.Recipe, negatives NegativeBag, budget Budget) *TrainingSet {
	if budget == nil {
		budget = func(_ context.Context, work func(int) error) error { return work(runtime.GOMAXPROCS(0)) }
	}
	t := &TrainingSet{recipe: r, negatives: make([][][]float32, len(r.Streams)), noise: negatives.Noise, budget: budget, contents: new(fingerprint.Reader)}
	copy(t.negatives, negatives.Bags)
	return t
}

// Add adds a clip's features, which the set's recipe must have made, and which must not change
// afterwards. Mirrored copies are trained on, and never tested.
func (t *TrainingSet) Add(clip video.Clip, features *recipe.Features, mirrored bool) {
	bags := t.recipe.Normalised(features.Bags)
	t.samples = append(t.samples, trainingSample{Clip: clip, fingerprint: fingerprint.Quick(clip.Path), mirrored: mirrored, bags: bags, means: means(bags)})
}

func (t *TrainingSet) grouped() []trainingSample {
	samples := slices.Clone(t.samples)
	joinCopies(samples, t.contents)
	return samples
}

// With returns a set that shares t's features, to try another recipe on them. Its streams must be among t's. Where
// it takes fewer samples or negatives, those are spread evenly over t's, and a motion stream keeps its vector.
func (t *TrainingSet) With(r recipe.Recipe) (*TrainingSet, error) {
	if err := r.Validate(); err != nil {
		return nil, err
	}
	other := &TrainingSet{recipe: r, noise: t.noise, budget: t.budget, samples: slices.Clone(t.samples), contents: t.contents}
	var streams []int
	for stream, s := range r.Streams {
		at := t.recipe.Find(r, stream)
		if at < 0 || r.Samples > t.recipe.Samples || r.HasNegatives(stream) != t.recipe.HasNegatives(at) {
			return nil, fmt.Errorf("the set has no such features as %s", s.FileStem())
		}
		if r.HasNegatives(stream) && r.Negatives > len(t.negatives[at]) {
			return nil, TooFewNegatives(len(t.negatives[at]), r.Negatives)
		}
		streams, other.negatives = append(streams, at), append(other.negatives, vec.Spread(t.negatives[at], r.NegativeCount()))
	}
	for i, s := range t.samples {
		var bags [][][]float32
		for _, at := range streams {
			bags = append(bags, vec.Spread(s.bags[at], r.Samples))
		}
		other.samples[i].bags, other.samples[i].means = bags, means(bags)
	}
	return other, nil
}

// WithNegatives returns a set that shares t's features, with another bag for the same recipe.
func (t *TrainingSet) WithNegatives(negatives NegativeBag) *TrainingSet {
	other := NewTrainingSet(t.recipe, negatives, t.budget)
	other.samples = slices.Clip(t.samples)
	return other
}

// Motionless counts the clips whose vector is all zeros, for each motion stream that has any.
func (t *TrainingSet) Motionless() map[string]int {
	counts := map[string]int{}
	for stream, s := range t.recipe.Streams {
		for _, sample := range t.samples {
			if x := sample.means[stream]; s.IsMotion() && !sample.mirrored && vec.Dot(x, x) == 0 {
				counts[s.FileStem()]++
			}
		}
	}
	return counts
}

// AllAlike reports a set that has nothing to learn from.
func (t *TrainingSet) AllAlike() bool {
	return !slices.ContainsFunc(t.samples, func(s trainingSample) bool { return !reflect.DeepEqual(s.bags, t.samples[0].bags) })
}

// numberClasses returns the sorted classes of some samples, and a copy of the samples with their class set.
func numberClasses(samples []trainingSample) ([]string, []trainingSample) {
	labels := map[string]bool{}
	for _, s := range samples {
		labels[s.Label] = true
	}
	classes, numbered := slices.Sorted(maps.Keys(labels)), slices.Clone(samples)
	for i := range numbered {
		numbered[i].class, _ = slices.BinarySearch(classes, numbered[i].Label)
	}
	return classes, numbered
}

func labelled(classes []string, samples []trainingSample) classify.Set {
	set := classify.Set{Classes: len(classes)}
	for _, s := range samples {
		set.Labels, set.Groups, set.Copies = append(set.Labels, s.class), append(set.Groups, s.group), append(set.Copies, s.mirrored)
	}
	return set
}

func means(bags [][][]float32) (all [][]float32) {
	for _, bag := range bags {
		if len(bag) == 1 {
			all = append(all, bag[0]) // it may be large
		} else {
			all = append(all, vec.Mean(bag))
		}
	}
	return all
}
