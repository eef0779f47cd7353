package main

import (
	"encoding/json"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"actionrec"
	"actionrec/internal/answer"
	"actionrec/internal/testclip"
)

func answersOf(t *testing.T, arguments ...string) (all []answer.Answer) {
	t.Helper()
	out, _ := command(t, 0, append([]string{"classify", "--json"}, arguments...)...)
	for _, line := range lines(out) {
		var a answer.Answer
		must(0, json.Unmarshal([]byte(line), &a))
		all = append(all, a)
	}
	return all
}

func TestTheActionIsFoundInAnyCamerasPicture(t *testing.T) {
	model, _ := routine(t)
	t.Chdir(t.TempDir())
	squats, waving := acts(11, 2, "squats").Write(t, "squats.mp4"), acts(12, 2, "waving").Write(t, "waving.mp4")
	film := func(name, filters string) string {
		return testclip.FFmpeg(t, name, "-i", squats, "-i", waving, "-filter_complex", filters, "-preset", "ultrafast", "-crf", "15")
	}
	wide := film("wide.mp4", "pad=640:360:400:200:gray,noise=c0s=6:c0f=t")
	for _, a := range answersOf(t, "-m", model, wide, film("repeats.mp4", "fps=5,fps=30"), film("slow.mp4", "fps=10")) {
		if a.Label != "squats" || (a.Video == wide && !a.Box.Rect().In(image.Rect(380, 185, 580, 335))) || a.Box.Height < 40 {
			t.Errorf("%+v", a)
		}
	}
	if s := segmentsOf(t, "-m", model, wide); len(s) != 1 || s[0].Label != "squats" || !image.Pt(480, 270).In(s[0].BoxAt(1.5).Rect()) || len(s[0].Boxes) > 4 {
		t.Errorf("%+v", s)
	}
	both := film("both.mp4", "hstack")
	if left, right := answersOf(t, "-m", model, both, "--region", "0,0,160,120")[0], answersOf(t, "-m", model, both, "--region", "160,0,160,120")[0]; left.Label != "squats" || right.Label != markup || right.Box.X < 160 {
		t.Errorf("%+v, and %+v", left, right)
	}
	if _, message := command(t, 3, "classify", both, "--region", "200,0,160,120"); !strings.Contains(message, "both.mp4") || !strings.Contains(message, "320x120") {
		t.Error(message)
	}
	command(t, 2, "classify", both, "--region", "0,0,160")
}

func TestExtractKeepsTheSettingsOfRelease030(t *testing.T) {
	dir := t.TempDir()
	arguments := []string{"extract", filepath.Join(testdata, "leftwards.mp4"), "--samples", "2", "-o", dir}
	command(t, 0, arguments...)
	// The digest is the one that that release wrote.
	if manifest := string(must(os.ReadFile(filepath.Join(dir, "manifest.jsonl")))); !strings.Contains(manifest, "163006c77454ffa208f21c4e8f48db4b") {
		t.Error(manifest)
	}
	if out, _ := command(t, 0, append(arguments, "--preset", "classic")...); !strings.Contains(out, "1 already done") {
		t.Error(out)
	}
	if out, _ := command(t, 0, append(arguments, "--region", "0,0,64,48")...); !strings.Contains(out, "1 written") || matches(filepath.Join(dir, "leftwards.mp4*")) != 2 {
		t.Error("a region must get a folder of its own:", out)
	}
}

func TestTrainTakesTheRecipeOfAFolderOfFeatures(t *testing.T) {
	t.Chdir(t.TempDir())
	clips, flags := filepath.Join(testdata, "clips"), []string{"--frames", "none", "--flow", "none", "--motion", "histograms", "--samples", "3"}
	trained := func(more ...string) actionrec.Recipe {
		command(t, 0, append([]string{"train", clips, "-o", "my.model"}, more...)...)
		return must(actionrec.LoadModel("my.model")).Recipe()
	}
	for _, preset := range []string{"classic", "action"} {
		command(t, 0, append([]string{"extract", clips, "-o", preset, "--preset", preset}, flags...)...)
		for _, given := range [][]string{nil, flags} {
			r := trained(append([]string{"--features", preset}, given...)...)
			if r.Samples != 3 || len(r.Streams) != 1 || r.Follow != (preset == "action") || matches(preset+"/.actionrec/kept/*") > 0 {
				t.Errorf("%s with %q: another recipe, or the features were computed again", preset, given)
			}
		}
	}
	if r := trained(append(flags, "--whole-frame", "--features", "other")...); r.Follow || r.IsClassic() || answersOf(t, "-m", "my.model", clips)[0].Box != (actionrec.Box{}) {
		t.Error("--whole-frame must change only the box")
	}
}
