package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/internal/report"
)

type evalOptions struct {
	learningOptions
	official    officialSplits
	models      cli.StringSlice
	out         string
	training    cli.StringSlice
	folds, json bool
	divided     bool // the inputs say themselves what to train and test on
}

func evalCommand() *cli.Command {
	var o evalOptions
	training := o.trainingFlags()
	return &cli.Command{
		Name:      "eval",
		Usage:     "score a model, or train and test over splits or folds",
		ArgsUsage: "INPUT...",
		Description: `actionrec eval TEST... [--model FILE]     score a model
actionrec eval TEST... -m FILE -m FILE    say whether models differ by more than chance
actionrec eval TEST... --train INPUT      train, then test
actionrec eval DIR                        train on DIR/train, then test on DIR/test or DIR/val
actionrec eval INPUT... --folds           cross-validate over up to six folds of groups
actionrec eval VIDEO_DIR --splits DIR     train and test on each official split
actionrec eval EVENTS --recordings ...    score timelines, with --model, --train or --folds

` + inputsHelp + "\nNo video is rejected as unknown. A test set that overlaps the training set is refused.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{
				Name: "model", Aliases: []string{"m"}, Usage: "score the model in `FILE`; give several to compare them", DefaultText: "the bundled model",
				Destination: &o.models, KeepSpace: true,
			},
			&cli.StringSliceFlag{Name: "train", Usage: "train on `INPUT`", Destination: &o.training, KeepSpace: true},
			&cli.BoolFlag{Name: "folds", Usage: "cross-validate by group", Destination: &o.folds},
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write report.json, videos.csv and confusion.png in `DIR`; with --recordings, report.json and timelines.png", Destination: &o.out},
			&cli.BoolFlag{Name: "json", Usage: "print the report as JSON", Destination: &o.json},
			recordingsFlag(),
		}, o.official.flags(), training, o.sourceFlags()),
		Action: func(c *cli.Context) error {
			trains := countSet(c, "train", "folds", "splits")
			o.divided = trains == 0 && !c.IsSet("model") && dataset.IsDivided(c.Args().Slice(), o.inputs.Options)
			switch {
			case trains+countSet(c, "model") > 1:
				return usage(c, "choose one of --model, --train, --folds and --splits")
			case slices.Contains(o.models.Value(), ""):
				return usage(c, "--model is empty")
			case !o.official.fits(c):
				return usage(c, "name the labelled clips, or with --splits the one folder of videos")
			case trains == 0 && !o.divided && (c.IsSet("negatives") || slices.ContainsFunc(training, func(f cli.Flag) bool { return c.IsSet(f.Names()[0]) })):
				return usage(c, "a model carries its own recipe; recipe flags go with --train, --folds or --splits")
			case c.Bool("recordings"):
				return o.runOnRecordings(c)
			case len(o.models.Value()) > 1:
				return o.compare(c, o.models.Value())
			}
			return o.run(c)
		},
	}
}

func (o *evalOptions) run(c *cli.Context) error {
	if o.out != "" {
		if err := report.PrepareFolder(o.out, append(c.Args().Slice(), o.training.Value()...)); err != nil {
			return err
		}
	}
	stop, err := o.start()
	if err != nil {
		return err
	}
	defer stop()
	var splits []report.Scores
	score := func(name string, predictions actionrec.Predictions, err error) error {
		if err == nil && len(predictions) == 0 {
			return errors.New("no clip could be tested; with --folds, each class needs clips from two groups or more")
		} else if err == nil {
			splits = append(splits, report.Score(name, predictions))
		}
		return err
	}
	if o.official.dir != "" {
		err = o.official.each(c, &o.inputs, func(name string, split actionrec.Split) error {
			predictions, err := o.trainAndTest(c, split)
			return score(name, predictions, err)
		})
	} else {
		predictions, testErr := o.predict(c)
		err = score("", predictions, testErr)
	}
	if err != nil {
		return err
	}

	r := report.New(splits)
	if o.json {
		err = r.WriteJSON(os.Stdout)
	} else {
		printScores(r)
	}
	if err == nil && o.out != "" {
		err = r.Save(o.out)
	}
	return cmp.Or(err, o.outcome())
}

func (o *evalOptions) predict(c *cli.Context) (actionrec.Predictions, error) {
	names, training := c.Args().Slice(), o.training.Value()
	if o.divided {
		training = names
	}
	if len(training) > 0 {
		split, err := o.inputs.readSplit(c, training, names)
		if err != nil {
			return nil, err
		}
		return o.trainAndTest(c, split)
	}
	use := dataset.Testing
	if o.folds {
		use = dataset.Folding
	}
	clips, err := o.inputs.read(c, names, use)
	if err != nil {
		return nil, err
	}
	if !o.folds {
		model, err := loadModel(cmp.Or(o.models.Value()...))
		if err != nil {
			return nil, err
		}
		return actionrec.Evaluate(c.Context, model, clips, o.TrainOptions)
	}
	recipe, err := o.recipe(c, clips)
	if err != nil {
		return nil, err
	}
	v, err := actionrec.CrossValidate(c.Context, recipe, clips, o.TrainOptions)
	if untested := len(clips) - len(o.skipped) - len(v.Predictions); err == nil && untested > 0 {
		note(untestedNote, untested)
	}
	return v.Predictions, err
}

func (o *evalOptions) trainAndTest(c *cli.Context, split actionrec.Split) (actionrec.Predictions, error) {
	recipe, err := o.recipe(c, split.Train)
	if err != nil {
		return nil, err
	}
	return actionrec.EvaluateSplit(c.Context, recipe, split, o.TrainOptions)
}

func printScores(r report.Report) {
	for _, s := range r.Splits {
		fmt.Printf("%s: %d clips\n", plain(cmp.Or(s.Name, "Tested")), s.Clips)
		for i, share := range []report.Share{s.Top1, s.Top5, s.MeanClass} {
			name := [...]string{"Top-1", "Top-5", "Mean class accuracy"}[i]
			fmt.Printf("  %-20s %5.1f%%  (95%% interval %.1f to %.1f)\n", name, 100*share.Value, 100*share.Low, 100*share.High)
		}
		if len(s.Confusions) > 0 {
			fmt.Println("  Worst confusions:")
		}
		for _, c := range s.Confusions {
			fmt.Printf("  %5d  %s taken for %s\n", c.Clips, plain(c.Label), plain(c.Predicted))
		}
	}
	if len(r.Splits) > 1 {
		fmt.Printf("Mean of %d splits: top-1 %.1f%%, top-5 %.1f%%, mean class accuracy %.1f%%\n", len(r.Splits), 100*r.Top1, 100*r.Top5, 100*r.MeanClass)
	}
}
