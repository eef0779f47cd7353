package actionrec

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"actionrec/classify"
	"actionrec/internal/vec"
)

// A TrainingSet is the labelled features that a model is fitted to.
type TrainingSet struct {
	recipe    Recipe
	negatives [][][]float32
	threads   int
	samples   []trainingSample
}

// A trainingSample holds normalised features.
type trainingSample struct {
	Clip
	content  mark
	class    int // set for each fit, whose classes may differ
	mirrored bool
	bags     [][][]float32
	means    [][]float32
}

// NewTrainingSet returns an empty set for a recipe, with a bag from [Extractor.Negatives].
func NewTrainingSet(recipe Recipe, negatives NegativeBag, threads int) *TrainingSet {
	t := &TrainingSet{recipe: recipe, negatives: make([][][]float32, len(recipe.Streams)), threads: threadCount(threads)}
	copy(t.negatives, negatives.bags)
	return t
}

// Add adds a clip's features, which the set's recipe must have made, and which must not change
// afterwards. Mirrored copies are trained on, and never tested.
func (t *TrainingSet) Add(clip Clip, features *Features, mirrored bool) {
	bags := t.recipe.normalised(features.Bags)
	t.samples = append(t.samples, trainingSample{Clip: clip, content: contentMark(clip), mirrored: mirrored, bags: bags, means: means(bags)})
}

// With returns a set that shares t's features, to try another recipe on them. Its streams must be among t's. Where
// it takes fewer samples or negatives, those are spread evenly over t's, and a motion stream keeps its vector.
func (t *TrainingSet) With(recipe Recipe) (*TrainingSet, error) {
	if err := recipe.Validate(); err != nil {
		return nil, err
	}
	other := &TrainingSet{recipe: recipe, threads: t.threads, samples: slices.Clone(t.samples)}
	var streams []int
	for stream, s := range recipe.Streams {
		at := t.recipe.find(recipe, stream)
		if at < 0 || recipe.Samples > t.recipe.Samples || recipe.hasNegatives(stream) != t.recipe.hasNegatives(at) {
			return nil, fmt.Errorf("the set has no such features as %s", s.FileStem())
		}
		if recipe.hasNegatives(stream) && recipe.Negatives > len(t.negatives[at]) {
			return nil, errFewNegatives(len(t.negatives[at]), recipe.Negatives)
		}
		streams, other.negatives = append(streams, at), append(other.negatives, vec.Spread(t.negatives[at], recipe.negativeCount()))
	}
	for i, s := range t.samples {
		var bags [][][]float32
		for _, at := range streams {
			bags = append(bags, vec.Spread(s.bags[at], recipe.Samples))
		}
		other.samples[i].bags, other.samples[i].means = bags, means(bags)
	}
	return other, nil
}

// WithNegatives returns a set that shares t's features, with another bag for the same recipe.
func (t *TrainingSet) WithNegatives(negatives NegativeBag) *TrainingSet {
	other := NewTrainingSet(t.recipe, negatives, t.threads)
	other.samples = slices.Clip(t.samples)
	return other
}

// memory estimates the bytes for training on that many samples like the first.
func (t *TrainingSet) memory(samples int) (bytes float64) {
	n := float64(samples)
	for _, bag := range t.samples[0].bags {
		bytes += 4 * n * float64((len(bag)+min(len(bag)-1, 2))*len(bag[0])) // with its mean and descriptor
	}
	return bytes + 4*n*n*float64(len(t.recipe.views())+1)
}

// motionless counts the clips whose vector is all zeros, for each motion stream that has any.
func (t *TrainingSet) motionless() map[string]int {
	counts := map[string]int{}
	for stream, s := range t.recipe.Streams {
		for _, sample := range t.samples {
			if x := sample.means[stream]; s.isMotion() && !sample.mirrored && vec.Dot(x, x) == 0 {
				counts[s.FileStem()]++
			}
		}
	}
	return counts
}

// allAlike reports a set that has nothing to learn from.
func (t *TrainingSet) allAlike() bool {
	return !slices.ContainsFunc(t.samples, func(s trainingSample) bool { return !reflect.DeepEqual(s.bags, t.samples[0].bags) })
}

// number returns the sorted classes of some samples, and a copy of the samples with their class set.
func number(samples []trainingSample) ([]string, []trainingSample) {
	seen := map[string]bool{}
	for _, s := range samples {
		seen[s.Label] = true
	}
	classes, numbered := slices.Sorted(maps.Keys(seen)), slices.Clone(samples)
	for i := range numbered {
		numbered[i].class, _ = slices.BinarySearch(classes, numbered[i].Label)
	}
	return classes, numbered
}

func labelled(classes []string, samples []trainingSample) classify.Set {
	set := classify.Set{Classes: len(classes)}
	for _, s := range samples {
		set.Labels, set.Groups, set.Copies = append(set.Labels, s.class), append(set.Groups, s.GroupOrPath()), append(set.Copies, s.mirrored)
	}
	return set
}
