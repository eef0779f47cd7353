// Command accuracy measures the tables of docs/figures.md.
//
// Usage: accuracy [-classic] [-only PATTERN] DATA, where DATA holds ucf20, kth2, fights, everyday, other and formats.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/internal/env"
	"actionrec/learn"
	"actionrec/models"
	"actionrec/pooling"
)

var ctx = context.Background()

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

// An example is a clip with its features.
type example struct {
	actionrec.Clip
	*actionrec.Features
}

var classic = flag.Bool("classic", false, "start every recipe from the preset classic")

func usual() actionrec.Recipe { return recipeOf(actionrec.Choices{}) }

func recipeOf(choices actionrec.Choices) actionrec.Recipe {
	choices.Classic = *classic
	return must(choices.Recipe(ctx, models.Store{}))
}

func extract(recipe actionrec.Recipe, clips []actionrec.Clip) (examples []example) {
	extractor := must(actionrec.NewExtractor(recipe, actionrec.Options{Features: must(env.Features())}))
	defer extractor.Close()
	for features, err := range extractor.ExtractAll(ctx, clips) {
		examples = append(examples, example{clips[len(examples)], must(features, err)})
	}
	return examples
}

func negativeBag(recipe actionrec.Recipe, videos []string) learn.NegativeBag {
	extractor := must(actionrec.NewExtractor(recipe, actionrec.Options{Features: must(env.Features())}))
	defer extractor.Close()
	return must(extractor.Negatives(ctx, videos))
}

func trainingSet(recipe actionrec.Recipe, negatives learn.NegativeBag, examples []example) *learn.TrainingSet {
	set := learn.NewTrainingSet(recipe, negatives, nil)
	for _, e := range examples {
		set.Add(e.Clip, e.Features, false)
	}
	return set
}

type row struct {
	name string
	actionrec.Choices
}

const none = actionrec.NoStream

var rows = []row{
	{"Default: frames, flow and histograms", actionrec.Choices{}},
	{"Default, `--whole-frame`", actionrec.Choices{WholeFrame: true}},
	{"Frames", actionrec.Choices{Flow: none}},
	{"Flow", actionrec.Choices{Frames: none, Motion: none}},
	{"Histograms", actionrec.Choices{Frames: none, Flow: none, Motion: "histograms"}},
	{"Trajectories", actionrec.Choices{Frames: none, Flow: none, Motion: "trajectories"}},
	{"Trajectory words", actionrec.Choices{Frames: none, Flow: none, Motion: "trajectory-words"}},
	{"Frames and flow", actionrec.Choices{Motion: none}},
	{"Frames, flow and trajectories", actionrec.Choices{Motion: "trajectories"}},
	{"Frames, flow and trajectory words", actionrec.Choices{Motion: "trajectory-words"}},
	{"Default and trajectories", actionrec.Choices{Motion: "histograms,trajectories"}},
	{"Default, `--pooling svmp`", actionrec.Choices{Pooling: pooling.SVMP}},
	{"Default, `--pooling mean`", actionrec.Choices{Pooling: pooling.Mean}},
	{"Default, `--pooling max`", actionrec.Choices{Pooling: pooling.Max}},
	{"Default, `--pooling rank`", actionrec.Choices{Pooling: pooling.Rank}},
	{"Default, `--pooling scores`", actionrec.Choices{Pooling: pooling.Scores}},
	{"Default, `--pooling score-fusion`", actionrec.Choices{Pooling: pooling.ScoreFusion}},
	{"Default, `--pooling svmp+nsvmp`", actionrec.Choices{Pooling: "svmp+nsvmp"}},
	{"Default, `--graph none`", actionrec.Choices{NoGraph: true}},
	{"X-CLIP's frames", actionrec.Choices{Frames: models.XCLIP, Flow: none}},
	{"`--preset quick`", actionrec.Choices{Preset: "quick"}},
	{"`--preset accurate`", actionrec.Choices{Preset: "accurate"}},
}

func main() {
	only := flag.String("only", "", "measure only the rows, and the tables few, unknown, cameras, shortcuts, padded, keyframes, float, labels, default, small and search, whose names match this pattern")
	most := flag.Int("copies", 1000, "film at most this many clips of a set again with each other camera")
	searched := flag.Int("searched", 3, "search at most this many clips of each group of ucf20")
	flag.Parse()
	wanted := regexp.MustCompile(*only).MatchString
	in := func(name string) string { return filepath.Join(flag.Arg(0), name) }
	unrelated := must(dataset.Read([]string{in("other"), in("formats")}, dataset.Options{})).Paths()
	extractSets := func(recipe actionrec.Recipe, names ...string) (sets [][]example) {
		for _, name := range names {
			sets = append(sets, extract(recipe, must(dataset.Read([]string{in(name)}, dataset.Options{})).Clips))
		}
		return sets
	}

	fmt.Println("| Recipe | ucf20 | kth2 | fights | everyday |\n| --- | --- | --- | --- | --- |")
	for _, row := range rows {
		if !wanted(row.name) {
			continue
		}
		recipe := recipeOf(row.Choices)
		negatives := negativeBag(recipe, unrelated)
		if row.Preset != "" {
			negatives = negativeBag(recipe, nil) // as users get it
		}
		fmt.Print("| ", row.name)
		for _, examples := range extractSets(recipe, "ucf20", "kth2", "fights", "everyday") {
			fmt.Printf(" | %.1f", 100*must(trainingSet(recipe, negatives, examples).CrossValidate(ctx, nil)).Predictions.Accuracy())
		}
		fmt.Println(" |")
	}
	ucf, everyday := must(dataset.Read([]string{in("ucf20")}, dataset.Options{})).Clips, must(dataset.Read([]string{in("everyday")}, dataset.Options{})).Clips
	if wanted("search") {
		searching(append(firstOfGroups(ucf, *searched), everyday...))
	}
	if wanted("default") {
		defaultAnswers(unrelated, extract(usual(), ucf), everyday)
	}
	if wanted("small") {
		sets := extractSets(usual(), "ucf20", "kth2", "everyday")
		smallModels(negativeBag(usual(), showsNoTestedClass(unrelated)), sets[0], sets[1], sets[2])
	}
	if !slices.ContainsFunc([]string{"few", "unknown", "shortcuts", "padded", "cameras", "keyframes", "float", "labels"}, wanted) {
		return
	}
	sets := extractSets(usual(), "ucf20", "kth2")
	folds := sync.OnceValue(func() [][]fold {
		negatives := negativeBag(usual(), unrelated)
		return [][]fold{fitFolds(negatives, sets[0]), fitFolds(negatives, sets[1])}
	})
	if wanted("few") {
		fewClips(negativeBag(usual(), unrelated), sets)
	}
	if wanted("unknown") {
		rejections(unrelated, sets[0], sets[1])
	}
	if wanted("shortcuts") {
		shortcuts(folds())
	}
	if wanted("padded") {
		paddedClips(unrelated, sets[0])
	}
	if wanted("cameras") {
		otherCameras(folds(), *most, must(dataset.Read([]string{in("fights")}, dataset.Options{})).Paths())
	}
	if wanted("keyframes") {
		keyFrames(negativeBag(usual(), unrelated), sets[0])
	}
	if wanted("float") {
		precisions(unrelated, ucf)
	}
	if wanted("labels") {
		zeroShot(ucf, unrelated)
	}
}
