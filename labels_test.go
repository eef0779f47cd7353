package actionrec

import (
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/internal/vec"
	"actionrec/models"
)

func TestWindowsKeepEachSamplesOwnFeatures(t *testing.T) {
	features := func(samples int, end float64) [][][]float32 {
		recipe := must(Choices{Classic: true, Frames: models.XCLIP, Flow: "resnet18", Samples: samples}.Recipe(t.Context(), models.Store{}))
		clips := []Clip{{Path: write(t, testclip.Clip{Frames: 19, Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 1, 0), Options: "-qp 0"}), End: end}}
		for f, err := range newExtractor(t, recipe, Options{}).ExtractAll(t.Context(), clips) {
			return must(f, err).Bags
		}
		return nil
	}
	// Each frame is a sample, so the first eight are the same window.
	all, first := features(19, 0), features(8, 8.0/25)
	if !vec.HasShape(all[0], 19, 768) || len(all[1]) != 19 || !reflect.DeepEqual(all[0][:8], first[0]) || slices.Equal(all[0][17], all[0][18]) {
		t.Errorf("%d features, or the wrong ones", len(all[0]))
	}
}

func TestAShortSceneInALongVideoIsFound(t *testing.T) {
	stripes := func(x, _, s float64) float64 { return 127 + 127*math.Copysign(1, math.Sin(40*x+s)) }
	disc := func(x, y, s float64) float64 {
		return 127 - 127*math.Copysign(1, math.Hypot(x-0.5-0.1*math.Sin(s), 0.75*(y-0.5))-0.2)
	}
	r := must(NewLabelRecognizer(t.Context(), []string{"a white circle", "a picket fence", "a green forest"}, LabelOptions{}))
	defer r.Close()
	// The disc shows for a minute, but for some seconds of stripes.
	answer := func(seconds float64) Result {
		paint := func(x, y, s float64) float64 {
			if s > 41 && s < 41+seconds {
				return stripes(x, y, s)
			}
			return disc(x, y, s)
		}
		return must(r.Classify(t.Context(), write(t, testclip.Clip{Rate: 5, Frames: 300, Paint: paint})))
	}
	fence := func(r Result) float64 {
		return r.Top[slices.IndexFunc(r.Top, func(g Guess) bool { return g.Label == "a picket fence" })].Probability
	}
	if without, with := answer(0), answer(5); fence(without) > 0.05 || fence(with) < 0.25 {
		t.Errorf("without the stripes: %v; with them: %v", without, with)
	}
}

func TestABlankStretchFitsNoLabel(t *testing.T) {
	r := must(NewLabelRecognizer(t.Context(), []string{"a white screen", "sleeping"}, LabelOptions{}))
	defer r.Close()
	paint := func(x, _, s float64) float64 {
		if s >= 6 {
			return 255
		}
		return 127 + 127*math.Copysign(1, math.Sin(40*x+s))
	}
	answer := func(frames int) Result {
		return must(r.Classify(t.Context(), write(t, testclip.Clip{Rate: 5, Frames: frames, Paint: paint, Options: "-qp 0"})))
	}
	if alone, faded := answer(30), answer(60); !reflect.DeepEqual(alone, faded) {
		t.Errorf("alone: %v; with a white tail: %v", alone, faded)
	}
}

func TestLabelsNameRealClipsOrNone(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(testclip.Data(t, "originals"), "v_PushUps*")))
	for labels, want := range map[string]string{"juggling,push ups,walking a dog": "push ups", "juggling,walking a dog": Unknown} {
		r := must(NewLabelRecognizer(t.Context(), strings.Split(labels, ","), LabelOptions{}))
		defer r.Close()
		if got := must(r.Classify(t.Context(), paths[0])); got.Label != want {
			t.Error(labels, got)
		}
	}
}
