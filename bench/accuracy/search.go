package main

import (
	"fmt"
	"maps"
	"slices"

	"gonum.org/v1/gonum/stat"

	"actionrec"
	"actionrec/internal/env"
	"actionrec/internal/vec"
)

// searching ranks the clips by their best hit. An example's own group is left out of its search.
func searching(clips []actionrec.Clip) {
	options := actionrec.SearchOptions{Options: actionrec.Options{Features: must(env.Features()), Shared: actionrec.NewShared(0)}}
	defer options.Shared.Close()
	byClass, classOf := map[string][]actionrec.Clip{}, map[string]string{}
	for _, clip := range clips {
		byClass[clip.Label], classOf[clip.Path] = append(byClass[clip.Label], clip), clip.Label
	}
	averagePrecision := func(query actionrec.Query, class string, clips []actionrec.Clip) float64 {
		seen, found, sum := map[string]bool{}, 0.0, 0.0
		for _, hit := range must(actionrec.Search(ctx, query, clips, options)) {
			if again := seen[hit.Video]; !again {
				if seen[hit.Video] = true; classOf[hit.Video] == class {
					found++
					sum += found / float64(len(seen))
				}
			}
		}
		return sum / float64(len(slices.DeleteFunc(slices.Clone(clips), func(c actionrec.Clip) bool { return c.Label != class })))
	}
	const examples = 6 // of each class
	var byName, byExample []float64
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		var precisions []float64
		for _, example := range vec.Spread(byClass[class], examples) {
			others := slices.DeleteFunc(slices.Clone(clips), func(c actionrec.Clip) bool { return c.Label == class && c.GroupOrPath() == example.GroupOrPath() })
			precisions = append(precisions, averagePrecision(actionrec.Query{Like: []actionrec.Clip{example}}, class, others))
		}
		byName, byExample = append(byName, averagePrecision(actionrec.Query{Words: class}, class, clips)), append(byExample, stat.Mean(precisions, nil))
	}
	fmt.Printf("\n| Search | Mean average precision |\n| --- | --- |\n| By the class's name | %.3f |\n| By one example | %.3f |\n", stat.Mean(byName, nil), stat.Mean(byExample, nil))
}

// firstOfGroups keeps at most so many clips of each class's groups.
func firstOfGroups(clips []actionrec.Clip, most int) []actionrec.Clip {
	seen := map[[2]string]int{}
	return slices.DeleteFunc(slices.Clone(clips), func(c actionrec.Clip) bool {
		group := [2]string{c.Label, c.Group}
		seen[group]++
		return seen[group] > most
	})
}
