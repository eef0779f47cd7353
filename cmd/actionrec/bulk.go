package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
)

// bulkOptions are what extract and flow share.
type bulkOptions struct {
	actionrec.BulkOptions
	inputs inputs
	out    string
}

func (o *bulkOptions) flags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{Name: "out", Aliases: []string{"o", "outputDir"}, Usage: "write below `DIR`", Destination: &o.out},
		&cli.BoolFlag{Name: "force", Aliases: []string{"f"}, Usage: "redo finished videos, and remove all results made with other settings", Destination: &o.Force},
	}, o.inputs.flags(), pipelineFlags(&o.Options))
}

func (o *bulkOptions) run(c *cli.Context, write func([]actionrec.Clip, actionrec.BulkOptions) (actionrec.Summary, error)) error {
	if !c.Args().Present() || o.out == "" {
		return usage(c, "name at least one input, and a folder with --out")
	}
	o.inputs.VideosOnly, o.inputs.Except = true, o.out
	clips, err := o.inputs.read(c.Args().Slice(), dataset.Both)
	if err != nil {
		return err
	}
	defer o.inputs.isolate(&o.Options)()
	progress, done := stageProgress(), 0
	var failures []error
	progress("videos", done, len(clips))
	o.Report = func(_ actionrec.Clip, err error) {
		if err != nil {
			failures = append(failures, err)
		}
		done++
		progress("videos", done, len(clips))
	}
	summary, err := write(clips, o.BulkOptions)
	slices.SortFunc(failures, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	for _, failure := range failures {
		complain(failure)
	}
	if err != nil {
		if done > 0 {
			note("Stopped after %d of %d videos. The same command finishes the rest.", done, len(clips))
		}
		return err
	}
	fmt.Printf("%s: %d written, %d already done, %d failed.\n", plain(o.out), summary.Made, summary.Kept, summary.Failed)
	if summary.Failed > 0 {
		return errSomeVideos
	}
	return nil
}
