package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"actionrec"
	"actionrec/internal/ablate"
	"actionrec/pooling"
	"actionrec/recipe"
)

// stopped classifies as a model would with another early stop, or with none.
func stopped(model *actionrec.Model, stop recipe.EarlyStop, f *actionrec.Features) (result actionrec.Result, early bool) {
	if stop.Samples > 0 {
		if result = must(model.Score(stop.First(f.Bags))).Result(model.Classes(), f.Still); result.Top[0].Score >= stop.Score {
			return result, true
		}
	}
	return must(model.Score(f.Bags)).Result(model.Classes(), f.Still), false
}

// shortcuts tries early stops on each set's held-out clips.
func shortcuts(sets [][]fold) {
	fmt.Println("\n| Stop | ucf20 | Stop early | Labels changed | kth2 | Stop early | Labels changed |\n| --- | --- | --- | --- | --- | --- | --- |")
	for _, stop := range []recipe.EarlyStop{{}, {Samples: 3, Score: 0.95}, {Samples: 4, Score: 0.9}, {Samples: 4, Score: 0.95}, {Samples: 4}, {Samples: 6, Score: 0.95}} {
		if stop.Samples == 0 {
			fmt.Print("| None")
		} else {
			fmt.Printf("| After %d samples, at a score of %g", stop.Samples, stop.Score)
		}
		for _, folds := range sets {
			var right, early, changed tally
			for _, f := range folds {
				for _, e := range f.test {
					whole, _ := stopped(f.model, recipe.EarlyStop{}, e.Features)
					result, isEarly := stopped(f.model, stop, e.Features)
					right.add(result.Top[0].Label == e.Label)
					early.add(isEarly)
					changed.add(result.Label != whole.Label)
				}
			}
			fmt.Printf(" | %v | %v | %d", right, early, changed.yes)
		}
		fmt.Println(" |")
	}
}

// paddedClips tests the default networks, trained on trimmed clips, on clips among unrelated footage that is no negative.
// Histograms cannot be spliced, so they are left out.
func paddedClips(unrelated []string, examples []example) {
	half := len(unrelated) / 2
	networks, mean := recipeOf(actionrec.Choices{Motion: none}), recipeOf(actionrec.Choices{Motion: none, Pooling: pooling.Mean})
	negatives, padding := negativeBag(networks, unrelated[half:]), extract(networks, actionrec.Clips(unrelated[:half]...))
	examples = slices.Clone(examples)
	for i, e := range examples {
		examples[i].Features = &actionrec.Features{Bags: e.Bags[:len(networks.Streams)]}
	}
	shares := [...]float64{0, 0.5, 0.75}
	var right [3][len(shares)]tally
	random := rand.New(rand.NewPCG(0, 0))
	_, all := splits(examples)
	for _, s := range all {
		var models []*actionrec.Model
		for _, r := range []actionrec.Recipe{networks, mean} {
			model, _, err := trainingSet(r, negatives, s.training).Fit(ctx)
			models = append(models, must(model, err))
		}
		for _, e := range s.test {
			for i, share := range shares {
				padded := ablate.Pad(e.Features, padding[random.IntN(len(padding))].Features, share, random)
				whole, _ := stopped(models[0], recipe.EarlyStop{}, padded)
				for row, result := range []actionrec.Result{must(models[0].Classify(padded)), whole, must(models[1].Classify(padded))} {
					right[row][i].add(result.Top[0].Label == e.Label)
				}
			}
		}
	}
	fmt.Println("\n| Pooling | Trimmed | 50% padding | 75% padding |\n| --- | --- | --- | --- |")
	for row, name := range []string{"SVMP + max, stopping early", "SVMP + max, on every sample", "Mean"} {
		fmt.Printf("| %s | %v | %v | %v |\n", name, right[row][0], right[row][1], right[row][2])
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
