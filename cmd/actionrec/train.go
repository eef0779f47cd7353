package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/pooling"
)

type trainOptions struct {
	actionrec.TrainOptions
	choices      actionrec.Choices
	output       string
	negativeDirs cli.StringSlice
}

func trainCommand() *cli.Command {
	var o trainOptions
	return &cli.Command{
		Name:      "train",
		Usage:     "train a model on a folder that holds one folder of clips for each class",
		ArgsUsage: "DIR -o FILE",
		Description: `Two clips a class are enough. Cross-validation keeps a group's clips together: a group is
the _gNN_ or personNN in a file's name, else its subfolder below the class, else the clip.`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write the model to `FILE`", Destination: &o.output},
			&cli.BoolFlag{Name: "augment", Usage: "add mirrored clips; not for classes that differ by left and right", Destination: &o.Augment},
			&cli.StringSliceFlag{Name: "negatives", Usage: "take the negative bag from the unrelated videos in `DIR`", Destination: &o.negativeDirs, KeepSpace: true},
		}, recipeFlags(&o.choices), pipelineFlags(&o.Options)),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 || o.output == "" {
				return usage(c, "name one folder of classes, and the model's file with -o")
			}
			return o.run(c.Context, c.Args().First())
		},
	}
}

func recipeFlags(c *actionrec.Choices) []cli.Flag {
	const category = "recipe"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "frames", Value: actionrec.DefaultFrames, Usage: "`NETWORK[:LAYER]` for frames, or none", Destination: &c.Frames},
		&cli.StringFlag{Category: category, Name: "flow", Value: actionrec.DefaultFlow, Usage: "`NETWORK[:LAYER]` for flow, or none", Destination: &c.Flow},
		&cli.IntFlag{Category: category, Name: "samples", Value: actionrec.DefaultSamples, Usage: "take `N` samples of each video", Destination: &c.Samples, Action: atLeastOne("samples")},
		&cli.BoolFlag{Category: category, Name: "float", Usage: "run the networks in float, not 8 bits", Destination: &c.Float},
		&cli.BoolFlag{Category: category, Name: "centre-crop", Aliases: []string{"center-crop"}, Usage: "show the networks the centre 224 px of a shorter side of 256", Destination: &c.CentreCrop},
		&cli.StringFlag{Category: category, Name: "flow-preset", Usage: "TV-L1 `PRESET`: fast or opencv", DefaultText: "fast, and opencv for an imported network", Destination: &c.FlowPreset},
		&cli.BoolFlag{Category: category, Name: "paper-stack", Usage: "subtract the stack's median, and zero the flow beyond 20 px", Destination: &c.PaperStack},
		&cli.StringFlag{Category: category, Name: "pooling", Value: string(pooling.SVMP), Usage: "`METHOD`: svmp, mean or max", Destination: (*string)(&c.Pooling)},
	}
}

func (o trainOptions) run(ctx context.Context, dir string) error {
	clips, ignored, err := dataset.Classes(dir)
	if err != nil {
		return err
	}
	if len(ignored) > 0 {
		note("Leaving out %d files that are not videos in a class folder, such as %s.", len(ignored), ignored[0])
	}
	for _, dir := range o.negativeDirs.Value() {
		listing, err := dataset.List(dir)
		if err != nil {
			return err
		}
		if len(listing.Videos) == 0 {
			return fmt.Errorf("%s: holds no videos for the negative bag", dir)
		}
		o.Negatives = append(o.Negatives, listing.Videos...)
	}
	if err := actionrec.CheckModelPath(o.output); err != nil {
		return err
	}
	recipe, err := o.choices.Recipe(ctx, o.Store)
	if err != nil {
		return err
	}

	o.Progress, o.Skip = stageProgress(), complain
	model, report, err := actionrec.Train(ctx, recipe, clips, o.TrainOptions)
	if err != nil {
		return err
	}
	if err := model.Save(o.output); err != nil {
		return err
	}
	printReport(model, report)
	fmt.Printf("Wrote %s: %d classes from %d clips.\n", plain(o.output), len(model.Classes()), report.Clips)
	if report.Clips < len(clips) {
		note("Left out %d of %d clips, which could not be read.", len(clips)-report.Clips, len(clips))
		return errSomeVideos
	}
	return nil
}

func printReport(model *actionrec.Model, r actionrec.Report) {
	if v := r.Validation; v.Tested > 0 {
		fmt.Printf("Cross-validated accuracy: %.1f%% (%d of %d clips; %d folds of %d groups)\n", 100*v.Accuracy(), v.Right, v.Tested, v.Folds, v.Groups)
	}
	if untested := r.Clips - r.Validation.Tested; untested > 0 {
		fmt.Printf("%d clips could not be cross-validated: each class needs clips from two groups or more.\n", untested)
	}
	var shares []string
	for i, stream := range model.Recipe().Streams {
		shares = append(shares, fmt.Sprintf("%s %.2f", stream.Input, r.Weights[i]))
	}
	fmt.Println("Stream weights:", strings.Join(shares, ", "))
	for _, input := range r.Noise {
		fmt.Printf("The negative bag for %s is white noise; --negatives DIR takes unrelated footage.\n", input)
	}
	if r.Rejections == nil {
		fmt.Println(`"unknown": too few classes or clips for a threshold, so only for videos more like the negative bag than any class`)
	} else {
		fmt.Printf("\"unknown\": for %.1f%% of right answers, and %.1f%% of clips whose class was held out\n", 100*r.Rejections.Right, 100*r.Rejections.Unseen)
	}
}
