package main

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"actionrec/learn"
)

// smallModels trains on a few random classes and clips, and tests on those classes' other groups and on footage of other actions.
func smallModels(negatives learn.NegativeBag, ucf, kth, everyday []example) {
	const draws = 200 // with three clips a class, and fewer with more
	fmt.Println("\n| Set | Classes | Clips a class | Right answers rejected | everyday rejected | ucf20's other classes rejected |\n| --- | --- | --- | --- | --- | --- |")
	everyday = slices.DeleteFunc(slices.Clone(everyday), func(e example) bool { return e.Label == "dunking_basketball" })
	for _, row := range []struct {
		name           string
		set            []example
		classes, clips int
	}{{"ucf20", ucf, 2, 3}, {"ucf20", ucf, 1, 3}, {"ucf20", ucf, 2, 10}, {"kth2", kth, 2, 3}, {"kth2", kth, 2, 40}} {
		var lost, unrelated, others tally
		random := rand.New(rand.NewPCG(1, 0))
		for range draws * 3 / row.clips {
			classes, all := splits(row.set)
			random.Shuffle(len(classes), func(i, j int) { classes[i], classes[j] = classes[j], classes[i] })
			s, chosen := all[random.IntN(len(all))], func(e example) bool { return slices.Contains(classes[:row.classes], e.Label) }
			model := fit(negatives, drawFew(random, slices.DeleteFunc(s.training, func(e example) bool { return !chosen(e) }), row.clips))
			for _, e := range slices.DeleteFunc(s.test, func(e example) bool { return !chosen(e) }) {
				if result := must(model.Classify(e.Features)); result.Top[0].Label == e.Label {
					lost.add(result.Doubt != "")
				}
			}
			for range 8 {
				unrelated.add(must(model.Classify(everyday[random.IntN(len(everyday))].Features)).Doubt != "")
				if e := ucf[random.IntN(len(ucf))]; !chosen(e) {
					others.add(must(model.Classify(e.Features)).Doubt != "")
				}
			}
		}
		fmt.Printf("| %s | %d | %d | %v | %v | %v |\n", row.name, row.classes, row.clips, lost, unrelated, others)
	}
}

// drawFew returns that many random examples of each class.
func drawFew(random *rand.Rand, examples []example, each int) (few []example) {
	taken := map[string]int{}
	for _, i := range random.Perm(len(examples)) {
		if e := examples[i]; taken[e.Label] < each {
			taken[e.Label]++
			few = append(few, e)
		}
	}
	return few
}
