package main

import (
	"fmt"

	"actionrec"
	"actionrec/internal/vec"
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

func spread(share float64) shortcut {
	return func(model *actionrec.Model, e example) (actionrec.Result, float64) {
		return only(model, e, vec.Evenly(len(e.Times), int(share*float64(len(e.Times)))))
	}
}

func stopEarly(model *actionrec.Model, e example) (actionrec.Result, float64) {
	if result, share := spread(0.5)(model, e); result.Doubt == "" && result.Top[0].Probability > 0.99 {
		return result, share
	}
	return spread(1)(model, e)
}

// shortcuts tests models that were trained on every sample.
func shortcuts(folds []fold) {
	ways := []struct {
		name string
		shortcut
		right, changed tally
		work           float64
	}{{name: "None", shortcut: spread(1)}, {name: "Half the samples", shortcut: spread(0.5)}, {name: "Stop after half if 99% sure", shortcut: stopEarly}}
	for _, f := range folds {
		for _, e := range f.test {
			whole := must(f.model.Classify(e.Features))
			for i := range ways {
				w := &ways[i]
				result, share := w.shortcut(f.model, e)
				w.work += 100 * share
				w.right.add(result.Top[0].Label == e.Label)
				w.changed.add(result.Label != whole.Label)
			}
		}
	}
	fmt.Println("\n| Shortcut | Networks' work | ucf20 | Clips whose label changes |\n| --- | --- | --- | --- |")
	for _, w := range ways {
		fmt.Printf("| %s | %.0f | %v | %d |\n", w.name, w.work/float64(w.right.all), w.right, w.changed.yes)
	}
}

// precisions trains on each kind of features and tests on each, as moving between a CPU and a GPU does.
func precisions(unrelated []string, clips []actionrec.Clip) {
	recipes := []actionrec.Recipe{usual(), recipeOf(actionrec.Choices{Float: true})}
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
