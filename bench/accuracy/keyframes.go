package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"actionrec"
	"actionrec/learn"
)

// longVideo joins a group's clips, with a key frame every 2 s wherever the action is, and repeats that for two minutes.
func longVideo(group []example, path string) actionrec.Clip {
	ffmpeg := func(arguments ...string) {
		must(exec.Command(cmp.Or(os.Getenv("FFMPEG"), "ffmpeg"), append([]string{"-v", "error", "-y"}, arguments...)...).Output())
	}
	var inputs []string
	for _, e := range group {
		inputs = append(inputs, "-i", e.Path)
	}
	once := filepath.Join(filepath.Dir(path), "once.mp4")
	ffmpeg(append(inputs, strings.Fields(fmt.Sprintf("-filter_complex concat=n=%d,fps=25 -preset superfast -crf 20 -g 50 -sc_threshold 0 %s", len(group), once))...)...)
	ffmpeg("-stream_loop", "-1", "-i", once, "-t", "120", "-c", "copy", path)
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
		var clips []actionrec.Clip
		for name, group := range groups {
			clips = append(clips, longVideo(group, filepath.Join(dir, name+".mp4")))
		}
		model := fit(negatives, s.training)
		for way, exact := range []bool{true, false} {
			for _, e := range extract(recipeOf(actionrec.Choices{ExactSamples: exact}), clips) {
				result := must(model.Classify(e.Features))
				right[way].add(result.Top[0].Label == e.Label)
				known[way].add(result.Label == e.Label)
			}
		}
	}
	fmt.Printf("\n| Samples of %d long videos | Best class right | Also not `unknown` |\n| --- | --- | --- |\n", right[0].all)
	fmt.Printf("| Exact | %v | %v |\n| At key frames | %v | %v |\n", right[0], known[0], right[1], known[1])
}
