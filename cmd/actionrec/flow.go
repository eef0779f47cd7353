package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/flow"
)

type flowOptions struct {
	bulkOptions
	job               actionrec.FlowJob
	algorithm, preset string
	bound             float64
	framesOnly        bool
}

type flowDefaults struct {
	preset, out string
	bound       float64
	step        int
	standIn     bool // for denseflow
}

func flowCommand() *cli.Command {
	return flowCommandWith(flowDefaults{preset: "opencv", bound: 20, step: 1})
}

func flowCommandWith(defaults flowDefaults) *cli.Command {
	var o flowOptions
	o.out = defaults.out
	size := &o.job.Size
	return &cli.Command{
		Name:        "flow",
		Usage:       "write raw TV-L1 flow, or frames, as denseflow does",
		ArgsUsage:   "INPUT... --out DIR",
		Description: inputsHelp + "\nRun the same command again to resume.",
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "algorithm", Aliases: []string{"a"}, Value: "tvl1", Usage: "the `NAME` of the algorithm, which must be tvl1", Destination: &o.algorithm},
			&cli.StringFlag{Name: "preset", Value: defaults.preset, Usage: "solve by the preset `NAME`: fast, opencv, or denseflow, which published flow networks expect", Destination: &o.preset},
			&cli.Float64Flag{Name: "bound", Aliases: []string{"b"}, Value: defaults.bound, Usage: "black and white stand for ±`PIXELS`", Destination: &o.bound},
			&cli.IntFlag{Name: "step", Aliases: []string{"s"}, Value: defaults.step, Usage: "pair frames `N` apart; negative for backward flow, 0 for frames only", Destination: &o.job.Step},
			&cli.BoolFlag{Name: "frames-only", Usage: "the same as -s 0", Destination: &o.framesOnly},
			&cli.IntFlag{Name: "newWidth", Aliases: []string{"nw"}, Usage: "resize to `WIDTH`", DefaultText: "off", Destination: &size.Width},
			&cli.IntFlag{Name: "newHeight", Aliases: []string{"nh"}, Usage: "resize to `HEIGHT`", DefaultText: "off", Destination: &size.Height},
			&cli.IntFlag{Name: "newShort", Aliases: []string{"ns"}, Usage: "shrink the shorter side to `SIDE`", DefaultText: "off", Destination: &size.ShortSide},
			&cli.BoolFlag{Name: "classFolder", Aliases: []string{"cf"}, Usage: "put each video's folder in one for its class", Destination: &o.job.ClassFolder},
			&cli.IntFlag{Name: "start-number", Usage: "number files from `N`: 1 for TSN's loaders", Destination: &o.job.First},
			&cli.StringFlag{Name: "format", Value: "jpg", Usage: "write `FORMAT`: jpg or png for each axis, png3 for both, flo or npy for floats, or video for a colour wheel", Destination: &o.job.Format},
		}, o.denseflowFlags(), o.flags()),
		Action: func(c *cli.Context) (err error) {
			if o.algorithm != "tvl1" {
				return usage(c, "no algorithm %q: there is only tvl1, so give -a=tvl1; with --preset fast it is the quick choice", o.algorithm)
			}
			if o.job.Solver, err = flow.Preset(o.preset); err != nil {
				return usage(c, "%v", err)
			}
			if o.job.Bound = float32(o.bound); o.framesOnly {
				o.job.Step = 0
			}
			if defaults.standIn {
				o.behaveAsDenseflow()
			}
			return o.run(c, o.here(func(clips []actionrec.Clip, options actionrec.BulkOptions) (actionrec.Summary, error) {
				return actionrec.FlowTo(c.Context, o.out, o.job, clips, options)
			}))
		},
	}
}
