package learn

import (
	"context"
	"slices"

	"actionrec/classify"
	"actionrec/internal/fingerprint"
	"actionrec/internal/parallel"
	"actionrec/video"
)

// A Validation is the outcome of cross-validation, with no video rejected.
type Validation struct {
	Folds, Groups int
	// Predictions leave out the clips whose class has no other group to learn from.
	Predictions Predictions
}

// An answer is a test clip's scores for the classes of a model that did not see it.
type answer struct {
	classify.HeldOut
	clip    video.Clip
	classes []string
}

type answers []answer

func (all answers) sharpness() float64 {
	var held []classify.HeldOut
	for _, a := range all {
		held = append(held, a.HeldOut)
	}
	return classify.Calibrate(held)
}

// predictions are calibrated on themselves, by one number that changes no ranking.
func (all answers) predictions() (predictions Predictions) {
	calibrated := classify.Classifier{Sharpness: all.sharpness()}
	for _, a := range all {
		predictions = append(predictions, Predict(a.clip, Rank(a.classes, calibrated.Probabilities(a.Scores))))
	}
	return predictions
}

// answer fits a model to some samples, and tests it on others, whose classes must be among theirs.
func (t *TrainingSet) answer(ctx context.Context, training, tests []trainingSample, weights []float64) (answers, error) {
	all := make(answers, len(tests))
	err := t.budget(ctx, func(threads int) error {
		f, err := t.fit(ctx, training, weights, threads)
		if err != nil {
			return err
		}
		parallel.For(len(tests), threads, func(i int) {
			_, decision := f.decide(tests[i].bags)
			label, _ := slices.BinarySearch(f.content.Classes, tests[i].Label)
			all[i] = answer{classify.HeldOut{Label: label, Decision: decision}, tests[i].Clip, f.content.Classes}
		})
		return nil
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// Test fits a model to the clips that trains accepts, and predicts those that tests accepts. Keeping the two apart is the caller's task.
func (t *TrainingSet) Test(ctx context.Context, trains, tests func(video.Clip) bool) (Predictions, error) {
	var training, testing []trainingSample
	for _, s := range t.grouped() {
		if trains(s.Clip) {
			training = append(training, s)
		}
		if tests(s.Clip) && !s.mirrored {
			testing = append(testing, s)
		}
	}
	classes, _ := numberClasses(training)
	if err := checkLabels(classes, clipsOf(testing)); err != nil {
		return nil, err
	}
	all, err := t.answer(ctx, training, testing, nil)
	return all.predictions(), err
}

// CrossValidate tests each fold of groups on a model that is fitted, centring and stream
// weights included, to the other folds alone. progress, which may be nil, is told of each fold.
func (t *TrainingSet) CrossValidate(ctx context.Context, progress func(done, total int)) (Validation, error) {
	all, v, err := t.holdOutFolds(ctx, nil, progress)
	v.Predictions = all.predictions()
	return v, err
}

func (t *TrainingSet) holdOutFolds(ctx context.Context, weights []float64, progress func(done, total int)) (all answers, _ Validation, _ error) {
	folds, groups := foldsOf(t.grouped())
	for i, f := range folds {
		if progress != nil {
			progress(i, len(folds))
		}
		if len(f.tests) == 0 {
			continue
		}
		more, err := t.answer(ctx, f.training, f.tests, weights)
		if err != nil {
			return nil, Validation{}, err
		}
		all = append(all, more...)
	}
	return all, Validation{Folds: len(folds), Groups: groups}, nil
}

// A fold tests only the clips whose class it trains on.
type fold struct{ training, tests []trainingSample }

func foldsOf(samples []trainingSample) (folds []fold, groups int) {
	classes, samples := numberClasses(samples)
	set := labelled(classes, samples)
	places, count := classify.Folds(set.Labels, set.Groups)
	folds = make([]fold, count)
	for place := range folds {
		f, testable := &folds[place], classify.Testable(set.Labels, places, len(classes), place)
		for i, s := range samples {
			if places[i] != place {
				f.training = append(f.training, s)
			} else if testable[s.class] && !s.mirrored {
				f.tests = append(f.tests, s)
			}
		}
	}
	return folds, len(slices.Compact(slices.Sorted(slices.Values(set.Groups))))
}

// Folds returns the splits that cross-validation makes of labelled clips, but for any with nothing to test.
func Folds(clips []video.Clip) (splits []Split) {
	samples := samplesOf(clips, fingerprint.Quick)
	joinCopies(samples, new(fingerprint.Reader))
	folds, _ := foldsOf(samples)
	for _, f := range folds {
		if len(f.tests) > 0 {
			splits = append(splits, Split{Train: clipsOf(f.training), Test: clipsOf(f.tests)})
		}
	}
	return splits
}

func clipsOf(samples []trainingSample) (clips []video.Clip) {
	for _, s := range samples {
		clips = append(clips, s.Clip)
	}
	return clips
}
