package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"actionrec"
	"actionrec/internal/parallel"
	"actionrec/learn"
)

// longVideo repeats a group's clips for a minute, and only then encodes them, so that its key frames fall all over the action.
func longVideo(group []example, path string) actionrec.Clip {
	arguments := []string{"-v", "error", "-y"}
	for _, e := range group {
		arguments = append(arguments, "-i", e.Path)
	}
	options := fmt.Sprintf("-filter_complex concat=n=%d,fps=25,loop=-1:999 -t 60 -preset superfast -crf 20 -g 47 -sc_threshold 0 -threads 1", len(group))
	must(exec.Command(cmp.Or(os.Getenv("FFMPEG"), "ffmpeg"), slices.Concat(arguments, strings.Fields(options), []string{path})...).Output())
	return actionrec.Clip{Path: path, Label: group[0].Label}
}

// keyFrames tests each fold's model on a long video for each of its held-out groups and classes, sampled in both ways.
func keyFrames(negatives learn.NegativeBag, examples []example) {
	dir := must(os.MkdirTemp("", "actionrec-bench"))
	defer os.RemoveAll(dir)
	var right, known [2]tally
	_, all := splits(examples)
	for _, s := range all {
		groups := map[string][]example{}
		for _, e := range s.test {
			groups[e.Label+e.Group] = append(groups[e.Label+e.Group], e)
		}
		names, clips := slices.Sorted(maps.Keys(groups)), make([]actionrec.Clip, len(groups))
		parallel.For(len(names), runtime.GOMAXPROCS(0), func(i int) { clips[i] = longVideo(groups[names[i]], filepath.Join(dir, names[i]+".mp4")) })
		model := fit(negatives, s.training)
		for way, exact := range []bool{true, false} {
			for _, e := range extract(recipeOf(actionrec.Choices{ExactSamples: exact}), clips) {
				result := must(model.Classify(e.Features))
				right[way].add(result.Top[0].Label == e.Label)
				known[way].add(result.Label == e.Label)
			}
		}
		log.Printf("%d videos so far: right %v, and not unknown %v", right[0].all, right, known)
	}
	fmt.Printf("\n| Samples of %d long videos | Best class right | Also not `unknown` |\n| --- | --- | --- |\n", right[0].all)
	fmt.Printf("| Exact | %v | %v |\n| At key frames | %v | %v |\n", right[0], known[0], right[1], known[1])
}
