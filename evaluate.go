package actionrec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// A Prediction is a model's answer for a labelled clip, with no video rejected.
type Prediction struct {
	Clip
	Best Guess
	Rank int // of the clip's label among the classes, from 1
}

func predict(clip Clip, top []Guess) Prediction {
	return Prediction{clip, top[0], 1 + slices.IndexFunc(top, func(g Guess) bool { return g.Label == clip.Label })}
}

// Predictions are the answers for a test set.
type Predictions []Prediction

// Within counts the clips whose label is among the best k classes.
func (p Predictions) Within(k int) (count int) {
	for _, prediction := range p {
		if prediction.Rank <= k {
			count++
		}
	}
	return count
}

// Accuracy returns the share of the clips that were named rightly.
func (p Predictions) Accuracy() float64 { return float64(p.Within(1)) / float64(len(p)) }

// Evaluate runs a model on labelled clips. It refuses clips, and groups, that the model was trained on.
// Of the options, Augment and Negatives play no part.
func Evaluate(ctx context.Context, model *Model, clips []Clip, options TrainOptions) (Predictions, error) {
	if err := cmp.Or(checkLabels(model.Classes(), clips), checkOverlap(model.content.Training, clips, contentMark)); err != nil {
		return nil, err
	}
	return test(ctx, model, clips, options)
}

func checkLabels(classes []string, clips []Clip) error {
	if len(classes) == 0 {
		return errors.New("there are no clips to train on")
	}
	for _, clip := range clips {
		if clip.Label == "" {
			return errNoLabel(clip)
		}
		if _, known := slices.BinarySearch(classes, clip.Label); !known {
			return fmt.Errorf("%s: its label %q is not one of the %d classes trained on, such as %q", clip.Path, clip.Label, len(classes), classes[0])
		}
	}
	return nil
}

func test(ctx context.Context, model *Model, clips []Clip, options TrainOptions) (predictions Predictions, err error) {
	recognizer, err := NewRecognizer(model, options.Options)
	if err != nil {
		return nil, err
	}
	defer recognizer.Close()
	done := 0
	options.progress("testing", done, len(clips))
	for result, err := range recognizer.ClassifyAll(ctx, clips) {
		if err == nil {
			predictions = append(predictions, predict(clips[done], result.Top))
		} else if IsVideoError(err) && options.Skip != nil {
			options.Skip(err)
		} else {
			return nil, err
		}
		done++
		options.progress("testing", done, len(clips))
	}
	return predictions, nil
}

// A Split is a training set and a test set.
type Split struct {
	Train, Test []Clip
	// Official splits are checked for overlap by path and group alone, so that they run as published even if they hold one video under two names.
	Official bool
}

// Check refuses halves that overlap, and test clips of a class that is not trained on.
func (split Split) Check() error {
	content := contentMark
	if split.Official {
		content = func(c Clip) mark { return markOf(c.Path) }
	}
	var samples []trainingSample
	for _, clip := range split.Train {
		samples = append(samples, trainingSample{Clip: clip, content: content(clip)})
	}
	classes, _ := number(samples)
	return cmp.Or(checkLabels(classes, slices.Concat(split.Train, split.Test)), checkOverlap(marksOf(samples), split.Test, content))
}

// EvaluateSplit trains on one half of a split and tests on the other. It refuses halves that overlap.
func EvaluateSplit(ctx context.Context, recipe Recipe, split Split, options TrainOptions) (Predictions, error) {
	if err := split.Check(); err != nil {
		return nil, err
	}
	set, _, err := gather(ctx, recipe, split.Train, options)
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
	set, _, err := gather(ctx, recipe, clips, options)
	if err != nil {
		return Validation{}, err
	}
	v, err := set.CrossValidate(ctx, func(done, total int) { options.progress("training", done, total) })
	if err == nil {
		options.progress("training", v.Folds, v.Folds)
	}
	return v, err
}
