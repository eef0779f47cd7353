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
	model, splits, out string
	training           cli.StringSlice
	split              int
	folds, json        bool
}

func evalCommand() *cli.Command {
	var o evalOptions
	return &cli.Command{
		Name:      "eval",
		Usage:     "score a model, or train and test over splits or folds",
		ArgsUsage: "INPUT...",
		Description: `actionrec eval TEST... [--model FILE]     score a model
actionrec eval TEST... --train INPUT      train, then test
actionrec eval INPUT... --folds           cross-validate over six folds of groups
actionrec eval VIDEO_DIR --splits DIR     train and test on each official split

` + inputsHelp + "\nNo video is rejected as unknown. A test set that overlaps the training set is refused.",
		Flags: slices.Concat([]cli.Flag{
			modelFlag(&o.model, "score the model in `FILE`"),
			&cli.StringSliceFlag{Name: "train", Usage: "train on `INPUT`", Destination: &o.training, KeepSpace: true},
			&cli.BoolFlag{Name: "folds", Usage: "cross-validate by group", Destination: &o.folds},
			&cli.StringFlag{Name: "splits", Usage: "`DIR` of UCF101's or HMDB51's split files", Destination: &o.splits},
			&cli.IntFlag{Name: "split", Usage: "run only split `N`", DefaultText: "all", Destination: &o.split, Action: atLeastOne("split")},
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write report.json, videos.csv and confusion.png in `DIR`", Destination: &o.out},
			&cli.BoolFlag{Name: "json", Usage: "print the report as JSON", Destination: &o.json},
		}, o.flags()),
		Action: func(c *cli.Context) error {
			switch trains := countSet(c, "train", "folds", "splits"); {
			case trains+countSet(c, "model") > 1:
				return usage(c, "choose one of --model, --train, --folds and --splits")
			case !c.Args().Present() || (o.splits != "" && c.NArg() > 1) || (o.splits == "" && o.split > 0):
				return usage(c, "name the labelled clips, or with --splits the one folder of videos")
			case trains == 0 && countSet(c, append([]string{"samples", "pooling", "augment", "negatives"}, networkFlags...)...) > 0:
				return usage(c, "a model carries its own recipe; recipe flags go with --train, --folds or --splits")
			}
			return o.run(c)
		},
	}
}

func (o *evalOptions) run(c *cli.Context) error {
	if o.out != "" {
		if err := os.MkdirAll(o.out, 0o777); err != nil {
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
	if o.splits != "" {
		err = o.officialSplits(c, score)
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
	part := dataset.Testing
	if o.folds {
		part = dataset.Both
	}
	clips, err := o.inputs.read(c.Args().Slice(), part)
	if err != nil {
		return nil, err
	}
	if !o.folds && !c.IsSet("train") {
		model, err := loadModel(o.model)
		if err != nil {
			return nil, err
		}
		return actionrec.Evaluate(c.Context, model, clips, o.TrainOptions)
	}
	if !o.folds {
		return o.trainAndTest(c, o.training.Value(), actionrec.Split{Test: clips})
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

func (o *evalOptions) trainAndTest(c *cli.Context, training []string, split actionrec.Split) (_ actionrec.Predictions, err error) {
	if split.Train, err = o.inputs.read(training, dataset.Training); err != nil {
		return nil, err
	}
	recipe, err := o.recipe(c, split.Train)
	if err != nil {
		return nil, err
	}
	return actionrec.EvaluateSplit(c.Context, recipe, split, o.TrainOptions)
}

func (o *evalOptions) officialSplits(c *cli.Context, score func(string, actionrec.Predictions, error) error) error {
	all, err := dataset.FindSplits(o.splits)
	if err != nil {
		return err
	}
	o.inputs.Root = c.Args().First()
	unrun := fmt.Errorf("%s: has no split %d", o.splits, o.split)
	for _, lists := range all {
		if o.split != 0 && o.split != lists.Number {
			continue
		}
		name := fmt.Sprint("split ", lists.Number)
		test, err := o.inputs.read(lists.Test, dataset.Testing)
		if errors.Is(err, dataset.ErrAbsent) && o.inputs.SkipMissing {
			if note("Leaving out %s: none of its test clips is present.", name); unrun != nil {
				unrun = err
			}
			continue
		} else if err != nil {
			return err
		}
		predictions, err := o.trainAndTest(c, lists.Train, actionrec.Split{Test: test, Official: true})
		if unrun = score(name, predictions, err); unrun != nil {
			return fmt.Errorf("%s: %w", name, unrun)
		}
	}
	return unrun
}

func printScores(r report.Report) {
	for _, s := range r.Splits {
		fmt.Printf("%s: %d clips\n", cmp.Or(s.Name, "Tested"), s.Clips)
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
