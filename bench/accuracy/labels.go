package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"actionrec"
	"actionrec/internal/vec"
)

var capital = regexp.MustCompile(`\B[A-Z]`)

// inWords turns the classes' folder names into plain words, and returns those in order.
func inWords(clips []actionrec.Clip) (labels []string) {
	for i, clip := range clips {
		clips[i].Label = strings.ToLower(capital.ReplaceAllString(clip.Label, " $0"))
		labels = append(labels, clips[i].Label)
	}
	return slices.Compact(labels)
}

func rankLabels(labels []string, options actionrec.LabelOptions, clips []actionrec.Clip, use func(actionrec.Clip, actionrec.Result)) {
	recognizer := must(actionrec.NewLabelRecognizer(ctx, labels, options))
	defer recognizer.Close()
	for result, err := range recognizer.ClassifyAll(ctx, clips) {
		use(clips[0], must(result, err))
		clips = clips[1:]
	}
}

// zeroShot names clips from their classes' names alone.
func zeroShot(clips []actionrec.Clip, videos []string) {
	labels := inWords(clips)
	var lost, absent, unrelated [2]tally // for all the labels, and for four at a time
	score := func(right, lost *tally) func(actionrec.Clip, actionrec.Result) {
		return func(clip actionrec.Clip, r actionrec.Result) {
			if right.add(r.Top[0].Label == clip.Label); r.Top[0].Label == clip.Label {
				lost.add(r.Doubt != "")
			}
		}
	}
	rejected := func(t *tally) func(actionrec.Clip, actionrec.Result) {
		return func(_ actionrec.Clip, r actionrec.Result) { t.add(r.Doubt != "") }
	}
	var right [3]tally
	rankLabels(labels, actionrec.LabelOptions{}, clips, score(&right[0], &lost[0]))
	rankLabels(labels, actionrec.LabelOptions{Float: true}, clips, score(&right[1], new(tally)))
	rankLabels(labels, actionrec.LabelOptions{Prompts: true}, clips, score(&right[2], new(tally)))
	fmt.Printf("\n| From class names alone | ucf20 |\n| --- | --- |\n| Default | %v |\n| `--float` | %v |\n| `--prompts` | %v |\n", right[0], right[1], right[2])

	rankLabels(labels, actionrec.LabelOptions{}, actionrec.Clips(videos...), rejected(&unrelated[0]))
	for four := range slices.Chunk(labels, 4) {
		named := func(want bool) []actionrec.Clip {
			return vec.Spread(slices.DeleteFunc(slices.Clone(clips), func(c actionrec.Clip) bool { return slices.Contains(four, c.Label) != want }), 60)
		}
		rankLabels(four, actionrec.LabelOptions{}, named(true), score(new(tally), &lost[1]))
		rankLabels(four, actionrec.LabelOptions{}, named(false), rejected(&absent[1]))
		rankLabels(four, actionrec.LabelOptions{}, actionrec.Clips(videos...), rejected(&unrelated[1]))
	}
	fmt.Printf("\n| Rejected, %% | 20 labels | 4 labels |\n| --- | --- | --- |\n| Right answers | %v | %v |\n", lost[0], lost[1])
	fmt.Printf("| Unrelated footage | %v | %v |\n| Clips of the other classes | | %v |\n", unrelated[0], unrelated[1], absent[1])
}
