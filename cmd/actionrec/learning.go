package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/internal/env"
	"actionrec/pooling"
)

// networkFlags are the recipe flags that change a stream's features.
var networkFlags = []string{"frames", "flow", "float", "centre-crop", "flow-preset", "paper-stack"}

func recipeFlags(c *actionrec.Choices) []cli.Flag {
	const category = "recipe"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "frames", Value: actionrec.DefaultFrames, Usage: "`NETWORK[:LAYER,...]` for frames, or none", Destination: &c.Frames},
		&cli.StringFlag{Category: category, Name: "flow", Value: actionrec.DefaultFlow, Usage: "`NETWORK[:LAYER,...]` for flow, or none", Destination: &c.Flow},
		&cli.IntFlag{Category: category, Name: "samples", Value: actionrec.DefaultSamples, Usage: "take `N` samples of each video", Destination: &c.Samples, Action: atLeastOne("samples")},
		&cli.BoolFlag{Category: category, Name: "float", Usage: "run the networks in float, not 8 bits", Destination: &c.Float},
		&cli.BoolFlag{Category: category, Name: "centre-crop", Aliases: []string{"center-crop"}, Usage: "show the networks the centre 224 px of a shorter side of 256", Destination: &c.CentreCrop},
		&cli.StringFlag{Category: category, Name: "flow-preset", Usage: "TV-L1 `PRESET`: fast or opencv", DefaultText: "fast, and opencv for an imported network", Destination: &c.FlowPreset},
		&cli.BoolFlag{Category: category, Name: "paper-stack", Usage: "subtract the stack's median, and zero the flow beyond 20 px", Destination: &c.PaperStack},
	}
}

// learningOptions are what train and eval share.
type learningOptions struct {
	actionrec.TrainOptions
	inputs    inputs
	choices   actionrec.Choices
	negatives cli.StringSlice
	skipped   map[string]bool // the errors of clips that could not be read
}

func (o *learningOptions) flags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		&cli.BoolFlag{Name: "augment", Usage: "add mirrored clips; not for classes that differ by left and right", Destination: &o.Augment},
		&cli.StringSliceFlag{Name: "negatives", Usage: "take the negative bag from the unrelated videos in `DIR`", Destination: &o.negatives, KeepSpace: true},
		&cli.StringFlag{Name: "features", Usage: "reuse and keep features in `DIR`, such as the output of extract", DefaultText: "in the cache", Destination: &o.Features},
		&cli.StringFlag{Category: "recipe", Name: "pooling", Value: string(pooling.SVMP), Usage: "`METHOD`: svmp, mean or max", Destination: (*string)(&o.choices.Pooling)},
	}, recipeFlags(&o.choices), o.inputs.flags(), pipelineFlags(&o.Options))
}

// start completes the options. The caller must call stop, unless there is an error.
func (o *learningOptions) start() (stop func(), err error) {
	if dirs := o.negatives.Value(); len(dirs) > 0 {
		set, err := dataset.Read(dirs, dataset.Options{})
		if err != nil {
			return nil, err
		}
		o.Negatives = set.Paths()
	}
	if o.Features == "" {
		if o.Features, err = env.Features(); err != nil {
			note("Features will not be kept: %v", err)
		}
	}
	o.Progress, o.skipped = stageProgress(), map[string]bool{}
	o.Skip = func(err error) {
		if !o.skipped[err.Error()] {
			complain(err)
		}
		o.skipped[err.Error()] = true
	}
	return o.inputs.isolate(&o.Options), nil
}

func (o *learningOptions) recipe(c *cli.Context, clips []actionrec.Clip) (actionrec.Recipe, error) {
	if !actionrec.IsBag(clips[0].Path) {
		return o.choices.Recipe(c.Context, o.Store)
	}
	if countSet(c, networkFlags...) > 0 || c.IsSet("samples") {
		return actionrec.Recipe{}, usage(c, "features in .npy files take no recipe flag but --pooling")
	}
	return actionrec.BagRecipe(clips[0].Path, o.choices.Pooling)
}

// outcome is the command's error once its results are out.
func (o *learningOptions) outcome() error {
	if len(o.skipped) == 0 {
		return nil
	}
	note("Left out %d clips, which could not be read.", len(o.skipped))
	return errSomeVideos
}
