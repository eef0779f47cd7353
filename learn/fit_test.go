package learn

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"actionrec/classify"
	"actionrec/internal/vec"
	"actionrec/models"
	"actionrec/pooling"
	"actionrec/recipe"
	"actionrec/video"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func quick(t testing.TB, c recipe.Choices) recipe.Recipe {
	c.Samples = 4
	return must(c.Recipe(t.Context(), models.Store{}))
}

// A world makes features with no video: each class has a look of its own, and each clip a scene.
type world struct {
	*rand.Rand
	looks [][]float32
}

func (w *world) vector(size float32) []float32 {
	v := make([]float32, 96)
	for i := range v {
		v[i] = size * float32(w.NormFloat64())
	}
	return v
}

func (w *world) clip(class int) *recipe.Features {
	for len(w.looks) <= class {
		w.looks = append(w.looks, w.vector(1))
	}
	scene, bag := w.vector(1.3), make([][]float32, 6)
	for i := range bag {
		bag[i] = w.vector(0.5)
		vec.Add(bag[i], 1, scene)
		vec.Add(bag[i], 1, w.looks[class])
	}
	return &recipe.Features{Bags: [][][]float32{bag}}
}

const backgroundClass = 30

func (w *world) set(t *testing.T, choices recipe.Choices, classes, clips int, label func(class int) int) *TrainingSet {
	var negatives [][]float32
	for range 8 {
		negatives = append(negatives, w.clip(backgroundClass).Bags[0]...)
	}
	choices.Flow = recipe.NoStream
	r := quick(t, choices)
	set := NewTrainingSet(r, NegativeBag{Bags: r.Normalised([][][]float32{negatives})}, nil)
	for i := range classes * clips {
		set.Add(video.Clip{Path: fmt.Sprint(i), Label: fmt.Sprint(label(i % classes))}, w.clip(i%classes), false)
	}
	return set
}

func (w *world) rejected(m *Model, from, to int) (share float64) {
	for i := range 400 {
		if must(m.Classify(w.clip(from+i%(to-from)))).Label == Unknown {
			share += 1.0 / 400
		}
	}
	return share
}

func same(class int) int { return class }

func TestTheThresholdKeepsRightAnswersAndRejectsOthers(t *testing.T) {
	for _, method := range []pooling.Method{pooling.SVMP, pooling.Mean, pooling.Scores} {
		w := &world{Rand: rand.New(rand.NewPCG(1, 0))}
		m, rejections, err := w.set(t, recipe.Choices{Pooling: method}, 8, 20, same).Fit(t.Context())
		if err != nil || rejections == nil || rejections.Right > 0.1 || rejections.Unseen < 0.7 {
			t.Fatalf("%s: %+v, %v", method, rejections, err)
		}
		if known, other := w.rejected(m, 0, 8), w.rejected(m, 8, backgroundClass+1); known > 0.1 || other < 0.7 {
			t.Errorf("%s: rejects %.2f of known classes and %.2f of others", method, known, other)
		}
	}
}

func TestASmallModelRejectsActionsThatAreNotAmongItsNegatives(t *testing.T) {
	for _, size := range [][2]int{{1, 3}, {2, 3}, {1, 40}, {2, 64}, {4, 5}} {
		w, classes := &world{Rand: rand.New(rand.NewPCG(2, 0))}, size[0]
		set := w.set(t, recipe.Choices{}, classes, size[1], same)
		for i := range set.negatives[0] {
			set.negatives[0][i] = set.recipe.Normalised(w.clip(backgroundClass + i).Bags)[0][0]
		}
		m, rejections, err := set.Fit(t.Context())
		if err != nil || (rejections != nil) != (size[1] > 5) {
			t.Fatal(size, rejections, err)
		}
		m = must(ReadModel(bytes.NewReader(must(m.Bytes()))))
		if known, other := w.rejected(m, 0, classes), w.rejected(m, classes, backgroundClass); known > 0.15 || other < 0.85 {
			t.Errorf("%v: rejects %.2f of known classes and %.2f of others", size, known, other)
		}
	}
}

func TestWithOnlyNoiseASmallModelRejectsWhatIsLikeThat(t *testing.T) {
	w := &world{Rand: rand.New(rand.NewPCG(2, 0))}
	set := w.set(t, recipe.Choices{}, 2, 3, same)
	set.noise = []recipe.Input{recipe.Frames}
	m, rejections, err := set.Fit(t.Context())
	if err != nil || rejections != nil || m.HasThreshold() {
		t.Fatal(rejections, err)
	}
	if known, background := w.rejected(m, 0, 2), w.rejected(m, backgroundClass, backgroundClass+1); known > 0.05 || background < 0.9 {
		t.Errorf("rejects %.2f of known classes and %.2f of the background", known, background)
	}
}

var everyMethod = []recipe.Choices{
	{}, {Eta: 0.9}, {Pooling: "svmp+nsvmp"}, {Pooling: "rank+max"}, {Pooling: pooling.Scores}, {Pooling: pooling.ScoreFusion},
	{Classifier: recipe.Classifier{Refine: true}, PoolingC: 10},
	{Classifier: recipe.Classifier{Scheme: classify.OneVersusOne, RBF: true}},
	{Classifier: recipe.Classifier{Scheme: classify.Joint, Graph: classify.DefaultGraph(classify.MDA), Refine: true}},
}

func TestShuffledLabelsScoreAtChance(t *testing.T) {
	for _, choices := range everyMethod {
		w := &world{Rand: rand.New(rand.NewPCG(3, 0))}
		accuracy := func(label func(int) int) float64 {
			return must(w.set(t, choices, 4, 40, label).CrossValidate(t.Context(), nil)).Predictions.Accuracy()
		}
		if honest, shuffled := accuracy(same), accuracy(func(int) int { return w.IntN(4) }); honest < 0.9 || shuffled > 0.37 {
			t.Errorf("%+v: accuracy is %.2f, and %.2f with shuffled labels", choices, honest, shuffled)
		}
	}
}

