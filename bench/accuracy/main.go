// Command accuracy measures the tables of docs/accuracy.md.
//
// Usage: accuracy [-float=false] DATA, where DATA holds ucf20, kth2, other and formats.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"path/filepath"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/internal/env"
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

// An example is a clip with the features of both streams.
type example struct {
	actionrec.Clip
	*actionrec.Features
}

func recipeOf(choices actionrec.Choices) actionrec.Recipe {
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

func negativeBag(recipe actionrec.Recipe, videos []string) actionrec.NegativeBag {
	extractor := must(actionrec.NewExtractor(recipe, actionrec.Options{Features: must(env.Features())}))
	defer extractor.Close()
	return must(extractor.Negatives(ctx, videos))
}

func trainingSet(recipe actionrec.Recipe, negatives actionrec.NegativeBag, examples []example) *actionrec.TrainingSet {
	set := actionrec.NewTrainingSet(recipe, negatives, 0)
	for _, e := range examples {
		features := *e.Features
		if len(recipe.Streams) == 1 && recipe.Streams[0].Input == actionrec.Frames {
			features.Bags = features.Bags[:1]
		} else if len(recipe.Streams) == 1 {
			features.Bags = features.Bags[1:]
		}
		set.Add(e.Clip, &features, false)
	}
	return set
}

func main() {
	float := flag.Bool("float", true, "also run the networks in float, which takes three times as long")
	flag.Parse()
	in := func(name string) string { return filepath.Join(flag.Arg(0), name) }
	unrelated := must(dataset.Read([]string{in("other"), in("formats")}, dataset.Options{})).Paths()
	extractSets := func(choices actionrec.Choices) (sets [][]example) {
		for _, name := range []string{"ucf20", "kth2"} {
			sets = append(sets, extract(recipeOf(choices), must(dataset.Read([]string{in(name)}, dataset.Options{})).Clips))
		}
		return sets
	}
	row := func(name string, choices actionrec.Choices, sets [][]example) {
		recipe := recipeOf(choices)
		negatives := negativeBag(recipe, unrelated)
		fmt.Print("| ", name)
		for _, examples := range sets {
			fmt.Printf(" | %.1f", 100*must(trainingSet(recipe, negatives, examples).CrossValidate(ctx, nil)).Predictions.Accuracy())
		}
		fmt.Println(" |")
	}

	sets := extractSets(actionrec.Choices{})
	fmt.Println("| Recipe | ucf20 | kth2 |\n| --- | --- | --- |")
	row("Default: both streams, SVMP, 8-bit", actionrec.Choices{}, sets)
	row("Frames alone", actionrec.Choices{Flow: actionrec.NoStream}, sets)
	row("Flow alone", actionrec.Choices{Frames: actionrec.NoStream}, sets)
	row("Mean pooling", actionrec.Choices{Pooling: pooling.Mean}, sets)
	row("Max pooling", actionrec.Choices{Pooling: pooling.Max}, sets)
	if choices := (actionrec.Choices{Float: true}); *float {
		row("Float", choices, extractSets(choices))
	}
	fewClips(negativeBag(actionrec.DefaultRecipe(), unrelated), sets)
	rejections(unrelated, sets[0], sets[1])
}
