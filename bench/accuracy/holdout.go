package main

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"actionrec"
	"actionrec/classify"
	"actionrec/learn"
)

type split struct{ training, test []example }

func splits(examples []example) (classes []string, all []split) {
	seen := map[string]bool{}
	for _, e := range examples {
		seen[e.Label] = true
	}
	classes = slices.Sorted(maps.Keys(seen))
	var labels []int
	var groups []string
	for _, e := range examples {
		labels, groups = append(labels, slices.Index(classes, e.Label)), append(groups, e.Group)
	}
	folds, count := classify.Folds(labels, groups)
	all = make([]split, count)
	for fold := range all {
		for i, e := range examples {
			if folds[i] == fold {
				all[fold].test = append(all[fold].test, e)
			} else {
				all[fold].training = append(all[fold].training, e)
			}
		}
	}
	return classes, all
}

func fit(negatives learn.NegativeBag, examples []example) *actionrec.Model {
	model, _, err := trainingSet(usual(), negatives, examples).Fit(ctx)
	return must(model, err)
}

// A fold is a model, and the clips that it did not see.
type fold struct {
	model *actionrec.Model
	test  []example
}

func fitFolds(negatives learn.NegativeBag, examples []example) (folds []fold) {
	_, all := splits(examples)
	for _, s := range all {
		folds = append(folds, fold{fit(negatives, s.training), s.test})
	}
	return folds
}

type tally struct{ yes, all int }

func (t *tally) add(yes bool) {
	if t.all++; yes {
		t.yes++
	}
}

func (t tally) String() string { return fmt.Sprintf("%.1f", 100*float64(t.yes)/float64(t.all)) }

// fewClips trains on random clips of the training groups, five draws for each fold.
func fewClips(negatives learn.NegativeBag, sets [][]example) {
	fmt.Println("\n| Clips a class | ucf20 | Right answers rejected | kth2 | Right answers rejected |\n| --- | --- | --- | --- | --- |")
	for _, n := range []int{2, 3, 5, 10} {
		fmt.Print("| ", n)
		for _, examples := range sets {
			var right, lost tally
			random := rand.New(rand.NewPCG(0, uint64(n)))
			_, all := splits(examples)
			for _, s := range slices.Repeat(all, 5) {
				var few []example
				taken := map[string]int{}
				for _, i := range random.Perm(len(s.training)) {
					if e := s.training[i]; taken[e.Label] < n {
						taken[e.Label]++
						few = append(few, e)
					}
				}
				model := fit(negatives, few)
				for _, e := range s.test {
					result := must(model.Classify(e.Features))
					if right.add(result.Top[0].Label == e.Label); result.Top[0].Label == e.Label {
						lost.add(result.Doubt != "")
					}
				}
			}
			fmt.Printf(" | %v | %v", right, lost)
		}
		fmt.Println(" |")
	}
}

// rejections gives each fold half of the unrelated videos for its negative bag, and tests it on the other half.
func rejections(videos []string, ucf, kth []example) {
	recipe := usual()
	var bags [2]learn.NegativeBag
	var unseenVideos [2][]example
	for half := range bags {
		var inBag []string
		var others []actionrec.Clip
		for i, video := range videos {
			if i%2 == half {
				inBag = append(inBag, video)
			} else {
				others = append(others, actionrec.Clip{Path: video})
			}
		}
		bags[half], unseenVideos[half] = negativeBag(recipe, inBag), extract(recipe, others)
	}

	var lost, unrelated, otherScenes, unseenClasses tally
	count := func(t *tally, model *actionrec.Model, examples []example) {
		for _, e := range examples {
			t.add(must(model.Classify(e.Features)).Doubt != "")
		}
	}
	var surplus [10]float64 // of confidence over accuracy, by tenth of confidence
	classes, all := splits(ucf)
	for fold, s := range all {
		model := fit(bags[fold%2], s.training)
		for _, e := range s.test {
			result := must(model.Classify(e.Features))
			best := result.Top[0]
			tenth := min(int(10*best.Probability), 9)
			if surplus[tenth] += best.Probability; best.Label == e.Label {
				surplus[tenth]--
				lost.add(result.Doubt != "")
			}
		}
		count(&unrelated, model, unseenVideos[fold%2])
		count(&otherScenes, model, kth)

		heldOut := func(e example) bool { return slices.Index(classes, e.Label)%len(all) == fold }
		model = fit(bags[fold%2], slices.DeleteFunc(slices.Clone(s.training), heldOut))
		count(&unseenClasses, model, slices.DeleteFunc(slices.Clone(ucf), func(e example) bool { return !heldOut(e) }))
	}
	fmt.Printf("\n| Videos | Rejected, %% |\n| --- | --- |\n| Right answers | %v |\n| Unrelated footage | %v |\n", lost, unrelated)
	fmt.Printf("| kth2 | %v |\n| Classes left out of training | %v |\n", otherScenes, unseenClasses)
	miscalibration := 0.0
	for _, s := range surplus {
		miscalibration += math.Abs(s) / float64(len(ucf))
	}
	fmt.Printf("\nExpected calibration error: %.1f points\n", 100*miscalibration)
}
