package main

import (
	"fmt"

	"actionrec"
	"actionrec/decode"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/recipe"
	"actionrec/video"
)

// A shortcut classifies with less work in the networks, and returns the share of the samples that they ran on.
type shortcut func(*actionrec.Model, example) (actionrec.Result, float64)

// only keeps some samples of the two networks' bags. The histograms keep them all.
func only(model *actionrec.Model, e example, samples []int) (actionrec.Result, float64) {
	fewer := *e.Features
	fewer.Bags = [][][]float32{nil, nil, e.Bags[2]}
	for _, i := range samples {
		fewer.Bags[0], fewer.Bags[1] = append(fewer.Bags[0], e.Bags[0][i]), append(fewer.Bags[1], e.Bags[1][i])
	}
	return must(model.Classify(&fewer)), float64(len(samples)) / float64(len(e.Times))
}

func spread(count int) shortcut {
	return func(model *actionrec.Model, e example) (actionrec.Result, float64) {
		return only(model, e, vec.Evenly(len(e.Times), count))
	}
}

func stopEarly(model *actionrec.Model, e example) (actionrec.Result, float64) {
	if result, share := spread(9)(model, e); result.Doubt == "" && result.Top[0].Probability > 0.99 {
		return result, share
	}
	return spread(len(e.Times))(model, e)
}

func skipUnchanged(model *actionrec.Model, e example) (actionrec.Result, float64) {
	const leastChange = 3 // grey levels, on average
	var changed []int
	var last []uint8
	plan := video.Plan{Samples: len(e.Times), Colour: []video.Size{{ShortSide: 48}}}
	must(0, decode.InProcess(ctx, video.Source{Path: e.Path}, []video.Plan{plan}, video.Threads{}, func(s video.Sample) error {
		pixels, change := s.Colour[0].Pix, 0
		for i, value := range last {
			change += int(max(value, pixels[i]) - min(value, pixels[i]))
		}
		if change >= leastChange*len(last) {
			changed, last = append(changed, s.Index), pixels
		}
		return nil
	}))
	return only(model, e, changed)
}

// shortcuts tests models that were trained on every sample.
func shortcuts(negatives learn.NegativeBag, examples []example) {
	ways := []struct {
		name string
		shortcut
		right, changed tally
		work           float64
	}{
		{name: "None", shortcut: spread(recipe.DefaultSamples)}, {name: "13 samples", shortcut: spread(13)},
		{name: "Skip a sample whose frame barely changed", shortcut: skipUnchanged}, {name: "Stop after 9 samples if 99% sure", shortcut: stopEarly},
	}
	_, all := splits(examples)
	for _, s := range all {
		model := fit(negatives, s.training)
		for _, e := range s.test {
			whole := must(model.Classify(e.Features))
			for i := range ways {
				w := &ways[i]
				result, share := w.shortcut(model, e)
				w.work += 100 * share / float64(len(examples))
				w.right.add(result.Top[0].Label == e.Label)
				w.changed.add(result.Label != whole.Label)
			}
		}
	}
	fmt.Println("\n| Shortcut | Networks' work | ucf20 | Clips whose label changes |\n| --- | --- | --- | --- |")
	for _, w := range ways {
		fmt.Printf("| %s | %.0f | %v | %d |\n", w.name, w.work, w.right, w.changed.yes)
	}
}

// precisions trains on each kind of features and tests on each, as moving between a CPU and a GPU does.
func precisions(unrelated []string, clips []actionrec.Clip) {
	recipes := []actionrec.Recipe{actionrec.DefaultRecipe(), recipeOf(actionrec.Choices{Float: true})}
	var folds [][]split
	for _, recipe := range recipes {
		_, all := splits(extract(recipe, clips))
		folds = append(folds, all)
	}
	fmt.Println("\n| Trained on | Tested on 8 bits | Tested on float |\n| --- | --- | --- |")
	for trained, name := range []string{"8 bits", "Float"} {
		var right [2]tally
		negatives := negativeBag(recipes[trained], unrelated)
		for fold, s := range folds[trained] {
			model := fit(negatives, s.training)
			for tested := range right {
				for _, e := range folds[tested][fold].test {
					right[tested].add(must(model.Classify(e.Features)).Top[0].Label == e.Label)
				}
			}
		}
		fmt.Printf("| %s | %v | %v |\n", name, right[0], right[1])
	}
}