func TestEveryMethodIsStoredAndIsUnsureOfShuffledLabels(t *testing.T) {
	for _, choices := range everyMethod {
		w, path := &world{Rand: rand.New(rand.NewPCG(4, 0))}, filepath.Join(t.TempDir(), "my.model")
		fit := func(label func(int) int) *Model {
			m, _, err := w.set(t, choices, 3, 20, label).Fit(t.Context())
			return must(m, err)
		}
		m, shuffled := fit(same), fit(func(int) int { return w.IntN(3) })
		must(0, m.Save(path))
		loaded, right, sureness := must(LoadModel(path)), 0, 0.0
		for i := range 30 {
			clip := w.clip(i % 3)
			got := must(loaded.Classify(clip))
			if !reflect.DeepEqual(got, must(m.Classify(clip))) {
				t.Fatalf("%+v: saving changed an answer", choices)
			}
			if sureness += must(shuffled.Classify(clip)).Top[0].Probability / 30; got.Top[0].Label == fmt.Sprint(i%3) {
				right++
			}
		}
		if right < 27 || sureness > 0.6 {
			t.Errorf("%+v: %d right, and %.2f sure of shuffled labels", choices, right, sureness)
		}
	}
}

func TestRefiningChangesTheScoresButNotByTheTrueLabel(t *testing.T) {
	w := &world{Rand: rand.New(rand.NewPCG(5, 0))}
	m, _, err := w.set(t, recipe.Choices{PoolingC: 10, Classifier: recipe.Classifier{Refine: true}}, 3, 10, same).Fit(t.Context())
	bags := must(m, err).Recipe().Normalised(w.clip(0).Bags)
	first, last := m.decide(bags)
	// The leak that testing must avoid: a class's virtual point alone raises that class's score.
	leaked := m.content.Refined.Classifier.Decide(m.pool(bags, m.content.Refined.Virtual[2]))
	if slices.Equal(first.Scores, last.Scores) || last.Best() != 0 || leaked.Scores[2] < last.Scores[2]+0.1 {
		t.Errorf("first %v, last %v, with another class's point %v", first.Scores, last.Scores, leaked.Scores)
	}
}

func TestAVariantSharesFeaturesAndRefusesOthers(t *testing.T) {
	w := &world{Rand: rand.New(rand.NewPCG(6, 0))}
	set, fewer := w.set(t, recipe.Choices{}, 2, 3, same), quick(t, recipe.Choices{Flow: recipe.NoStream, Negatives: 5, Pooling: pooling.Max})
	fewer.Samples = 2
	if got := must(set.With(fewer)); len(got.negatives[0]) != 5 || len(got.samples[0].bags[0]) != 2 || &got.samples[0].bags[0][0][0] != &set.samples[0].bags[0][1][0] {
		t.Error("the variant has the wrong features")
	}
	if _, err := set.With(quick(t, recipe.Choices{})); err == nil {
		t.Error("a stream that the set lacks passes")
	}
}

func TestCopiesStayInOneFoldAndInOneClass(t *testing.T) {
	w, dir := &world{Rand: rand.New(rand.NewPCG(7, 0))}, t.TempDir()
	file := func(name string, middle int) string {
		// All have the same size and ends, as uncompressed videos of one scene may.
		content := make([]byte, 40_000)
		content[20_000] = byte(middle)
		must(0, os.WriteFile(filepath.Join(dir, name), content, 0o666))
		return filepath.Join(dir, name)
	}
	set := w.set(t, recipe.Choices{}, 0, 0, same)
	var clips []video.Clip
	for i := range 40 {
		// The labels mean nothing, so only a copy can give one away.
		features := w.clip(0)
		for _, name := range []string{fmt.Sprint(i), fmt.Sprint("copy of ", i*7%40)} {
			clip := video.Clip{Path: file(name, i), Label: fmt.Sprint(i % 2)}
			if i%3 == 0 {
				clip.Group = "group " + name
			}
			set.Add(clip, features, false)
			clips = append(clips, clip)
		}
	}
	if v := must(set.CrossValidate(t.Context(), nil)); v.Groups != 40 || v.Predictions.Accuracy() > 0.7 || CheckCopies(clips) != nil {
		t.Errorf("%d groups, and an accuracy of %.2f", v.Groups, v.Predictions.Accuracy())
	}
	other := video.Clip{Path: file("other", 4), Label: "1"}
	if err := CheckCopies(append(clips, other)); !IsLabelError(err) || !strings.Contains(err.Error(), other.Path+" is a copy of "+filepath.Join(dir, "4")) {
		t.Errorf("got %v", err)
	}
	if other.Start = 5; CheckCopies(append(clips, other)) != nil {
		t.Error("another stretch of a copy may have another label")
	}
}

func TestMemoryIsLimitedByTheContainerToo(t *testing.T) {
	set := (&world{Rand: rand.New(rand.NewPCG(8, 0))}).set(t, recipe.Choices{}, 1, 1, same)
	// Three matrices of 20,000² floats.
	if err := set.checkMemory(20_000, 64e9, 2e9); err == nil || !strings.Contains(err.Error(), "4.9 GB of memory, and this container or job is limited to 2.0") {
		t.Errorf("got %v", err)
	}
	if set.checkMemory(20_000, 64e9, 0) != nil || set.checkMemory(20_000, 4e9, 8e9) == nil || set.CheckMemory(10) != nil || set.CheckMemory(1e7) == nil {
		t.Error("the memory is misjudged")
	}
}
