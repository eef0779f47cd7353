package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/events"
	"actionrec/internal/dataset"
	"actionrec/internal/report"
	"actionrec/learn"
)

func recordingsFlag() cli.Flag {
	return &cli.BoolFlag{Name: "recordings", Usage: "take each video as annotated throughout, by a table of events or an export of BORIS, Label Studio or ActivityNet"}
}

// flagsOfRecordings are those of the training flags that a model of recordings heeds.
var flagsOfRecordings = append([]string{"preset", "pooling", "whole-frame"}, networkFlags...)

func (o *learningOptions) recordingsRecipe(c *cli.Context) (actionrec.Recipe, error) {
	clipFlags := []string{"negatives"}
	for _, flag := range new(learningOptions).trainingFlags() {
		clipFlags = append(clipFlags, flag.Names()[0])
	}
	for _, name := range clipFlags {
		if c.IsSet(name) && !slices.Contains(flagsOfRecordings, name) {
			return actionrec.Recipe{}, usage(c, "--%s is for clips, and does not go with --recordings", name)
		}
	}
	return o.choices.RecordingsRecipe(c.Context, o.Store)
}

func (in *inputs) readRecordings(c *cli.Context, names []string, use dataset.Use) ([]actionrec.Recording, error) {
	recordings, set, err := dataset.ReadRecordings(names, in.optionsFor(c, use))
	if err != nil {
		return nil, err
	}
	in.sayWhatIsLeftOut(set)
	for i := range recordings {
		recordings[i].Region = in.region
	}
	return recordings, nil
}

const oneGroupNote = "cross-validation needs two recordings or more, of different groups"

func (o *trainOptions) runOnRecordings(c *cli.Context) error {
	recipe, err := o.recordingsRecipe(c)
	if err != nil {
		return err
	}
	recordings, err := o.inputs.readRecordings(c, c.Args().Slice(), dataset.Training)
	if err = cmp.Or(err, learn.ModelFile.Check(o.output)); err != nil {
		return err
	}
	stop, err := o.start()
	if err != nil {
		return err
	}
	defer stop()
	o.Progress = percentProgress()
	model, held, err := actionrec.TrainRecordings(c.Context, recipe, recordings, o.TrainOptions)
	if err != nil {
		return err
	}
	if err := model.Save(o.output); err != nil {
		return err
	}
	if held.Recordings == nil {
		fmt.Printf("The model is untested: %s.\n", oneGroupNote)
	} else {
		printEventScores(fmt.Sprintf("Cross-validated in %d folds of %d groups", held.Folds, held.Groups), held.Recordings)
	}
	fmt.Printf("Wrote %s: %d classes from %d recordings.\n", plain(o.output), len(model.Classes()), len(recordings)-len(o.skipped))
	return o.outcome()
}

func (o *evalOptions) runOnRecordings(c *cli.Context) error {
	if o.official.dir != "" || len(o.models.Value()) > 1 {
		return usage(c, "--recordings takes one --model, --train or --folds")
	}
	if o.out != "" {
		if err := report.PrepareRecordingsFolder(o.out, append(c.Args().Slice(), o.training.Value()...)); err != nil {
			return err
		}
	}
	stop, err := o.start()
	if err != nil {
		return err
	}
	defer stop()
	o.Progress = percentProgress()
	compared, err := o.compareTimelines(c)
	if err != nil {
		return err
	} else if compared == nil {
		return errors.New("no recording could be tested; " + oneGroupNote)
	}
	r := report.OfRecordings(compared)
	if o.json {
		err = r.WriteJSON(os.Stdout)
	} else {
		printEventScores("Tested", compared)
	}
	if err == nil && o.out != "" {
		err = r.Save(o.out)
	} else if !o.json {
		note("Add -o DIR for a picture of each recording's true and found timelines.")
	}
	return cmp.Or(err, o.outcome())
}

func (o *evalOptions) compareTimelines(c *cli.Context) ([]actionrec.Comparison, error) {
	if o.folds {
		set, err := o.recordingSet(c, c.Args().Slice(), dataset.Folding)
		if err != nil {
			return nil, err
		}
		held, err := set.CrossValidate(c.Context, func(done, total int) { o.Progress("training", done, total) })
		if held.Recordings != nil {
			o.Progress("training", held.Folds, held.Folds)
		}
		return held.Recordings, err
	}
	tests, err := o.inputs.readRecordings(c, c.Args().Slice(), dataset.Testing)
	if err != nil {
		return nil, err
	}
	model, err := o.modelOfRecordings(c)
	if err != nil {
		return nil, err
	}
	return actionrec.EvaluateRecordings(c.Context, model, tests, o.TrainOptions)
}

func (o *evalOptions) modelOfRecordings(c *cli.Context) (*actionrec.Model, error) {
	training := o.training.Value()
	if o.divided {
		training = c.Args().Slice()
	}
	if len(training) == 0 {
		return loadModel(cmp.Or(o.models.Value()...))
	}
	set, err := o.recordingSet(c, training, dataset.Training)
	if err != nil {
		return nil, err
	}
	return set.Fit(c.Context)
}

func (o *evalOptions) recordingSet(c *cli.Context, names []string, use dataset.Use) (*learn.RecordingSet, error) {
	recipe, err := o.recordingsRecipe(c)
	if err != nil {
		return nil, err
	}
	recordings, err := o.inputs.readRecordings(c, names, use)
	if err != nil {
		return nil, err
	}
	return actionrec.NewRecordingSet(c.Context, recipe, recordings, o.TrainOptions)
}

func printEventScores(title string, compared []actionrec.Comparison) {
	s := events.ScoreAll(compared)
	fmt.Printf("%s: %d recordings, with %d annotated events and %d found\n", title, len(compared), s.Annotated, s.Found)
	fmt.Printf("Annotated time right: %.1f%%\nF1 of events: %.1f at overlap 0.25, and %.1f at 0.5\n", 100*s.TimeRight, 100*s.Loose.F1, 100*s.Strict.F1)
	if s.BackgroundSeconds >= 1 {
		fmt.Printf("Time between events that is left unknown: %.1f%%\n", 100*s.BackgroundRight)
	}
	fmt.Println("                                 At overlap 0.25           At overlap 0.5")
	fmt.Println(" Events  Found  Time right  Precision Recall    F1   Precision Recall    F1  Class")
	for _, class := range s.Classes {
		fmt.Printf("%7d %6d %10.1f%%", class.Annotated, class.Found, 100*class.TimeRight)
		for i, d := range []events.Detection{class.Loose, class.Strict} {
			fmt.Printf(" %*.1f %6.1f %5.1f", 10+i, 100*d.Precision, 100*d.Recall, 100*d.F1)
		}
		fmt.Printf("  %s\n", plain(class.Label))
	}
}
