package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/classify"
	"actionrec/pooling"
	"actionrec/recipe"
)

// networkFlags are the recipe flags that change a stream's features.
var networkFlags = []string{"frames", "flow", "motion", "float", "centre-crop", "flow-preset", "paper-stack", "whole-frame"}

// recipeFlags leave a choice at zero unless it is given, so that a preset can fill it.
func recipeFlags(c *actionrec.Choices) []cli.Flag {
	const category = "recipe"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "preset", Usage: "start from the recipe called `NAME`: " + strings.Join(recipe.Presets(), ", "), DefaultText: "action, and classic for extract", Destination: &c.Preset},
		&cli.StringFlag{Category: category, Name: "frames", DefaultText: recipe.DefaultFrames, Usage: "read the frames with `NETWORK[:LAYER,...]`, or none", Destination: &c.Frames},
		&cli.StringFlag{Category: category, Name: "flow", DefaultText: recipe.DefaultFlow, Usage: "read the flow with `NETWORK[:LAYER,...]`, or none", Destination: &c.Flow},
		&cli.StringFlag{Category: category, Name: "motion", DefaultText: "histograms, and none with --flow none", Usage: "add the motion `STREAMS` histograms, trajectories, trajectory-words, or none", Destination: &c.Motion},
		&cli.IntFlag{Category: category, Name: "samples", DefaultText: fmt.Sprintf("%d, and %d for classic", recipe.DefaultSamples, recipe.ClassicSamples), Usage: "take `N` samples of each video, up to 256", Destination: &c.Samples, Action: atLeastOne("samples")},
		&cli.BoolFlag{Category: category, Name: "whole-frame", Usage: "do not follow the action, for classes that depend on where it happens", Destination: &c.WholeFrame},
		&cli.BoolFlag{Category: category, Name: "float", Usage: "run the networks in float, not 8 bits", Destination: &c.Float},
		&cli.BoolFlag{Category: category, Name: "centre-crop", Aliases: []string{"center-crop"}, Usage: "show the networks the centre 224 px of a shorter side of 256", Destination: &c.CentreCrop},
		&cli.StringFlag{Category: category, Name: "flow-preset", Usage: "solve flow by `PRESET`: fast, opencv or denseflow", DefaultText: "fast, and denseflow for an imported network", Destination: &c.FlowPreset},
		&cli.BoolFlag{Category: category, Name: "paper-stack", Usage: "subtract the stack's median, and zero the flow beyond 20 px", Destination: &c.PaperStack},
	}
}

func poolingFlags(c *actionrec.Choices) []cli.Flag {
	const category = "pooling"
	return []cli.Flag{
		&cli.StringFlag{
			Category: category, Name: "pooling", DefaultText: string(recipe.DefaultPooling) + "; for .npy files svmp, or none for single vectors", Destination: (*string)(&c.Pooling),
			Usage: "pool by `METHOD`: svmp, nsvmp, mean, max or rank, or several joined by +; or scores, score-fusion or none",
		},
		&cli.Float64Flag{Category: category, Name: "pooling-c", DefaultText: fmt.Sprint(pooling.Default().C), Usage: "SVM pooling's `C`, or with --eta the most it grows to", Destination: &c.PoolingC, Action: aboveZero("pooling-c")},
		&cli.Float64Flag{Category: category, Name: "eta", DefaultText: "a fixed C", Usage: "grow C until this `SHARE` of a bag is separated (algorithm 1)", Destination: &c.Eta, Action: aboveZero("eta")},
		&cli.IntFlag{Category: category, Name: "negative-samples", DefaultText: "50", Usage: "put `N` features in the negative bag", Destination: &c.Negatives, Action: atLeastOne("negative-samples")},
		&cli.BoolFlag{Category: category, Name: "refine", Usage: "learn the descriptors and the classifier in turns (algorithm 2)", Destination: &c.Classifier.Refine},
	}
}

