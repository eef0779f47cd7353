package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec/flow"
	"actionrec/internal/engine"
)

// standInForDenseflow turns a call through a link of that name into one of the flow command, with denseflow's defaults.
func standInForDenseflow(app *cli.App, arguments []string) []string {
	if filepath.Base(arguments[0]) != "denseflow" {
		return arguments
	}
	command := flowCommandWith(flowDefaults{preset: "denseflow", bound: 32, out: ".", standIn: true})
	app.Commands = []*cli.Command{command}
	setUp(app.Commands)
	return slices.Insert(slices.Clone(arguments), 1, command.Name)
}

// denseflowFlags are those of denseflow's that have no use but in its scripts.
func (o *flowOptions) denseflowFlags() []cli.Flag {
	const category = "as in denseflow"
	return []cli.Flag{
		&cli.BoolFlag{Category: category, Name: "verbose", Aliases: []string{"v"}, Usage: "name each video as it ends", Destination: &o.verbose},
		&cli.BoolFlag{Category: category, Name: "inputFrames", Aliases: []string{"if"}, Usage: "has no effect, since folders of frames are recognised"},
		&cli.StringFlag{Category: category, Name: "saveType", Aliases: []string{"st"}, Usage: "`TYPE`: jpg, or png for --format png3", DefaultText: "jpg", Action: o.setSaveType},
		&cli.UintFlag{Category: category, Name: "deviceId", Aliases: []string{"d"}, Usage: "use GPU `N` of those visible", Action: showOnlyGPU},
	}
}

func (o *flowOptions) setSaveType(c *cli.Context, name string) error {
	switch {
	case c.IsSet("format"):
		return usage(c, "give --format or -st, not both")
	case name == "h5":
		return usage(c, "HDF5 cannot be written; --format npy keeps the same floats, in a file for each pair")
	case name != "jpg" && name != "png":
		return usage(c, "-st must be jpg or png, and not %q", name)
	case name == "png" && o.job.Step != 0 && !o.framesOnly: // denseflow's frames are always JPEG
		o.job.Format = "png3"
	}
	return nil
}

// showOnlyGPU must run before the driver is loaded.
func showOnlyGPU(c *cli.Context, n uint) error {
	const variable = "CUDA_VISIBLE_DEVICES"
	gpu := strconv.FormatUint(uint64(n), 10)
	if list, limited := os.LookupEnv(variable); limited {
		visible := strings.Split(list, ",")
		if n >= uint(len(visible)) {
			return usage(c, "there is no GPU %d among the %d of %s", n, len(visible), variable)
		}
		gpu = visible[n]
	}
	return os.Setenv(variable, gpu)
}

// behaveAsDenseflow uses a GPU unasked, where there is one, and lets -f redo videos but never remove those of other settings.
func (o *flowOptions) behaveAsDenseflow() {
	if o.NeverReplace = true; o.FlowDevice != "" || o.job.Step == 0 {
		return
	}
	if _, err := flow.OpenGPU(); err == nil {
		o.FlowDevice = engine.CUDA
	} else if o.verbose {
		note("Flow runs on the CPU: %v.", err)
	}
}
