package main

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"actionrec"
	"actionrec/internal/env"
	"actionrec/learn"
)

// showsNoTestedClass leaves out the one unrelated video that does: it is of arm wrestling, a class of everyday.
func showsNoTestedClass(videos []string) []string {
	return slices.DeleteFunc(slices.Clone(videos), func(path string) bool { return filepath.Base(path) == "mmaction2_demo.mp4" })
}

// answers counts what became of the clips of one set.
type answers struct{ right, unknown, wrongBundled, second tally }

func (a *answers) add(clip actionrec.Clip, r actionrec.Result, bundled []string) {
	right := r.Label == strings.ReplaceAll(clip.Label, "_", " ") || (r.Label == "Basketball" && clip.Label == "dunking_basketball")
	a.right.add(right)
	a.unknown.add(r.Label == actionrec.Unknown)
	a.wrongBundled.add(!right && slices.Contains(bundled, r.Label))
	a.second.add(r.By == learn.BySecond)
}

// defaultAnswers gives the default a first model for each fold of ucf20, and tests each on its fold and on all of everyday.
func defaultAnswers(unrelated []string, ucf []example, everyday []actionrec.Clip) {
	options := actionrec.Options{Features: must(env.Features()), Shared: actionrec.NewShared(0)}
	defer options.Shared.Close()
	negatives := negativeBag(actionrec.DefaultRecipe(), showsNoTestedClass(unrelated))
	classes, all := splits(ucf)
	var counts [2][2]answers // by recognizer, and then by set
	for _, s := range all {
		both := must(actionrec.NewDefaultRecognizer(ctx, actionrec.DefaultOptions{
			Options: options, First: fit(negatives, s.training), Missing: func(err error) { must(0, err) },
		}))
		var held []actionrec.Clip
		for _, e := range s.test {
			held = append(held, e.Clip)
		}
		for i, recognizer := range []*actionrec.Recognizer{both, both.Alone()} {
			for set, clips := range [][]actionrec.Clip{held, everyday} {
				for result, err := range recognizer.ClassifyAll(ctx, clips) {
					counts[i][set].add(clips[0], must(result, err), classes)
					clips = clips[1:]
				}
			}
		}
	}
	fmt.Println("\n| Answers | Clips | Right | `unknown` | A wrong one of the 20 | By X-CLIP |\n| --- | --- | --- | --- | --- | --- |")
	for i, name := range []string{"Default", "`--model ucf20`"} {
		for set, a := range counts[i] {
			fmt.Printf("| %s | %s | %v | %v | %v | %v |\n", name, [...]string{"ucf20", "everyday"}[set], a.right, a.unknown, a.wrongBundled, a.second)
		}
	}
}