func classifierFlags(r *actionrec.ClassifierRecipe) []cli.Flag {
	const category, oneVersusRest = "classifier", "one-versus-rest"
	usual := classify.DefaultGraph(classify.NoGraph)
	return []cli.Flag{
		&cli.StringFlag{
			Category: category, Name: "classifier", DefaultText: oneVersusRest + ", and joint when --graph names one", Usage: "train by `SCHEME`: " + oneVersusRest + ", one-versus-one or joint",
			Action: func(_ *cli.Context, name string) error {
				if name != oneVersusRest {
					r.Scheme = classify.Scheme(name)
				}
				return nil
			},
		},
		&cli.StringFlag{
			Category: category, Name: "kernel", DefaultText: "linear", Usage: "use the `KERNEL` linear, or rbf, which keeps every training descriptor",
			Action: func(c *cli.Context, name string) error {
				if r.RBF = name == "rbf"; !r.RBF && name != "linear" {
					return usage(c, "no kernel %q: choose linear or rbf", name)
				}
				return nil
			},
		},
		&cli.Float64Flag{Category: category, Name: "classifier-c", DefaultText: fmt.Sprintf("%d, and %d for joint", classify.DefaultC, classify.DefaultJointC), Usage: "the classifier's `C`", Destination: &r.C, Action: aboveZero("classifier-c")},
		&cli.BoolFlag{Category: category, Name: "equal-weights", Usage: "give every kernel the same weight, in place of choosing by cross-validation", Destination: &r.EqualWeights},
		&cli.StringFlag{Category: category, Name: "graph", DefaultText: "lda with lambda 50 for videos, and none with --classifier", Usage: "embed a `GRAPH`: pca, lda, lfda, mda, knn or none", Destination: (*string)(&r.Graph.Kind)},
		&cli.Float64Flag{Category: category, Name: "lambda", Value: usual.Lambda, DefaultText: fmt.Sprint(usual.Lambda, " with --graph"), Usage: "the intrinsic graph's `WEIGHT`", Destination: &r.Graph.Lambda},
		&cli.Float64Flag{Category: category, Name: "mu", Value: usual.Mu, Usage: "the penalty graph's `WEIGHT`", Destination: &r.Graph.Mu},
		&cli.IntFlag{Category: category, Name: "neighbours", Aliases: []string{"neighbors"}, Value: usual.Neighbours, Usage: "mda and knn join the `K` nearest", Destination: &r.Graph.Neighbours},
	}
}

func aboveZero(flag string) func(*cli.Context, float64) error {
	return func(c *cli.Context, value float64) error {
		if !(value > 0) {
			return usage(c, "--%s must be above zero", flag)
		}
		return nil
	}
}

// refuseIdleFlags reports a flag that the recipe would ignore.
func refuseIdleFlags(c *cli.Context, r actionrec.Recipe) error {
	method, graph := r.Pooling.Method, r.Classifier.Graph.Kind
	for _, rule := range []struct {
		flags, needs string
		met          bool
	}{
		{"pooling-c eta", "pooling by svmp or nsvmp", method.Has(pooling.SVMP) || method.Has(pooling.NSVMP)},
		{"negatives noise-negatives negative-samples", "features that are pooled", r.AnyNegatives()},
		{"learn-vocabulary", "a motion stream", slices.ContainsFunc(r.Streams, func(s recipe.Stream) bool { return s.Vocabulary != nil })},
		{"graph lambda mu neighbours", "a classifier after the pooling, which scores does not have", method != pooling.Scores},
		{"lambda", "a graph", graph != classify.NoGraph},
		{"mu", "a graph with a penalty: lda, lfda or mda", graph == classify.LDA || graph == classify.LFDA || graph == classify.MDA},
		{"neighbours", "the graph mda or knn", graph == classify.MDA || graph == classify.KNN},
	} {
		for flag := range strings.FieldsSeq(rule.flags) {
			if c.IsSet(flag) && !rule.met {
				return usage(c, "--%s needs %s", flag, rule.needs)
			}
		}
	}
	return nil
}
