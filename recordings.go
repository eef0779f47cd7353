package actionrec

import (
	"cmp"
	"context"

	"actionrec/events"
	"actionrec/internal/bulk"
	"actionrec/internal/engine"
	"actionrec/internal/timeline"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/sequence"
)

// The types of annotated recordings. Package events scores and summarises them, and writes their table.
type (
	// A Recording is a video that is annotated throughout: whatever its events leave out is the background.
	Recording = events.Recording
	// An Event is a labelled stretch of a recording, in seconds.
	Event = events.Event
	// A Comparison is a recording's annotated events and those that were found in it.
	Comparison = events.Comparison
	// HeldOut is the outcome of cross-validation on recordings.
	HeldOut = learn.HeldOut
)

// TrainRecordings cross-validates by group, or else by recording, and fits a model of timelines to all the recordings.
// [Choices.RecordingsRecipe] gives the recipe. Of the options, those for mirroring and negatives play no part.
func TrainRecordings(ctx context.Context, r Recipe, recordings []Recording, options TrainOptions) (*Model, HeldOut, error) {
	set, err := NewRecordingSet(ctx, r, recordings, options)
	if err != nil {
		return nil, HeldOut{}, err
	}
	// The last step is the fit to all the recordings.
	steps := 1
	held, err := set.CrossValidate(ctx, func(done, total int) { steps = total + 1; options.progress("training", done, steps) })
	if err != nil {
		return nil, HeldOut{}, err
	}
	options.progress("training", steps-1, steps)
	model, err := set.Fit(ctx)
	if err != nil {
		return nil, HeldOut{}, err
	}
	options.progress("training", steps, steps)
	return model, held, nil
}

// NewRecordingSet is the first half of [TrainRecordings]: it checks the recordings, and extracts their features.
func NewRecordingSet(ctx context.Context, r Recipe, recordings []Recording, options TrainOptions) (*learn.RecordingSet, error) {
	if err := cmp.Or(r.SuitsRecordings(), learn.CheckRecordings(recordings)); err != nil {
		return nil, err
	}
	e, err := NewExtractor(r, options.Options)
	if err != nil {
		return nil, err
	}
	defer e.Close()
	set := learn.NewRecordingSet(r, e.streams.Lend)
	return set, eachRecording(ctx, e.streams.Engine, recordings, options, "features", e.footage, func(r Recording, f sequence.Footage) error {
		err := learn.CheckWithin(r, f.End)
		if err == nil {
			set.Add(r, f)
		}
		return err
	})
}

// footageVersion changes when a recipe's moments do.
const footageVersion = "moments 2"

func (e *Extractor) footage(ctx context.Context, clip Clip, share int, progress func(float64)) (sequence.Footage, error) {
	return bulk.Remember(e.cache, clip, footageVersion, func() (sequence.Footage, error) {
		return timeline.ReadFootage(ctx, e.streams, clip, share, progress)
	})
}

// eachRecording reads several at once, and gives use their results in order.
func eachRecording[T any](ctx context.Context, run *engine.Engine, recordings []Recording, options TrainOptions, stage string,
	read func(ctx context.Context, clip Clip, share int, progress func(part float64)) (T, error), use func(Recording, T) error,
) error {
	var clips []Clip
	for _, r := range recordings {
		clips = append(clips, r.Clip)
	}
	meter, done := bulk.NewMeter(clips, func(done, total int) { options.progress(stage, done, total) }), 0
	for result, err := range engine.InOrder(ctx, run, vec.Evenly(len(clips), len(clips)), func(ctx context.Context, i, share int) (T, error) {
		defer meter.Set(i, 1)
		return read(ctx, clips[i], share, func(part float64) { meter.Set(i, part) })
	}) {
		if err == nil {
			err = use(recordings[done], result)
		}
		if done++; options.skips(err) {
			options.Skip(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// EvaluateRecordings compares a model's timelines with the annotations. It refuses videos, and groups, that the model was trained on.
func EvaluateRecordings(ctx context.Context, model *Model, recordings []Recording, options TrainOptions) (all []Comparison, err error) {
	if err := model.CheckTestRecordings(recordings); err != nil {
		return nil, err
	}
	r, err := NewRecognizer(model, options.Options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	read := func(ctx context.Context, clip Clip, share int, progress func(float64)) ([]Segment, error) {
		return r.keptTimeline(ctx, clip, share, false, progress)
	}
	err = eachRecording(ctx, r.streams.Engine, recordings, options, "testing", read, func(r Recording, found []Segment) error {
		end := found[len(found)-1].End
		err := learn.CheckWithin(r, end)
		if err == nil {
			all = append(all, events.Compare(r.Path, r.Start, end, r.Events, timeline.Events(found)))
		}
		return err
	})
	return all, err
}

// summarise is [Recognizer.Analyse] for a model of recordings, whose answer for a whole video is its timeline's longest class.
func (r *Recognizer) summarise(ctx context.Context, clip Clip, share int, options SlideOptions) (Result, []Evidence, []Segment, error) {
	var summary timeline.Summary
	tell := options.Tell
	options.Tell = func(u Update) error {
		if summary.Add(u); tell != nil {
			return tell(u)
		}
		return nil
	}
	segments, err := r.timeline(ctx, clip, share, options)
	if err != nil {
		return Result{}, nil, nil, err
	}
	result, evidence := summary.Answer(r.scorer.Classes, segments)
	return result, evidence, segments, nil
}
