package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/ablate"
	"actionrec/internal/dataset"
)

type ablateOptions struct {
	learningOptions
	official officialSplits
	study    ablate.Study
	padding  cli.StringSlice
	out      string
}

func ablateCommand() *cli.Command {
	var o ablateOptions
	return &cli.Command{
		Name:      "ablate",
		Usage:     "repeat the papers' comparisons on a labelled data set, as one HTML report",
		ArgsUsage: "INPUT... --out DIR",
		Description: `It tests on the official splits with --splits, on the held-out part of a divided data set, and otherwise over six folds of groups.
Features are kept, so only the first run decodes. That takes about 3 s a clip on two cores.
` + inputsHelp,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "out", Aliases: []string{"o"}, Usage: "write " + ablate.PageFile + " and " + ablate.JSONFile + " in `DIR`", Destination: &o.out},
			&cli.StringFlag{Name: "resnet", Value: "resnet50", Usage: "the built-in `NETWORK` for all but table 1", Destination: &o.study.ResNet},
			&cli.StringFlag{Name: "vgg", Value: "vgg16", Usage: "the built-in `NETWORK` for table 1 and part of table 3, or none", Destination: &o.study.VGG},
			&cli.IntFlag{Name: "vgg-clips", Value: 1, Usage: "the VGG reads `N` clips of each class in each group; 0 means all", Destination: &o.study.VGGClips},
			&cli.StringSliceFlag{Name: "padding", Usage: "pad clips with the unrelated videos in `DIR`", DefaultText: "half of the negatives", Destination: &o.padding, KeepSpace: true},
		}, o.official.flags(), o.sourceFlags()),
		Action: func(c *cli.Context) error {
			if !o.official.fits(c) || o.out == "" || o.study.VGGClips < 0 {
				return usage(c, "name the labelled clips, or with --splits the one folder of videos, and a folder for the report with --out")
			}
			return o.run(c)
		},
	}
}

func (o *ablateOptions) run(c *cli.Context) error {
	if err := o.read(c); err != nil {
		return err
	}
	if err := ablate.PrepareFolder(o.out); err != nil {
		return err
	}
	stop, err := o.start()
	if err != nil {
		return err
	}
	defer stop()
	o.study.TrainOptions = o.TrainOptions
	report, err := ablate.Run(c.Context, o.study)
	if err != nil {
		return err
	}
	if err := report.Save(o.out); err != nil {
		return err
	}
	fmt.Printf("Wrote %s and %s.\n", plain(filepath.Join(o.out, ablate.PageFile)), ablate.JSONFile)
	return o.outcome()
}

func (o *ablateOptions) read(c *cli.Context) (err error) {
	if o.study.Padding, err = videosIn(o.padding.Value()); err != nil {
		return err
	}
	if o.official.dir == "" {
		return o.readParts(c)
	}
	seen := map[string]bool{}
	return o.official.each(c, &o.inputs, func(name string, split actionrec.Split) error {
		o.study.Splits = append(o.study.Splits, ablate.Split{Name: name, Split: split})
		for _, clip := range slices.Concat(split.Train, split.Test) {
			if !seen[clip.Path] {
				o.study.Clips, seen[clip.Path] = append(o.study.Clips, clip), true
			}
		}
		return nil
	})
}

// readParts takes the data set's own split, if it comes divided.
func (o *ablateOptions) readParts(c *cli.Context) (err error) {
	names := c.Args().Slice()
	if !dataset.IsDivided(names, o.inputs.Options) {
		o.study.Clips, err = o.inputs.read(c, names, dataset.Folding)
		return err
	}
	split, err := o.inputs.readSplit(c, names, names)
	o.study.Clips, o.study.Splits = slices.Concat(split.Train, split.Test), []ablate.Split{{Name: "held-out part", Split: split}}
	return err
}
