package actionrec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/learn"
	"actionrec/recipe"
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
	bundled := must(Bundled()).Negatives(DefaultRecipe(), 0)
	e := newExtractor(t, quick(t, Choices{PaperStack: true}), Options{})
	bag := must(e.Negatives(t.Context(), nil))
	if !reflect.DeepEqual(bag.Bags[0], bundled) || !slices.Equal(bag.Noise, []recipe.Input{recipe.FlowSummary}) || len(bag.Bags[1]) != 50 {
		t.Errorf("only the changed stream should get noise: %v", bag.Noise)
	}
	if !reflect.DeepEqual(bag, must(e.Negatives(t.Context(), nil))) {
		t.Error("the noise is not seeded")
	}
	own := must(e.Negatives(t.Context(), []string{sampleClip}))
	if !reflect.DeepEqual(own.Bags[:2], e.streams.Recipe.Normalised(must(e.Extract(t.Context(), sampleClip)).Bags)[:2]) || own.Bags[2] != nil || own.Noise != nil {
		t.Error("the user's negatives were not used")
	}

	e = newExtractor(t, quick(t, Choices{Flow: NoStream, Negatives: 7}), Options{})
	few, noise := must(e.Negatives(t.Context(), nil)), must(e.NoiseNegatives(t.Context()))
	if len(few.Bags[0]) != 7 || few.Noise != nil || len(noise.Bags[0]) != 7 || !slices.Equal(noise.Noise, []recipe.Input{recipe.Frames}) {
		t.Errorf("%d bundled negatives and %d of noise", len(few.Bags[0]), len(noise.Bags[0]))
	}
	if _, err := newExtractor(t, quick(t, Choices{Negatives: 51}), Options{}).Negatives(t.Context(), nil); err == nil {
		t.Error("a bag smaller than was asked for passes")
	}
}

func TestTooFewClipsAreRefusedBeforeAnyWork(t *testing.T) {
	for want, clips := range map[string][]Clip{
		"no clips":       nil,
		`class "b"`:      {{Label: "a"}, {Label: "a"}, {Label: "b"}},
		"letter case":    {{Label: "a"}, {Label: "a"}, {Label: "A"}},
		"training takes": slices.Repeat([]Clip{{Label: "a"}}, learn.MaxTrainingClips+1),
	} {
		if _, _, err := Train(t.Context(), DefaultRecipe(), clips, TrainOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
