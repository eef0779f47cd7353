package main

import (
	"context"
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/cluster"
	"actionrec/pooling"
	"actionrec/recipe"
)

type extractOptions struct {
	bulkOptions
	job     actionrec.ExtractJob
	choices actionrec.Choices
	model   string
	server  cluster.Server
}

func extractCommand() *cli.Command {
	var o extractOptions
	model := modelFlag(&o.model, "take the recipe, centring and negative bag from `FILE`")
	model.DefaultText = "those of the preset"
	return &cli.Command{
		Name:      "extract",
		Usage:     "write each video's features, timestamps and descriptors as .npy files",
		ArgsUsage: "INPUT... --out DIR",
		Description: inputsHelp + `
The recipe is classic, on whole frames; --preset action gives that of train and classify. With --model it is
the model's, unless a recipe flag other than --samples is given. Run the same command again to resume.`,
		Flags: slices.Concat([]cli.Flag{
			model,
			&cli.Float64Flag{Name: "per-second", Usage: "take `N` samples a second, in place of --samples", DefaultText: "off", Destination: &o.job.Rate},
			&cli.BoolFlag{Name: "every-frame", Usage: "take every frame, in place of --samples", Destination: &o.job.EveryFrame},
			&cli.BoolFlag{Name: "key-frames", Usage: "move each sample of a long video to the nearest key frame, which is quicker", Destination: &o.job.NearKeyFrames},
		}, recipeFlags(&o.choices), o.flags(), temporalFlags(&o.server, "hand the work to the pool of")),
		Action: func(c *cli.Context) error {
			if countSet(c, "samples", "per-second", "every-frame") > 1 || (c.IsSet("per-second") && !(o.job.Rate > 0)) {
				return usage(c, "choose one of --samples, --per-second (above zero) and --every-frame")
			}
			switch pooled := c.IsSet("temporal"); {
			case pooled && (o.server.Address == "" || c.IsSet("shard")):
				return usage(c, "--temporal needs HOST:PORT, and shares the videos out itself, with no --shard")
			case pooled && countSet(c, "device", "cnn-device", "flow-device", "threads", "timeout") > 0:
				return usage(c, "with --temporal, the workers take --threads, --timeout and the devices; workers with a GPU need --float here")
			case !pooled && c.IsSet("queue"):
				return usage(c, "--queue goes with --temporal")
			}
			if c.IsSet("key-frames") && countSet(c, "per-second", "every-frame") > 0 {
				return usage(c, "--key-frames moves a fixed number of samples, and does not go with --per-second or --every-frame")
			}
			write := o.here(func(clips []actionrec.Clip, options actionrec.BulkOptions) (actionrec.Summary, error) {
				return actionrec.ExtractTo(c.Context, o.out, o.job, clips, options)
			})
			if c.IsSet("temporal") {
				write = o.submit(c.Context)
			}
			// The model loads only once the arguments and the inputs have passed.
			return o.run(c, func(clips []actionrec.Clip, tell func(int)) (actionrec.Summary, []error, error) {
				if err := o.plan(c); err != nil {
					return actionrec.Summary{}, nil, err
				}
				return write(clips, tell)
			})
		},
	}
}

func (o *extractOptions) submit(ctx context.Context) bulkWriter {
	return func(clips []actionrec.Clip, tell func(int)) (actionrec.Summary, []error, error) {
		run, err := o.server.Submit(ctx, o.out, o.job, clips, o.BulkOptions)
		if err != nil {
			return actionrec.Summary{}, nil, err
		}
		defer run.Close()
		verb := "Submitted"
		if run.Attached {
			verb = "Attached to"
		}
		note("%s workflow %s, for each `actionrec worker` of queue %s. It goes on if this exits, and the same command attaches again.", verb, run.ID, o.server.Queue)
		return run.Wait(ctx, tell)
	}
}

func (o *extractOptions) plan(c *cli.Context) (err error) {
	if o.model == "" && o.choices.Preset != recipe.Action {
		o.job.Model, err = actionrec.Classic()
	} else {
		o.job.Model, err = loadModel(o.model)
	}
	if err != nil {
		return err
	}
	o.choices.Classic = o.job.Model.Recipe().IsClassic()
	if o.job.Recipe = o.job.Model.Recipe(); countSet(c, networkFlags...) > 0 || c.IsSet("preset") {
		o.job.Recipe, err = o.choices.Recipe(c.Context, o.Store)
	} else if c.IsSet("samples") {
		o.job.Recipe.Samples = o.choices.Samples
	}
	for i, stream := range o.job.Recipe.Streams {
		if err == nil && o.job.Pooling(i) == pooling.Mean {
			note("The descriptor of %s is the mean: the model has no SVM pooling for that stream.", stream.FileStem())
		}
	}
	return err
}
