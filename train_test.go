package actionrec

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"actionrec/classify"
	"actionrec/internal/testclip"
	"actionrec/internal/vec"
	"actionrec/pooling"
)

func trainOn(t *testing.T, recipe Recipe, clips []Clip, options TrainOptions) (*Recognizer, Report) {
	t.Helper()
	model, report, err := Train(t.Context(), recipe, clips, options)
	if err != nil {
		t.Fatal(err)
	}
	recognizer := must(NewRecognizer(model, options.Options))
	t.Cleanup(recognizer.Close)
	return recognizer, report
}

func TestFlowAloneTellsDirectionsApart(t *testing.T) {
	directions := map[string][2]float64{"left": {-0.4, 0}, "right": {0.4, 0}, "up": {0, -0.5}, "down": {0, 0.5}}
	clip := func(scene uint64, d [2]float64) string {
		return write(t, testclip.Clip{Paint: testclip.Shape(scene, 0.2+0.03*float64(scene), 0.4+0.05*float64(scene), 0.5, d[0], d[1])})
	}
	var clips []Clip
	for label, d := range directions {
		for scene := range uint64(3) {
			clips = append(clips, Clip{Path: clip(scene, d), Label: label, Group: fmt.Sprint(scene)})
		}
	}
	recognizer, report := trainOn(t, quick(t, Choices{Frames: NoStream}), clips, TrainOptions{})
	if v := report.Validation; v.Folds != 3 || v.Groups != 3 || v.Predictions.Within(1) != 12 {
		t.Errorf("%+v", report.Validation)
	}
	for label, d := range directions {
		if got := must(recognizer.Classify(t.Context(), clip(4, d))).Label; got != label {
			t.Errorf("%s is called %s", label, got)
		}
	}
}

func TestFrameRateDoesNotChangeTheAnswer(t *testing.T) {
	speeds := map[string]float64{"slow": 0.15, "middling": 0.3, "fast": 0.6}
	clip := func(scene uint64, speed, rate float64) string {
		return write(t, testclip.Clip{Rate: rate, Paint: testclip.Shape(scene, 0.3, 0.5, 0.5, speed, 0)})
	}
	var clips []Clip
	for label, speed := range speeds {
		clips = append(clips, Clip{Path: clip(1, speed, 25), Label: label}, Clip{Path: clip(2, speed, 25), Label: label})
	}
	recognizer, _ := trainOn(t, quick(t, Choices{Frames: NoStream}), clips, TrainOptions{})
	for label, speed := range speeds {
		for _, rate := range []float64{12, 30, 60, 120} {
			if got := must(recognizer.Classify(t.Context(), clip(3, speed, rate))).Label; got != label {
				t.Errorf("%s at %g frames a second is called %s", label, rate, got)
			}
		}
	}
}

func TestAugmentingTeachesTheMirrorImage(t *testing.T) {
	clip := func(scene uint64, dx, dy float64) string {
		return write(t, testclip.Clip{Paint: testclip.Shape(scene, 0.3, 0.5, 0.5, dx, dy)})
	}
	clips := []Clip{
		{Path: clip(1, 0.4, 0), Label: "across"}, {Path: clip(2, 0.4, 0), Label: "across"},
		{Path: clip(1, 0, 0.5), Label: "down"}, {Path: clip(2, 0, 0.5), Label: "down"},
	}
	sureness := func(augment bool) float64 {
		recognizer, report := trainOn(t, quick(t, Choices{Frames: NoStream}), clips, TrainOptions{Augment: augment})
		if len(report.Validation.Predictions) != 4 {
			t.Errorf("%d clips were tested", len(report.Validation.Predictions))
		}
		top := must(recognizer.Classify(t.Context(), clip(3, -0.4, 0))).Top
		return top[slices.IndexFunc(top, func(g Guess) bool { return g.Label == "across" })].Probability
	}
	if with, without := sureness(true), sureness(false); with < 0.7 || with < without+0.05 {
		t.Errorf("the mirror image gets %.2f with mirrored clips, and %.2f without", with, without)
	}
}

func TestWhereNegativesComeFrom(t *testing.T) {
	bundled := must(Bundled()).content.Streams
	e := newExtractor(t, quick(t, Choices{PaperStack: true}), Options{})
	bag := must(e.Negatives(t.Context(), nil))
	if !reflect.DeepEqual(vec.Rows(bag.bags[0]), bundled[0].Negatives) || !slices.Equal(bag.Noise, []Input{FlowSummary}) || len(bag.bags[1]) != usualNegatives {
		t.Errorf("only the changed stream should get noise: %v", bag.Noise)
	}
	if !reflect.DeepEqual(bag, must(e.Negatives(t.Context(), nil))) {
		t.Error("the noise is not seeded")
	}
	own := must(e.Negatives(t.Context(), []string{sampleClip}))
	if !reflect.DeepEqual(own.bags[:2], e.recipe.normalised(must(e.Extract(t.Context(), sampleClip)).Bags)[:2]) || own.bags[2] != nil || own.Noise != nil {
		t.Error("the user's negatives were not used")
	}

	e = newExtractor(t, quick(t, Choices{Flow: NoStream, Negatives: 7}), Options{})
	few, noise := must(e.Negatives(t.Context(), nil)), must(e.NoiseNegatives(t.Context()))
	if len(few.bags[0]) != 7 || few.Noise != nil || len(noise.bags[0]) != 7 || !slices.Equal(noise.Noise, []Input{Frames}) {
		t.Errorf("%d bundled negatives and %d of noise", len(few.bags[0]), len(noise.bags[0]))
	}
	if _, err := newExtractor(t, quick(t, Choices{Negatives: 51}), Options{}).Negatives(t.Context(), nil); err == nil {
		t.Error("a bag smaller than was asked for passes")
	}
}

