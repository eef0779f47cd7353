package main

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/classify"
	"actionrec/internal/bulk"
	"actionrec/internal/dataset"
	"actionrec/internal/env"
	"actionrec/video"
)

// learningOptions are what train and eval share.
type learningOptions struct {
	actionrec.TrainOptions
	inputs    inputs
	choices   actionrec.Choices
	negatives cli.StringSlice
	skipped   map[string]bool // the errors of clips that could not be read
}

// sourceFlags say where clips, negatives and features come from.
func (o *learningOptions) sourceFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		&cli.StringSliceFlag{Name: "negatives", Usage: "take the negative bag from the unrelated videos in `DIR`", Destination: &o.negatives, KeepSpace: true},
		&cli.StringFlag{Name: "features", Usage: "reuse and keep features in `DIR`, such as the output of extract", DefaultText: "in the cache", Destination: &o.Features},
	}, o.inputs.flags(), pipelineFlags(&o.Options))
}

// trainingFlags change what is learnt, as --negatives does.
func (o *learningOptions) trainingFlags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		&cli.BoolFlag{Name: "augment", Usage: "add mirrored clips; not for classes that differ by left and right", Destination: &o.Augment},
		&cli.BoolFlag{Category: "pooling", Name: "noise-negatives", Usage: "make the negative bag of white-noise frames and flow", Destination: &o.NoiseNegatives},
		&cli.BoolFlag{Category: "recipe", Name: "exact-samples", Usage: "never move a long video's samples to key frames, though that is quicker", Destination: &o.choices.ExactSamples},
		&cli.BoolFlag{Category: "recipe", Name: "learn-vocabulary", Usage: "learn the motion streams' vocabularies from the training clips", Destination: &o.choices.LearnVocabulary},
	}, recipeFlags(&o.choices), poolingFlags(&o.choices), classifierFlags(&o.choices.Classifier))
}

func (o *learningOptions) flags() []cli.Flag { return append(o.trainingFlags(), o.sourceFlags()...) }

// start completes the options. The caller must call stop, unless there is an error.
func (o *learningOptions) start() (stop func(), err error) {
	if o.Negatives, err = videosIn(o.negatives.Value()); err != nil {
		return nil, err
	}
	if o.Features == "" {
		if o.FeatureLimit, err = env.FeatureLimit(); err != nil {
			return nil, err
		}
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

func (o *learningOptions) recipe(c *cli.Context, clips []actionrec.Clip) (recipe actionrec.Recipe, err error) {
	choices, bags := o.choices, video.IsBag(clips[0].Path)
	switch graph := &choices.Classifier.Graph; {
	case o.NoiseNegatives && c.IsSet("negatives"):
		return recipe, usage(c, "choose one of --negatives and --noise-negatives")
	case bags && (countSet(c, networkFlags...) > 0 || (c.IsSet("preset") && choices.Preset != "paper")):
		return recipe, usage(c, "features in .npy files take no flag or preset for networks, flow or motion")
	case graph.Kind == classify.NoGraph || graph.Kind == "none":
		*graph, choices.NoGraph = classify.Graph{}, countSet(c, "graph", "classifier") > 0
	case !c.IsSet("classifier"):
		choices.Classifier.Scheme = classify.Joint
	}
	if bags {
		recipe, err = choices.BagRecipe(clips)
	} else {
		recipe, err = o.videoRecipe(c, choices)
	}
	if err != nil {
		return recipe, err
	}
	// These two adjust the default graph too.
	if c.IsSet("lambda") {
		recipe.Classifier.Graph.Lambda = o.choices.Classifier.Graph.Lambda
	}
	if c.IsSet("mu") {
		recipe.Classifier.Graph.Mu = o.choices.Classifier.Graph.Mu
	}
	return recipe, refuseIdleFlags(c, recipe)
}

// videoRecipe starts from the recipe of --features, where extract filled that folder.
func (o *learningOptions) videoRecipe(c *cli.Context, choices actionrec.Choices) (r actionrec.Recipe, err error) {
	if c.IsSet("features") {
		r, err = bulk.ExtractedWith(o.Features)
	}
	if err != nil {
		return r, err
	}
	if r.Samples > 0 && countSet(c, networkFlags...)+countSet(c, "preset", "samples", "learn-vocabulary") == 0 {
		if r, err = choices.RecipeFor(c.Context, r); err != nil {
			return r, fmt.Errorf("%s: %w", o.Features, err)
		}
		return r, nil
	}
	choices.Classic = r.Streams != nil && r.IsClassic()
	return choices.Recipe(c.Context, o.Store)
}

// outcome is the command's error once its results are out.
func (o *learningOptions) outcome() error {
	if len(o.skipped) == 0 {
		return o.inputs.outcome()
	}
	note("Left out %d clips, which could not be read.", len(o.skipped))
	return errSomeVideos
}

func videosIn(dirs []string) ([]string, error) {
	if len(dirs) == 0 {
		return nil, nil
	}
	set, err := dataset.Read(dirs, dataset.Options{})
	return set.Paths(), err
}
