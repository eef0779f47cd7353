package actionrec

import (
	"context"
	"errors"
	"maps"
	"slices"

	"actionrec/classify"
	"actionrec/internal/parallel"
	"actionrec/pooling"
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

// Add adds a clip's features, which the set's recipe must have made. Mirrored copies are trained on, and never tested.
func (t *TrainingSet) Add(clip Clip, features *Features, mirrored bool) {
	bags := normalised(features.Bags)
	t.samples = append(t.samples, trainingSample{Clip: clip, content: clip.contentMark(), mirrored: mirrored, bags: bags, means: means(bags)})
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

// Fit trains a model on the whole set. The rejections are nil where the set is too small for a threshold.
func (t *TrainingSet) Fit(ctx context.Context) (*Model, *Rejections, error) {
	classes, samples := number(t.samples)
	m, trainer, held, err := t.fit(ctx, classes, samples)
	if err != nil {
		return nil, nil, err
	}
	m.content.Training = marksOf(samples)
	rejections := m.fitRejection(ctx, trainer, held, samples)
	return m, rejections, ctx.Err()
}

func (t *TrainingSet) fit(ctx context.Context, classes []string, samples []trainingSample) (*Model, *classify.Trainer, []classify.HeldOut, error) {
	if len(classes) < 2 {
		return nil, nil, nil, errors.New("training needs at least two classes")
	}
	m := &Model{content: modelContent{Recipe: t.recipe, Classes: classes}}
	set := labelled(classes, samples)
	for stream, negatives := range t.negatives {
		var bags [][][]float32
		for _, s := range samples {
			if len(s.bags[stream][0]) != len(negatives[0]) {
				return nil, nil, nil, errLayerLength
			}
			bags = append(bags, s.bags[stream])
		}
		m.content.Streams = append(m.content.Streams, streamContent{pooling.Measure(bags), negatives})
		set.Descriptors = append(set.Descriptors, make([][]float32, len(samples)))
	}
	if err := m.makePoolers(); err != nil {
		return nil, nil, nil, err
	}
	parallel.For(len(samples), t.threads, func(i int) {
		for stream, descriptor := range m.pool(samples[i].bags) {
			set.Descriptors[stream][i] = descriptor
		}
	})
	trainer, err := classify.NewTrainer(set, classify.Settings{C: classify.DefaultC, Threads: t.threads})
	if err != nil {
		return nil, nil, nil, err
	}
	var held []classify.HeldOut
	m.content.Classifier, held, err = trainer.Train(ctx)
	return m, trainer, held, err
}

// A Validation is the outcome of cross-validation, with no video rejected.
type Validation struct {
	Folds, Groups int
	// Predictions leave out the clips whose class has no other group to learn from.
	Predictions Predictions
}

// CrossValidate tests each fold of groups on a model that is fitted, centring and stream
// weights included, to the other folds alone. progress, which may be nil, is told of each fold.
func (t *TrainingSet) CrossValidate(ctx context.Context, progress func(done, total int)) (Validation, error) {
	classes, samples := number(t.samples)
	set := labelled(classes, samples)
	folds, count := classify.Folds(set.Labels, set.Groups)
	v := Validation{Folds: count, Groups: len(slices.Compact(slices.Sorted(slices.Values(set.Groups))))}
	for fold := range count {
		if progress != nil {
			progress(fold, count)
		}
		testable := classify.Testable(set.Labels, folds, len(classes), fold)
		var training, tests []trainingSample
		for i, s := range samples {
			if folds[i] != fold {
				training = append(training, s)
			} else if testable[s.class] && !s.mirrored {
				tests = append(tests, s)
			}
		}
		if len(tests) == 0 {
			continue
		}
		known, training := number(training)
		m, _, _, err := t.fit(ctx, known, training)
		if err != nil {
			return Validation{}, err
		}
		for _, s := range tests {
			v.Predictions = append(v.Predictions, predict(s.Clip, m.rank(m.content.Classifier.Decide(m.pool(s.bags)))))
		}
	}
	return v, nil
}
