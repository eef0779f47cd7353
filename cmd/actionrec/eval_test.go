package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"actionrec/internal/describe"
	"actionrec/internal/npy"
	"actionrec/internal/report"
)

func evaluate(t *testing.T, arguments ...string) (r report.Report) {
	t.Helper()
	out, _ := command(t, 0, append([]string{"eval", "--json", "--features", "features"}, arguments...)...)
	must(0, json.Unmarshal([]byte(out), &r))
	return r
}

func TestTrainAndEvalReuseExtractedFeatures(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.CopyFS("clips", os.DirFS(filepath.Join(testdata, "clips"))))
	put("new.mp4", must(os.ReadFile(filepath.Join(testdata, "leftwards.mp4"))))
	recipe := []string{"--frames", "none", "--samples", "4"}
	command(t, 0, append([]string{"extract", "clips", "-o", "features"}, recipe...)...)
	command(t, 1, "train", "clips", "-o", "my.model", "--features", "features", "--samples", "5")
	test := put("test.txt", []byte("new.mp4 left"))
	if r := evaluate(t, append(recipe, test, "--train", "clips")...); r.Top1 != 1 || r.Splits[0].Clips != 1 {
		t.Errorf("%+v", r)
	}

	// With no network to be had, these can only work from stored features.
	t.Setenv("ACTIONREC_CACHE", "nothing")
	t.Setenv("ACTIONREC_MODELS", "")
	t.Setenv("HF_HUB_OFFLINE", "1")
	command(t, 0, append([]string{"train", "clips", "-o", "my.model", "--features", "features", "--pooling", "max"}, recipe...)...)
	if r := evaluate(t, test, "--model", "my.model", "--out", "report"); r.Top1 != 1 || len(results("report")) != 3 {
		t.Errorf("%+v", r)
	}
	put("new.mp4", must(os.ReadFile("clips/left/1.mp4")))
	if _, errOut := command(t, 1, "eval", test, "--model", "my.model"); !strings.Contains(errOut, "overlaps the training set in 1 of 1 clips: new.mp4") {
		t.Error(errOut)
	}
}

func TestOwnFeaturesOverFoldsAndSplits(t *testing.T) {
	t.Chdir(t.TempDir())
	random, lists := rand.New(rand.NewPCG(1, 0)), map[string]string{}
	for i := range 36 {
		class, group := i%3, 1+i/6
		name, samples := fmt.Sprintf("c%d/v_C_g%02d_c%02d.npy", class, group, i), 3+i%4
		values := make([]float32, samples*8)
		for j := range values {
			if values[j] = random.Float32(); j%8 == class {
				values[j] += 3
			}
		}
		must(0, os.MkdirAll(filepath.Dir("bags/"+name), 0o777))
		must(0, npy.Save("bags/"+name, values, samples, 8))
		for split := 1; split <= 2; split++ {
			lists[fmt.Sprintf("%slist%02d.txt", map[bool]string{false: "train", true: "test"}[group == split], split)] += name + "\r\n"
		}
	}
	for name, text := range lists {
		put(name, []byte(text))
	}
	if r := evaluate(t, "bags", "--folds"); r.Top1 != 1 || r.Splits[0].Clips != 36 {
		t.Errorf("folds: %+v", r)
	}
	if r := evaluate(t, "bags", "--splits", "."); r.MeanClass != 1 || len(r.Splits) != 2 || r.Splits[1].Clips != 6 {
		t.Errorf("splits: %+v", r)
	}
	command(t, 0, "train", "trainlist01.txt", "--root", "bags", "-o", "my.model")
	if out, _ := command(t, 0, "classify", "-m", "my.model", "--no-reject", "bags/c2/v_C_g01_c02.npy"); !strings.Contains(out, ": c2\n") {
		t.Error(out)
	}

	var info describe.Model
	out, _ := command(t, 0, "models", "info", "my.model", "--json")
	if must(0, json.Unmarshal([]byte(out), &info)); info.Clips != 30 || info.Classes[2] != (describe.Class{Label: "c2", Clips: 10}) || info.Validation.Right != 30 {
		t.Error(out)
	}
	// The second model has learnt two classes under each other's names.
	swapped := regexp.MustCompile(`c(\d)/.*npy`).ReplaceAllString(lists["trainlist01.txt"], "$0 $1")
	command(t, 0, "train", put("numbered.txt", []byte(swapped)), "--label-map", put("map.txt", []byte("c1\nc0\nc2\n")), "--root", "bags", "-o", "swapped.model")
	out, _ = command(t, 0, "eval", "testlist01.txt", "--root", "bags", "-m", "my.model", "-m", "swapped.model", "-o", "both")
	if !strings.Contains(out, "my.model against swapped.model: +66.7 points of top-1, too few groups to tell (p = 1 over 1 groups; 4 clips") || len(results("both")) != 7 {
		t.Error(out)
	}

	must(0, npy.Save("bags/c0/v_C_g02_c99.npy", make([]float32, 8), 1, 8))
	for want, list := range map[string]string{"of group g02": "c0/v_C_g02_c99.npy c0", `label "c7" is not one`: "c0/v_C_g02_c99.npy c7"} {
		for _, mode := range [][]string{{"--model", "my.model"}, {"--train", "trainlist01.txt"}} {
			if _, errOut := command(t, 1, append([]string{"eval", put("one.txt", []byte(list)), "--root", "bags"}, mode...)...); !strings.Contains(errOut, want) {
				t.Errorf("%s: %s", mode, errOut)
			}
		}
	}
}

func TestInfoDescribesModelsOfEveryFormat(t *testing.T) {
	for _, model := range must(filepath.Glob(filepath.Join(testdata, "format*.model"))) {
		out, _ := command(t, 0, "models", "info", model)
		if !regexp.MustCompile(`(?s)^\d+ classes.*Cross-validated accuracy: .*samples of .*pooling: `).MatchString(out) {
			t.Errorf("%s:\n%s", model, out)
		}
	}
}
