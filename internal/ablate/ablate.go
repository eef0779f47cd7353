// Package ablate repeats the comparisons of the SVM pooling paper, and of the graph-embedded SVM paper, on a user's data.
package ablate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"actionrec"
	"actionrec/internal/engine"
	"actionrec/internal/report"
	"actionrec/learn"
	"actionrec/pooling"
	"actionrec/recipe"
	"actionrec/video"
)

// A Study says what to compare on.
type Study struct {
	Clips []actionrec.Clip
	// Splits divide the clips. With none, they are cross-validated over six folds of groups.
	Splits []Split
	// VGG and ResNet name the two networks, each of which reads both frames and flow. VGG may be [actionrec.NoStream].
	VGG, ResNet string
	// VGGClips is how many clips of each class in each group the VGG reads, or 0 for all.
	VGGClips int
	// Padding is unrelated video to pad clips with. With none, it is every second one of the negatives.
	Padding []string
	actionrec.TrainOptions
}

// A Split is an [actionrec.Split] with a name.
type Split struct {
	Name string
	actionrec.Split
}

// A Score is a top-1 accuracy over all the splits' test clips together.
type Score struct {
	report.Share
	Clips  int       `json:"clips"`
	Splits []float64 `json:"splits"` // the accuracy of each
}

// A run holds the first error of its experiments, and does nothing after it.
type run struct {
	Study
	ctx    context.Context
	budget learn.Budget
	err    error
}

// A bench is the features of some streams, to try recipes on.
type bench struct {
	*run
	recipe actionrec.Recipe
	set    *learn.TrainingSet
}

// Run extracts the features that are not yet stored, and makes every comparison.
func Run(ctx context.Context, study Study) (Report, error) {
	e, err := engine.New(study.Options)
	if err != nil {
		return Report{}, err
	}
	r := &run{Study: study, ctx: ctx, budget: e.Lend}
	r.AsPublished = len(r.Splits) > 0 && r.Splits[0].Official
	r.AnyFeatures, r.err = true, r.checkSplits()
	// What may well fail comes before the long work.
	resnet, padding := r.recipe(r.ResNet, "trajectories,trajectory-words"), r.readPadding()
	var vgg *bench
	if r.VGG != actionrec.NoStream {
		vgg = r.extract(r.recipe(r.VGG, actionrec.NoStream), fewOfEachGroup(r.Clips, r.VGGClips))
	}
	b := r.extract(resnet, r.Clips)
	if r.err != nil {
		return Report{}, r.err
	}
	all := r.describe()
	steps := []func(){
		func() { all.addTable(layersTable(vgg, 1, paperVGGLayers)) },
		func() { all.addTable(layersTable(b, 2, paperResNetLayers)) },
		func() { all.addTable(nonLinearTable(vgg, b)) },
		func() { all.addTable(poolingTable(b)) },
		func() { all.addTable(trajectoriesTable(b)) },
		func() { all.addTable(classifiersTable(b)) },
		func() { all.Figures = append(b.accuracyFigures(), b.timeFigure()) },
		func() { all.addTable(r.paddedTable(padding)) },
	}
	for i, step := range steps {
		if r.progress(i, len(steps)); r.err == nil {
			step()
		}
	}
	r.progress(len(steps), len(steps))
	return all, r.err
}

func (r *run) progress(done, total int) {
	if r.Progress != nil && r.err == nil {
		r.Progress("comparing", done, total)
	}
}

func (r *run) failed(err error) bool {
	r.err = cmp.Or(r.err, err)
	return r.err != nil
}

// checkSplits makes the folds, where there are no splits.
func (r *run) checkSplits() error {
	if slices.ContainsFunc(r.Clips, func(c actionrec.Clip) bool { return video.IsBag(c.Path) }) {
		return errors.New("the comparisons need videos, and not .npy features")
	}
	for _, s := range r.Splits {
		if err := s.Check(); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
	}
	if r.Splits == nil {
		for i, split := range learn.Folds(r.Clips) {
			r.Splits = append(r.Splits, Split{fmt.Sprint("fold ", i+1), split})
		}
	}
	if r.Splits == nil {
		return errors.New("no clip could be tested: there must be two classes or more, with clips from two groups or more")
	}
	return nil
}

