package learn

import (
	"context"
	"errors"
	"slices"

	"actionrec/classify"
	"actionrec/internal/parallel"
	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/recipe"
)

// A fitting is a model with no calibration or rejection yet, and what those need.
type fitting struct {
	*Model
	samples  []trainingSample
	set      classify.Set
	trainer  *classify.Trainer // of the first round; nil where scores are only averaged
	inSample map[int]bool      // the samples whose pooled scores could not be held out
}

// Fit trains a model on the whole set. The rejections are nil where the set is too small to measure them on.
func (t *TrainingSet) Fit(ctx context.Context) (_ *Model, rejections *Rejections, err error) {
	var f *fitting
	err = t.budget(ctx, func(threads int) error {
		if f, err = t.fit(ctx, t.grouped(), nil, threads); err != nil {
			return err
		}
		held := f.heldOut(ctx)
		f.content.Classifier.Sharpness, f.content.Training = classify.Calibrate(held), fingerprintsOf(f.samples)
		f.unsettled = f.trainer != nil && f.trainer.Unsettled()
		rejections = f.fitRejection(ctx, held, t.noise, threads)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if f.content.Rejection.Weights == nil {
		// With few classes or clips the scores are too rough to stop on: a model of two is sure of some wrong answers.
		f.content.Recipe.Stop = recipe.EarlyStop{}
	}
	if c := &f.content; c.Refined != nil {
		// Refined descriptors hold their own label, so only a whole new fit gives honest scores.
		answers, _, err := t.holdOutFolds(ctx, c.Classifier.Weights, nil)
		if err != nil {
			return nil, nil, err
		}
		c.Refined.Classifier.Sharpness = answers.sharpness()
	}
	return f.Model, rejections, ctx.Err()
}

// fit chooses the kernels' weights as the recipe says, unless it is given them.
func (t *TrainingSet) fit(ctx context.Context, samples []trainingSample, weights []float64, threads int) (*fitting, error) {
	classes, samples := numberClasses(samples)
	if len(classes) == 0 {
		return nil, errNoClips
	} else if len(classes) == 1 && (t.recipe.Pooling.Method.ReadsScores() || t.recipe.Classifier.Refine) {
		return nil, LabelError{errors.New("pooled scores and algorithm 2 compare classes, so they need at least two")}
	}
	f := &fitting{Model: &Model{content: modelContent{Recipe: t.recipe, Classes: classes}}, samples: samples, inSample: map[int]bool{}, set: labelled(classes, samples)}
	for stream, negatives := range t.negatives {
		var bags [][][]float32
		for _, s := range samples {
			bags = append(bags, s.bags[stream])
		}
		length := len(bags[0][0])
		if !vec.HasShape(negatives, len(negatives), length) || slices.ContainsFunc(bags, func(bag [][]float32) bool { return len(bag[0]) != length }) {
			return nil, recipe.ErrLayerLength
		}
		f.content.Streams = append(f.content.Streams, streamContent{Statistics: pooling.Measure(bags), Negatives: negatives})
	}
	err := f.makePoolers()
	if err != nil {
		return nil, err
	}
	if len(classes) == 1 {
		f.content.Classifier = classify.Single(f.descriptorLengths())
		return f, nil
	}
	for _, v := range f.pooled {
		f.set.Kernels = append(f.set.Kernels, v.Kernel)
	}
	if t.recipe.Pooling.Method.ReadsScores() {
		f.set.Descriptors, err = f.fitSampleClassifiers(ctx, threads)
	} else {
		f.set.Descriptors = f.poolAll(nil, threads)
	}
	if err != nil {
		return nil, err
	}
	if t.recipe.Pooling.Method == pooling.Scores {
		f.content.Classifier = classify.Averaging(len(f.pooled), len(classes))
		return f, nil
	}

	settings := t.recipe.ClassifierSettings(threads)
	if weights != nil {
		settings.Weights = weights
	}
	if f.trainer, err = classify.NewTrainer(f.set, settings); err != nil {
		return nil, err
	}
	if f.content.Classifier, err = f.trainer.Fit(ctx); err != nil || !t.recipe.Classifier.Refine {
		return f, err
	}
	return f, f.refine(ctx, settings)
}

// poolAll returns descriptors by pooled stream and then by sample. Each sample takes the virtual points of its class, if there are any.
func (f *fitting) poolAll(virtual [][][]float32, threads int) [][][]float32 {
	descriptors := slices.Collect(slices.Chunk(make([][]float32, len(f.pooled)*len(f.samples)), len(f.samples)))
	parallel.For(len(f.samples), threads, func(i int) {
		var points [][]float32
		if virtual != nil {
			points = virtual[f.samples[i].class]
		}
		for pooled, descriptor := range f.pool(f.samples[i].bags, points) {
			descriptors[pooled][i] = descriptor
		}
	})
	return descriptors
}

// heldOut returns the first round's scores of samples whose group it did not see.
func (f *fitting) heldOut(ctx context.Context) (held []classify.HeldOut) {
	if f.trainer != nil {
		return f.trainer.CrossValidate(ctx, f.content.Classifier.Weights)
	}
	if len(f.content.Classes) == 1 {
		return nil
	}
	// The scores that are averaged were held out already.
	for i, s := range f.samples {
		var descriptors [][]float32
		for _, pooled := range f.set.Descriptors {
			descriptors = append(descriptors, pooled[i])
		}
		if !s.mirrored && !f.inSample[i] {
			held = append(held, classify.HeldOut{Sample: i, Label: s.class, Decision: f.content.Classifier.Decide(descriptors)})
		}
	}
	return held
}
