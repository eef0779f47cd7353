package actionrec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// A Clip is a labelled video.
type Clip struct {
	Path, Label string
	// Group names the scene or the person. Cross-validation never splits a group. Empty means the clip alone.
	Group string
}

func (c Clip) group() string { return cmp.Or(c.Group, c.Path) }

// MaxTrainingClips counts mirrored copies too. It allows all of UCF101 with them, and memory grows with its square.
const MaxTrainingClips = 30_000

// TrainOptions govern [Train].
type TrainOptions struct {
	Options
	Augment   bool     // add a mirrored copy of each clip
	Negatives []string // unrelated videos: see [Extractor.Negatives]
	// Progress, if set, is told how far each stage has come.
	Progress func(stage string, done, total int)
	// Skip, if set, is told of each clip that cannot be read, and training goes on without it.
	Skip func(error)
}

// A Report says how well a model can be expected to do.
type Report struct {
	Clips      int // that could be read
	Validation Validation
	Weights    []float64   // the streams' shares
	Rejections *Rejections // nil where there were too few classes or clips for a threshold
	Noise      []Input     // the streams whose negative bag is white noise
}

// Train extracts the clips' features, cross-validates by group, and fits a model to them all.
func Train(ctx context.Context, recipe Recipe, clips []Clip, options TrainOptions) (*Model, Report, error) {
	if options.Progress == nil {
		options.Progress = func(string, int, int) {}
	}
	set, report, err := gather(ctx, recipe, clips, options)
	if err != nil {
		return nil, Report{}, err
	}
	// The last step is the fit to all the clips.
	report.Validation, err = set.CrossValidate(ctx, func(done, total int) { options.Progress("training", done, total+1) })
	if err != nil {
		return nil, Report{}, err
	}
	steps := report.Validation.Folds + 1
	options.Progress("training", steps-1, steps)
	model, rejections, err := set.Fit(ctx)
	if err != nil {
		return nil, Report{}, err
	}
	options.Progress("training", steps, steps)
	report.Weights, report.Rejections = slices.Clone(model.content.Classifier.Weights), rejections
	return model, report, nil
}

func gather(ctx context.Context, recipe Recipe, clips []Clip, options TrainOptions) (*TrainingSet, Report, error) {
	var jobs []job
	counts := map[string]int{}
	for _, clip := range clips {
		counts[clip.Label]++
		if jobs = append(jobs, job{path: clip.Path}); options.Augment {
			jobs = append(jobs, job{path: clip.Path, mirror: true})
		}
	}
	if len(jobs) > MaxTrainingClips {
		return nil, Report{}, fmt.Errorf("%d clips, with any mirrored copies, are more than the %d that training takes", len(jobs), MaxTrainingClips)
	}
	if err := checkCounts(counts); err != nil {
		return nil, Report{}, err
	}
	extractor, err := NewExtractor(recipe, options.Options)
	if err != nil {
		return nil, Report{}, err
	}
	defer extractor.Close()
	negatives, err := extractor.Negatives(ctx, options.Negatives)
	if err != nil {
		return nil, Report{}, err
	}

	set, report := NewTrainingSet(recipe, negatives, options.Threads), Report{Clips: len(clips), Noise: negatives.Noise}
	done := 0
	options.Progress("features", done, len(jobs))
	for features, err := range extractor.extractAll(ctx, jobs) {
		clip, mirrored := clips[done*len(clips)/len(jobs)], jobs[done].mirror
		switch _, ofVideo := errors.AsType[VideoError](err); {
		case err == nil:
			set.Add(clip, features, mirrored)
		case !ofVideo || options.Skip == nil:
			return nil, Report{}, err
		case !mirrored:
			options.Skip(err)
			counts[clip.Label]--
			report.Clips--
			if err := checkCounts(counts); err != nil {
				return nil, Report{}, err
			}
		}
		done++
		options.Progress("features", done, len(jobs))
	}
	return set, report, nil
}

func checkCounts(clipsByClass map[string]int) error {
	if len(clipsByClass) < 2 {
		return fmt.Errorf("training needs at least two classes, and found %d", len(clipsByClass))
	}
	for _, label := range slices.Sorted(maps.Keys(clipsByClass)) {
		if n := clipsByClass[label]; n < 2 {
			return fmt.Errorf("class %q needs at least two clips that can be read, and has %d", label, n)
		}
	}
	return nil
}
