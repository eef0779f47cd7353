package actionrec

import (
	"fmt"
	"maps"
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
	return &TrainingSet{recipe: recipe, negatives: negatives.bags, threads: threadCount(threads)}
}

// Add adds a clip's features, which the set's recipe must have made, and which must not change
// afterwards. Mirrored copies are trained on, and never tested.
func (t *TrainingSet) Add(clip Clip, features *Features, mirrored bool) {
	bags := t.recipe.normalised(features.Bags)
	t.samples = append(t.samples, trainingSample{Clip: clip, content: clip.contentMark(), mirrored: mirrored, bags: bags, means: means(bags)})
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
	return &TrainingSet{t.recipe, negatives.bags, t.threads, slices.Clip(t.samples)}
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
		set.Labels, set.Groups, set.Copies = append(set.Labels, s.class), append(set.Groups, s.group()), append(set.Copies, s.mirrored)
	}
	return set
}