// recipe reads every layer of a network, and pools as the paper does.
func (r *run) recipe(network, motion string) actionrec.Recipe {
	n, err := r.Store.Find(r.ctx, network)
	if r.failed(err) {
		return actionrec.Recipe{}
	}
	network += ":" + strings.Join(n.Layers, ",")
	recipe, err := actionrec.Choices{Classic: true, Frames: network, Flow: network, Motion: motion, NoGraph: true}.Recipe(r.ctx, r.Store)
	r.failed(err)
	recipe.Pooling, recipe.Classifier.EqualWeights = pooling.Paper(), true
	recipe.Pooling.Positives = recipe.Samples
	return recipe
}

func (r *run) extract(recipe actionrec.Recipe, clips []actionrec.Clip) *bench {
	if r.err != nil {
		return nil
	}
	set, _, err := actionrec.NewTrainingSet(r.ctx, recipe, clips, r.TrainOptions)
	r.failed(err)
	return &bench{r, recipe, set}
}

func fewOfEachGroup(clips []actionrec.Clip, most int) (few []actionrec.Clip) {
	taken := map[[2]string]int{}
	for _, clip := range clips {
		key := [2]string{clip.Label, clip.Group}
		if taken[key]++; most == 0 || clip.Group == "" || taken[key] <= most {
			few = append(few, clip)
		}
	}
	return few
}

// streams returns the bench's recipe, with only the streams that keep accepts.
func (b *bench) streams(keep func(recipe.Stream) bool) actionrec.Recipe {
	fewer := b.recipe
	fewer.Streams = slices.DeleteFunc(slices.Clone(fewer.Streams), func(s recipe.Stream) bool { return !keep(s) })
	return fewer
}

// layers returns the recipe that reads some layers, in both frames and flow, and pools them by a method.
func (b *bench) layers(method pooling.Method, layers ...string) actionrec.Recipe {
	recipe := b.streams(func(s recipe.Stream) bool { return slices.Contains(layers, s.Layer) })
	recipe.Pooling.Method = method
	return recipe
}

func (b *bench) allLayers() []string { return b.recipe.Streams[0].Network.Layers }

// main returns the recipe that reads the network's first layer.
func (b *bench) main(method pooling.Method) actionrec.Recipe {
	return b.layers(method, b.allLayers()[0])
}

func (b *bench) score(recipe actionrec.Recipe) *Score { return b.scoreOn(b.set, recipe, "", "") }

// scoreOn trains on one version of the clips, and tests on another. A set with only one version calls it "".
func (r *run) scoreOn(set *learn.TrainingSet, recipe actionrec.Recipe, trained, tested version) *Score {
	if r.err != nil {
		return nil
	}
	set, err := set.With(recipe)
	if r.failed(err) {
		return nil
	}
	var all actionrec.Predictions
	var score Score
	for _, split := range r.Splits {
		predictions, err := set.Test(r.ctx, among(split.Train, trained), among(split.Test, tested))
		if r.failed(err) {
			return nil
		}
		if all = append(all, predictions...); len(predictions) > 0 {
			score.Splits = append(score.Splits, predictions.Accuracy())
		}
	}
	if len(all) == 0 {
		r.failed(errors.New("none of the test clips could be read"))
		return nil
	}
	score.Share, score.Clips = report.Score("", all).Top1, len(all)
	return &score
}

func among(clips []actionrec.Clip, v version) func(actionrec.Clip) bool {
	listed := map[string]bool{}
	for _, clip := range clips {
		listed[clip.Path+clip.Stretch()] = true
	}
	return func(clip actionrec.Clip) bool {
		return listed[clip.Path+clip.Stretch()] && (v == "" || clip.Name == string(v))
	}
}
