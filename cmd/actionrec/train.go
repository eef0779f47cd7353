package main

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/learn"
)

type trainOptions struct {
	learningOptions
	output string
}

func trainCommand() *cli.Command {
	var o trainOptions
	return &cli.Command{
		Name:      "train",
		Usage:     "learn your own actions from a folder of clips for each, or from annotated recordings",
		ArgsUsage: "INPUT... -o FILE",
		Description: `Two clips a class are enough. Cross-validation keeps a group's clips together: a group is
the _gNN_ or personNN in a file's name, else its subfolder below the class, else the clip.
` + inputsHelp + "\nA clip may also be your own features: a .npy file of shape (samples, features), or one vector." +
			"\nTo learn timelines from long videos and a table of what happened when: actionrec train events.csv --recordings -o FILE",
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write the model to `FILE`", Destination: &o.output},
			recordingsFlag(),
		}, o.flags()...),
		Action: func(c *cli.Context) error {
			if !c.Args().Present() || o.output == "" {
				return usage(c, "name a folder of classes or a list, and the model's file with -o")
			} else if c.Bool("recordings") {
				return o.runOnRecordings(c)
			}
			return o.run(c)
		},
	}
}

func (o *trainOptions) run(c *cli.Context) error {
	clips, err := o.inputs.read(c, c.Args().Slice(), dataset.Training)
	if err != nil {
		return err
	}
	if err := learn.ModelFile.Check(o.output); err != nil {
		return err
	}
	recipe, err := o.recipe(c, clips)
	if err != nil {
		return err
	}
	stop, err := o.start()
	if err != nil {
		return err
	}
	defer stop()
	model, report, err := actionrec.Train(c.Context, recipe, clips, o.TrainOptions)
	if err != nil {
		return err
	}
	if err := model.Save(o.output); err != nil {
		return err
	}
	printReport(model, report)
	fmt.Printf("Wrote %s: %d classes from %d clips.\n", plain(o.output), len(model.Classes()), report.Clips)
	return o.outcome()
}

const untestedNote = "%d clips could not be cross-validated: each class needs clips from two groups or more.\n"

func printReport(model *actionrec.Model, r actionrec.Report) {
	if v, p := r.Validation, r.Validation.Predictions; len(p) > 0 {
		fmt.Printf("Cross-validated accuracy: %.1f%% (%d of %d clips; %d folds of %d groups)\n", 100*p.Accuracy(), p.Within(1), len(p), v.Folds, v.Groups)
	}
	printClasses(model.Classes(), r)
	if classes := model.Classes(); len(classes) == 1 {
		fmt.Printf("There is one class, so every answer is %q or \"unknown\".\n", classes[0])
	} else if untested := r.Clips - len(r.Validation.Predictions); untested > 0 {
		fmt.Printf(untestedNote, untested)
	}
	var shares []string
	for i, name := range model.Recipe().Kernels() {
		shares = append(shares, fmt.Sprintf("%s %.2f", name, r.Weights[i]))
	}
	fmt.Println("Stream weights:", strings.Join(shares, ", "))
	for _, input := range r.Noise {
		fmt.Printf("The negative bag for %s is white noise; --negatives DIR takes unrelated footage.\n", input)
	}
	for _, stream := range slices.Sorted(maps.Keys(r.Motionless)) {
		fmt.Printf("%s found no motion in %d of the clips.\n", stream, r.Motionless[stream])
	}
	if r.Unsettled {
		fmt.Println("The classifier's solver stopped before it converged; a smaller --classifier-c is easier to solve.")
	}
	if r.Rejections == nil && model.HasThreshold() {
		fmt.Println(`"unknown": for videos that are much less like a class than its own clips are`)
	} else if r.Rejections == nil && !model.Recipe().AnyNegatives() {
		fmt.Println(`"unknown": too few clips for a threshold, so only for blank or frozen videos`)
	} else if r.Rejections == nil {
		fmt.Println(`"unknown": too few clips for a threshold, so only for videos more like the negative bag than any class`)
	} else if math.IsNaN(r.Rejections.Unseen) {
		fmt.Printf("It says \"unknown\" to %.1f%% of the held-out clips that it would have named rightly.\n", 100*r.Rejections.Right)
	} else {
		fmt.Printf("It says \"unknown\" to %.1f%% of the held-out clips that it would have named rightly, and to %.1f%% of those of a class that it was not taught.\n",
			100*r.Rejections.Right, 100*r.Rejections.Unseen)
	}
}

// printClasses shows a small class that is never right, which the overall accuracy would hide.
func printClasses(classes []string, r actionrec.Report) {
	tested := map[string]actionrec.Predictions{}
	for _, p := range r.Validation.Predictions {
		tested[p.Label] = append(tested[p.Label], p)
	}
	fmt.Println("  Clips  Accuracy  Class")
	mean := 0.0
	for _, class := range classes {
		accuracy := "untested"
		if p := tested[class]; p != nil {
			accuracy, mean = fmt.Sprintf("%.1f%%", 100*p.Accuracy()), mean+100*p.Accuracy()/float64(len(tested))
		}
		fmt.Printf("%7d  %8s  %s\n", r.ClipsByClass[class], accuracy, plain(class))
	}
	if len(tested) > 0 {
		fmt.Printf("Mean class accuracy: %.1f%%\n", mean)
	}
}
