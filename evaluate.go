package actionrec

import (
	"context"
	"errors"

	"actionrec/learn"
)

// Evaluate runs a model on labelled clips. It refuses clips, and groups, that the model was trained on.
// Of the options, Augment and Negatives play no part.
func Evaluate(ctx context.Context, model *Model, clips []Clip, options TrainOptions) (Predictions, error) {
	if err := model.CheckTests(clips); err != nil {
		return nil, err
	}
	return test(ctx, model, clips, options)
}

var errOneClass = errors.New("accuracy needs at least two classes: a single one is always the best")

func test(ctx context.Context, model *Model, clips []Clip, options TrainOptions) (predictions Predictions, err error) {
	if len(model.Classes()) == 1 {
		return nil, errOneClass
	}
	recognizer, err := NewRecognizer(model, options.Options)
	if err != nil {
		return nil, err
	}
	defer recognizer.Close()
	done := 0
	options.progress("testing", done, len(clips))
	for result, err := range recognizer.ClassifyAll(ctx, clips) {
		if err == nil {
			predictions = append(predictions, learn.Predict(clips[done], result.Top))
		} else if options.skips(err) {
			options.Skip(err)
		} else {
			return nil, err
		}
		done++
		options.progress("testing", done, len(clips))
	}
	return predictions, nil
}

// EvaluateSplit trains on one half of a split and tests on the other. It refuses halves that overlap.
func EvaluateSplit(ctx context.Context, recipe Recipe, split Split, options TrainOptions) (Predictions, error) {
	if err := split.Check(); err != nil {
		return nil, err
	}
	options.AsPublished = split.Official
	set, _, err := NewTrainingSet(ctx, recipe, split.Train, options)
	if err != nil {
		return nil, err
	}
	model, _, err := set.Fit(ctx)
	if err != nil {
		return nil, err
	}
	return test(ctx, model, split.Test, options)
}

// CrossValidate is [Train] without the final model.
func CrossValidate(ctx context.Context, recipe Recipe, clips []Clip, options TrainOptions) (Validation, error) {
	if counts, _ := learn.CountClasses(clips); len(counts) == 1 {
		return Validation{}, errOneClass
	}
	set, _, err := NewTrainingSet(ctx, recipe, clips, options)
	if err != nil {
		return Validation{}, err
	}
	v, err := set.CrossValidate(ctx, func(done, total int) { options.progress("training", done, total) })
	if err == nil {
		options.progress("training", v.Folds, v.Folds)
	}
	return v, err
}
