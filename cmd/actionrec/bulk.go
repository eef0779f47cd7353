package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
)

// bulkOptions are what extract and flow share.
type bulkOptions struct {
	actionrec.BulkOptions
	inputs  inputs
	out     string
	verbose bool
}

func (o *bulkOptions) flags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		&cli.StringFlag{Name: "out", Aliases: []string{"o", "outputDir"}, Value: o.out, Usage: "write below `DIR`", Destination: &o.out},
		&cli.BoolFlag{Name: "force", Aliases: []string{"f"}, Usage: "redo finished videos, and remove all results made with other settings", Destination: &o.Force},
		&cli.StringFlag{Category: "many machines", Name: "shard", Usage: "do only part `K/N` of the videos, with K from 1 to N", Action: o.setShard},
	}, o.inputs.flags(), pipelineFlags(&o.Options))
}

// A bulkWriter does the clips, tells how many have ended, and returns the failed ones' errors.
type bulkWriter func(clips []actionrec.Clip, tell func(done int)) (actionrec.Summary, []error, error)

// here makes a writer that works in this process.
func (o *bulkOptions) here(write func([]actionrec.Clip, actionrec.BulkOptions) (actionrec.Summary, error)) bulkWriter {
	return func(clips []actionrec.Clip, tell func(int)) (summary actionrec.Summary, failures []error, err error) {
		defer o.inputs.isolate(&o.Options)()
		done := 0
		o.Report = func(clip actionrec.Clip, err error) {
			if err != nil {
				failures = append(failures, err)
			} else if o.verbose {
				fmt.Printf("done: %s\n", plain(clip.Path))
			}
			done++
			tell(done)
		}
		if summary, err = write(clips, o.BulkOptions); err != nil && done > 0 {
			note("Stopped after %d videos. The same command finishes the rest.", done)
		}
		return summary, failures, err
	}
}

func (o *bulkOptions) run(c *cli.Context, write bulkWriter) error {
	if !c.Args().Present() || o.out == "" {
		return usage(c, "name at least one input, and a folder with --out")
	}
	o.inputs.VideosOnly, o.inputs.Except = true, o.out
	clips, err := o.inputs.read(c, c.Args().Slice(), dataset.Everything)
	if err != nil {
		return err
	}
	progress, total := stageProgress(), 0
	for _, clip := range clips {
		if o.Shard.Has(clip) {
			total++
		}
	}
	progress("videos", 0, max(total, 1))
	summary, failures, err := write(clips, func(done int) { progress("videos", done, total) })
	slices.SortFunc(failures, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
	for _, failure := range failures {
		complain(failure)
	}
	if err != nil {
		return err
	}
	summary.Failed += o.inputs.unreadable
	fmt.Printf("%s: %d written, %d already done, %d failed.\n", plain(o.out), summary.Made, summary.Kept, summary.Failed)
	if summary.Failed > 0 {
		return errSomeVideos
	}
	return nil
}

func (o *bulkOptions) setShard(c *cli.Context, text string) error {
	part, of, _ := strings.Cut(text, "/")
	// What is not a number becomes 0, which is no part.
	o.Shard.Part, _ = strconv.Atoi(strings.TrimSpace(part))
	if o.Shard.Of, _ = strconv.Atoi(strings.TrimSpace(of)); o.Shard.Of == 0 || o.Shard.Validate() != nil {
		return usage(c, "--shard must be K/N, with K from 1 to N, and not %q", text)
	}
	return nil
}