func TestTooFewClipsAreRefusedBeforeAnyWork(t *testing.T) {
	for want, clips := range map[string][]Clip{
		"two classes":    {{Label: "a"}, {Label: "a"}},
		`class "b"`:      {{Label: "a"}, {Label: "a"}, {Label: "b"}},
		"letter case":    {{Label: "a"}, {Label: "a"}, {Label: "A"}},
		"training takes": slices.Repeat([]Clip{{Label: "a"}}, MaxTrainingClips+1),
	} {
		if _, _, err := Train(t.Context(), DefaultRecipe(), clips, TrainOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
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

func (w *world) clip(class int) *Features {
	for len(w.looks) <= class {
		w.looks = append(w.looks, w.vector(1))
	}
	scene, bag := w.vector(1.3), make([][]float32, 6)
	for i := range bag {
		bag[i] = w.vector(0.5)
		vec.Add(bag[i], 1, scene)
		vec.Add(bag[i], 1, w.looks[class])
	}
	return &Features{Bags: [][][]float32{bag}}
}

const backgroundClass = 30

func (w *world) set(t *testing.T, choices Choices, classes, clips int, label func(class int) int) *TrainingSet {
	var negatives [][]float32
	for range 8 {
		negatives = append(negatives, w.clip(backgroundClass).Bags[0]...)
	}
	choices.Flow = NoStream
	recipe := quick(t, choices)
	set := NewTrainingSet(recipe, NegativeBag{bags: recipe.normalised([][][]float32{negatives})}, 0)
	for i := range classes * clips {
		set.Add(Clip{Path: fmt.Sprint(i), Label: fmt.Sprint(label(i % classes))}, w.clip(i%classes), false)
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
		m, rejections, err := w.set(t, Choices{Pooling: method}, 8, 20, same).Fit(t.Context())
		if err != nil || rejections == nil || rejections.Right > 0.1 || rejections.Unseen < 0.7 {
			t.Fatalf("%s: %+v, %v", method, rejections, err)
		}
		if known, other := w.rejected(m, 0, 8), w.rejected(m, 8, backgroundClass+1); known > 0.1 || other < 0.7 {
			t.Errorf("%s: rejects %.2f of known classes and %.2f of others", method, known, other)
		}
	}
}

func TestASmallModelRejectsOnlyWhatIsLikeTheNegatives(t *testing.T) {
	w := &world{Rand: rand.New(rand.NewPCG(2, 0))}
	m, rejections, err := w.set(t, Choices{}, 2, 3, same).Fit(t.Context())
	if err != nil || rejections != nil {
		t.Fatal(rejections, err)
	}
	if known, background := w.rejected(m, 0, 2), w.rejected(m, backgroundClass, backgroundClass+1); known > 0.05 || background < 0.9 {
		t.Errorf("rejects %.2f of known classes and %.2f of the background", known, background)
	}
}

var everyMethod = []Choices{
	{}, {Eta: 0.9}, {Pooling: "svmp+nsvmp"}, {Pooling: "rank+max"}, {Pooling: pooling.Scores}, {Pooling: pooling.ScoreFusion},
	{Classifier: ClassifierRecipe{Refine: true}, PoolingC: 10},
	{Classifier: ClassifierRecipe{Scheme: classify.OneVersusOne, RBF: true}},
	{Classifier: ClassifierRecipe{Scheme: classify.Joint, Graph: classify.DefaultGraph(classify.MDA), Refine: true}},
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
	m, _, err := w.set(t, Choices{PoolingC: 10, Classifier: ClassifierRecipe{Refine: true}}, 3, 10, same).Fit(t.Context())
	bags := must(m, err).Recipe().normalised(w.clip(0).Bags)
	first, last := m.decide(bags)
	// The leak that testing must avoid: a class's virtual point alone raises that class's score.
	leaked := m.content.Refined.Classifier.Decide(m.pool(bags, m.content.Refined.Virtual[2]))
	if slices.Equal(first.Scores, last.Scores) || last.Best() != 0 || leaked.Scores[2] < last.Scores[2]+0.1 {
		t.Errorf("first %v, last %v, with another class's point %v", first.Scores, last.Scores, leaked.Scores)
	}
}

func TestAVariantSharesFeaturesAndRefusesOthers(t *testing.T) {
	w := &world{Rand: rand.New(rand.NewPCG(6, 0))}
	set, fewer := w.set(t, Choices{}, 2, 3, same), quick(t, Choices{Flow: NoStream, Negatives: 5, Pooling: pooling.Max})
	fewer.Samples = 2
	if got := must(set.With(fewer)); len(got.negatives[0]) != 5 || len(got.samples[0].bags[0]) != 2 || &got.samples[0].bags[0][0][0] != &set.samples[0].bags[0][1][0] {
		t.Error("the variant has the wrong features")
	}
	if _, err := set.With(quick(t, Choices{})); err == nil {
		t.Error("a stream that the set lacks passes")
	}
}
