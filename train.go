package actionrec

import (
	"context"
	"errors"
	"fmt"

	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/learn"
	"actionrec/recipe"
)

// TrainOptions govern [Train].
type TrainOptions struct {
	Options
	Augment   bool     // add a mirrored copy of each clip
	Negatives []string // unrelated videos: see [Extractor.Negatives]
	// NoiseNegatives makes the negative bag of white noise, in place of any videos.
	NoiseNegatives bool
	// AsPublished accepts one video under two labels, as an official split may hold.
	AsPublished bool
	// Progress, if set, is told how far each stage has come.
	Progress func(stage string, done, total int)
	// Skip, if set, is told of each clip that cannot be read, and training goes on without it.
	Skip func(error)
}

func (o TrainOptions) progress(stage string, done, total int) {
	if o.Progress != nil {
		o.Progress(stage, done, total)
	}
}

func (o TrainOptions) skips(err error) bool { return IsVideoError(err) && o.Skip != nil }

// A Report says how well a model can be expected to do.
type Report struct {
	Clips        int // that could be read
	ClipsByClass map[string]int
	Validation   Validation
	Weights      []float64         // the shares of the recipe's kernels
	Rejections   *learn.Rejections // nil where there were too few clips to measure them on
	Noise        []recipe.Input    // the streams whose negative bag is white noise
	// Motionless counts, for each motion stream, the clips in which it found no motion.
	Motionless map[string]int
	// Unsettled means that the classifier's solver ran out of passes.
	Unsettled bool
}

// Train extracts the clips' features, cross-validates by group, and fits a model to them all.
func Train(ctx context.Context, r Recipe, clips []Clip, options TrainOptions) (*Model, Report, error) {
	set, report, err := NewTrainingSet(ctx, r, clips, options)
	if err != nil {
		return nil, Report{}, err
	}
	// The last step is the fit to all the clips.
	report.Validation, err = set.CrossValidate(ctx, func(done, total int) { options.progress("training", done, total+1) })
	if err != nil {
		return nil, Report{}, err
	}
	steps := report.Validation.Folds + 1
	options.progress("training", steps-1, steps)
	model, rejections, err := set.Fit(ctx)
	if err != nil {
		return nil, Report{}, err
	}
	options.progress("training", steps, steps)
	report.Weights, report.Rejections, report.Unsettled = model.Weights(), rejections, model.Unsettled()
	return model.WithHistory(report.ClipsByClass, report.Validation), report, nil
}

// NewTrainingSet is the first half of [Train]: it checks the clips, learns any vocabulary that the recipe lacks, and extracts their features.
func NewTrainingSet(ctx context.Context, r Recipe, clips []Clip, options TrainOptions) (*learn.TrainingSet, Report, error) {
	jobs := jobsOf(clips, options.Augment)
	counts, err := options.check(r, clips, len(jobs))
	if err != nil {
		return nil, Report{}, err
	}
	if r, err = options.learnVocabularies(ctx, r, clips); err != nil {
		return nil, Report{}, err
	}
	extractor, err := NewExtractor(r, options.Options)
	if err != nil {
		return nil, Report{}, err
	}
	defer extractor.Close()
	var negatives learn.NegativeBag
	if options.NoiseNegatives {
		negatives, err = extractor.NoiseNegatives(ctx)
	} else {
		negatives, err = extractor.Negatives(ctx, options.Negatives)
	}
	if err != nil {
		return nil, Report{}, err
	}

	set, report := learn.NewTrainingSet(r, negatives, extractor.streams.Lend), Report{ClipsByClass: counts, Noise: negatives.Noise}
	done := 0
	options.progress("features", done, len(jobs))
	for features, err := range extractor.extractAll(ctx, jobs, everyStream) {
		switch job := jobs[done]; {
		case err == nil:
			if set.Add(job.Clip, features, job.Mirror); !job.Mirror {
				if report.Clips++; report.Clips == 1 {
					err = set.CheckMemory(len(jobs))
				}
			}
		case options.skips(err) && job.Mirror:
			err = nil
		case options.skips(err):
			options.Skip(err)
			counts[job.Label]--
			err = learn.CheckCounts(counts)
		}
		if err != nil {
			return nil, Report{}, err
		}
		done++
		options.progress("features", done, len(jobs))
	}
	if report.Motionless = set.Motionless(); set.AllAlike() {
		return nil, Report{}, learn.LabelError{Err: errors.New("every clip has the same features, so there is nothing to learn; trajectories need motion that lasts 16 frames")}
	}
	return set, report, nil
}

// check refuses what it can before any work, and returns how many clips each class has.
func (o TrainOptions) check(r Recipe, clips []Clip, jobs int) (map[string]int, error) {
	counts, err := learn.CountClasses(clips)
	switch {
	case err != nil:
		return nil, err
	case jobs > learn.MaxTrainingClips:
		return nil, fmt.Errorf("%d clips, with any mirrored copies, are more than the %d that training takes", jobs, learn.MaxTrainingClips)
	case o.Augment && r.ReadsBags():
		return nil, errors.New("features in .npy files cannot be mirrored")
	}
	if err = learn.CheckCounts(counts); err == nil && !o.AsPublished {
		err = learn.CheckCopies(clips)
	}
	return counts, err
}

func (o TrainOptions) learnVocabularies(ctx context.Context, r Recipe, clips []Clip) (Recipe, error) {
	run, err := engine.New(o.Options)
	if err != nil {
		return r, err
	}
	return stream.LearnVocabularies(ctx, r, run, clips, func(done, total int, err error) error {
		// A clip that is skipped is reported when its features are wanted.
		if o.progress("vocabulary", done, total); o.skips(err) {
			return nil
		}
		return err
	})
}
