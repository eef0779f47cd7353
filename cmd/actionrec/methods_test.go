package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"actionrec"
	"actionrec/classify"
	"actionrec/internal/ablate"
	"actionrec/internal/npy"
	"actionrec/internal/testclip"
	"actionrec/pooling"
)

func TestFlagsReachTheModel(t *testing.T) {
	t.Chdir(t.TempDir())
	train := func(flags string) actionrec.Recipe {
		command(t, 0, append(strings.Fields("train -o my.model --features features --frames none --flow resnet18 --samples 4 "+flags), filepath.Join(testdata, "clips"))...)
		if out, _ := command(t, 0, "classify", "-m", "my.model", "--no-reject", filepath.Join(testdata, "leftwards.mp4")); !strings.Contains(out, ": left\n") {
			t.Errorf("%s: %s", flags, out)
		}
		return must(actionrec.LoadModel("my.model")).Recipe()
	}
	r := train("--preset paper --noise-negatives --negative-samples 9 --refine")
	if r.Pooling != (pooling.Settings{Method: "svmp+nsvmp", C: 5, Eta: 0.9, Positives: 4}) || len(r.Streams) != 1 || r.Streams[0].Crop != 224 ||
		r.Negatives != 9 || r.Classifier != (actionrec.ClassifierRecipe{EqualWeights: true, Refine: true}) {
		t.Errorf("%+v, %+v", r.Pooling, r.Classifier)
	}
	r = train("--graph lfda --mu 0 --kernel rbf --classifier-c 2 --pooling-c 7")
	if want := (actionrec.ClassifierRecipe{Scheme: classify.Joint, C: 2, RBF: true, Graph: classify.Graph{Kind: classify.LFDA, Neighbours: 5, Lambda: 10}}); r.Classifier != want || r.Pooling.C != 7 {
		t.Errorf("%+v, %+v", r.Pooling, r.Classifier)
	}
	if r = train("--graph pca --classifier one-versus-rest --pooling score-fusion"); r.Classifier.Scheme != classify.OneVersusRest {
		t.Errorf("%+v", r.Classifier)
	}
	if r = train("--lambda 20"); r.Classifier != (actionrec.ClassifierRecipe{Graph: classify.Graph{Kind: classify.LDA, Neighbours: 5, Lambda: 20, Mu: 1}}) {
		t.Errorf("%+v", r.Classifier)
	}
	for _, flags := range []string{"--mu 2 --graph pca", "--lambda 2 --graph none", "--pooling max --eta 1", "--pooling scores --graph mda", "--kernel cubic", "--eta 0", "--noise-negatives --negatives ."} {
		command(t, 2, append(strings.Fields("train -o my.model "+flags), filepath.Join(testdata, "clips"))...)
	}
	command(t, 2, "eval", filepath.Join(testdata, "clips"), "--graph", "lda")
}

func TestOneVectorForEachSampleKeepsItsScale(t *testing.T) {
	t.Chdir(t.TempDir())
	// Two rings, which normalising would merge and no plane can part. They are tiny, beside a huge constant.
	random := rand.New(rand.NewPCG(1, 0))
	for i := range 60 {
		sin, cos := math.Sincos(2 * math.Pi * random.Float64())
		radius, dir := float64(1+i%2*2), fmt.Sprint("rings/", i%2)
		must(0, os.MkdirAll(dir, 0o777))
		must(0, npy.Save(fmt.Sprintf("%s/%d.npy", dir, i), []float64{1e-8 * radius * cos, 1e-8 * radius * sin, 1.7e9}, 3))
	}
	if linear, rbf := evaluate(t, "rings", "--folds").Top1, evaluate(t, "rings", "--folds", "--kernel", "rbf", "--graph", "mda").Top1; linear > 0.8 || rbf != 1 {
		t.Errorf("linear %.2f, RBF %.2f", linear, rbf)
	}
	command(t, 0, "train", "rings", "--kernel", "rbf", "-o", "my.model")
	must(0, npy.Save("two.npy", make([]float32, 6), 2, 3))
	if out, errOut := command(t, 3, "classify", "-m", "my.model", "rings/1/1.npy", "two.npy"); !strings.Contains(out, ".npy: 1\n") || !strings.Contains(errOut, "two.npy: it holds 2 vectors") {
		t.Error(out, errOut)
	}
}

func TestAblateWritesEveryTableAndFigure(t *testing.T) {
	t.Chdir(t.TempDir())
	for scene := range uint64(2) {
		for class, speed := range map[string]float64{"left": -0.4, "<b>right": 0.4} {
			testclip.Clip{Paint: testclip.Shape(scene, 0.3, 0.5, 0.5, speed, 0)}.Write(t, fmt.Sprintf("clips/%s/person0%d.mp4", class, scene))
		}
	}
	for scene := range uint64(4) {
		testclip.Clip{Frames: 8, Paint: testclip.Shape(9+scene, 0.5, 0.5, 0.5, 0, 0.5)}.Write(t, fmt.Sprintf("other/%d.mp4", scene))
	}
	arguments := strings.Fields("ablate clips -o out --features features --negatives other --resnet resnet18 --vgg resnet18")
	must(0, os.CopyFS("copies", os.DirFS("other")))
	must(0, os.CopyFS("junk", fstest.MapFS{"a.mp4": {Data: []byte("a")}, "b.mp4": {Data: []byte("b")}}))
	for padding, want := range map[string]string{"copies": "must be no negative", "junk": "junk/a.mp4"} {
		if _, errOut := command(t, 1, append(arguments, "--padding", padding)...); !strings.Contains(errOut, want) || strings.Contains(errOut, "features:") {
			t.Error(errOut)
		}
	}
	command(t, 0, "extract", "clips", "-o", "features")
	command(t, 0, arguments...)
	var r ablate.Report
	must(0, json.Unmarshal(must(os.ReadFile("out/ablation.json")), &r))
	if len(r.Tables) != 7 || len(r.Figures) != 4 || len(r.Splits) != 2 {
		t.Fatalf("%d tables and %d figures", len(r.Tables), len(r.Figures))
	}
	for _, table := range r.Tables {
		for _, row := range table.Rows {
			for _, s := range row.Scores {
				// Only a layer with itself has no score.
				if len(row.Scores) != len(table.Columns) || (s == nil && row.Name != "pool5") || (s != nil && (s.Clips != 4 || s.Low >= s.High)) {
					t.Errorf("%s, %s: %+v", table.Title, row.Name, s)
				}
			}
		}
	}
	if trajectories, padded := r.Tables[4].Rows[0], r.Tables[6]; trajectories.Scores[0].Value != 1 || len(padded.Columns) != 5 {
		t.Errorf("trajectories score %+v, and the padded table has %v", trajectories.Scores[0], padded.Columns)
	}
	page := string(must(os.ReadFile("out/ablation.html")))
	if strings.Count(page, `src="data:image/png`) != 4 || strings.Count(page, "<table>") != 7 || regexp.MustCompile(`https?:|<script|<link|<b>`).MatchString(page) {
		t.Error("the page lacks a part, or is not self-contained")
	}
}
