package actionrec

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/npy"
	"actionrec/internal/testclip"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/models"
	"actionrec/recipe"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// quick returns a recipe with few samples.
func quick(t *testing.T, c Choices) Recipe {
	c.Samples = 4
	return must(c.Recipe(t.Context(), models.Store{}))
}

func newExtractor(t *testing.T, recipe Recipe, options Options) *Extractor {
	e := must(NewExtractor(recipe, options))
	t.Cleanup(e.Close)
	return e
}

func write(t *testing.T, clip testclip.Clip) string {
	return clip.Write(t, filepath.Join(t.TempDir(), "clip.mp4"))
}

const sampleClip = "testdata/leftwards.mp4"

func TestThreadsChangeNothing(t *testing.T) {
	want := must(newExtractor(t, DefaultRecipe(), Options{Threads: 1}).Extract(t.Context(), sampleClip))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	paths := []string{sampleClip, "testdata/clips/right/1.mp4", "missing.mp4", sampleClip}
	i := 0
	for got, err := range newExtractor(t, DefaultRecipe(), Options{}).ExtractAll(t.Context(), Clips(paths...)) {
		if IsVideoError(err) != (i == 2) || reflect.DeepEqual(got, want) != (paths[i] == sampleClip) {
			t.Errorf("video %d: error %v, or the wrong features", i, err)
		}
		i++
	}
	if i != len(paths) {
		t.Errorf("%d results", i)
	}
}

func TestTheEdgesOfWideAndTallVideosCount(t *testing.T) {
	whole, cropped := newExtractor(t, quick(t, Choices{}), Options{}), newExtractor(t, quick(t, Choices{CentreCrop: true}), Options{})
	for _, size := range []image.Point{{320, 180}, {180, 320}} {
		clip := func(speed float64) string {
			paint := testclip.Shape(1, 0.15, 0.08, 0.5, 0, speed)
			if size.Y > size.X {
				paint = testclip.Shape(1, 0.15, 0.5, 0.92, speed, 0)
			}
			return write(t, testclip.Clip{Width: size.X, Height: size.Y, Paint: paint, Options: "-qp 0"})
		}
		a, b := clip(0.6), clip(-0.6)
		frames := func(e *Extractor, path string) [][]float32 { return must(e.Extract(t.Context(), path)).Bags[0] }
		if reflect.DeepEqual(frames(whole, a), frames(whole, b)) || !reflect.DeepEqual(frames(cropped, a), frames(cropped, b)) {
			t.Errorf("%v: the edge must show in whole frames, and not in the centre crop", size)
		}
		motion := func(path string) []float32 { return vec.Mean(must(whole.Extract(t.Context(), path)).Bags[1]) }
		if cosine := vec.Cosine(motion(a), motion(b)); cosine > 0.95 {
			t.Errorf("%v: opposite motions at the edge have cosine %.2f", size, cosine)
		}
	}
}

func TestBlankAndFrozenVideosAreUnknown(t *testing.T) {
	bundled := must(Bundled())
	recognizer := must(NewRecognizer(bundled, Options{}))
	defer recognizer.Close()
	framesAlone := newExtractor(t, quick(t, Choices{Flow: NoStream}), Options{})
	for name, c := range map[string]struct {
		clip  testclip.Clip
		still bool
	}{
		"black":        {testclip.Clip{Paint: func(_, _, _ float64) float64 { return 0 }}, true},
		"fade":         {testclip.Clip{Paint: func(_, _, seconds float64) float64 { return 255 * seconds }}, true},
		"frozen":       {testclip.Clip{Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 0, 0), Options: "-g 5 -crf 30"}, true},
		"noisy frozen": {testclip.Clip{Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 0, 0), Options: "-vf noise=alls=6:allf=t"}, true},
		"small motion": {testclip.Clip{Paint: testclip.Shape(1, 0.04, 0.5, 0.5, 0.03, 0)}, false},
		"two frames":   {testclip.Clip{Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 0.3, 0), Frames: 2}, false},
	} {
		path := write(t, c.clip)
		result := must(recognizer.Classify(t.Context(), path))
		if (result.Doubt == learn.Still && result.Label == Unknown) != c.still || must(framesAlone.Extract(t.Context(), path)).Still != c.still {
			t.Errorf("%s: label %s, doubt %q", name, result.Label, result.Doubt)
		}
	}
}

func TestEightBitFeaturesFollowFloat(t *testing.T) {
	features := func(c Choices) [][][]float32 {
		return must(newExtractor(t, quick(t, c), Options{}).Extract(t.Context(), sampleClip)).Bags[:2]
	}
	// The default's flow is exactly zero over this clip's still background, where every position rounds alike.
	for classic, least := range map[bool][2]float64{true: {0.97, 0.97}, false: {0.97, 0.8}} {
		rounded, exact := features(Choices{Classic: classic}), features(Choices{Classic: classic, Float: true})
		for stream := range exact {
			if cosine := vec.Cosine(slices.Concat(rounded[stream]...), slices.Concat(exact[stream]...)); cosine < least[stream] || cosine == 1 {
				t.Errorf("classic %v, stream %d: cosine %.4f", classic, stream, cosine)
			}
		}
	}
}

func TestCancellingLeavesTheExtractorUsable(t *testing.T) {
	e := newExtractor(t, quick(t, Choices{}), Options{})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := e.Extract(cancelled, sampleClip)
	if IsVideoError(err) || !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	for range e.ExtractAll(t.Context(), slices.Repeat(Clips(sampleClip), 9)) {
		break
	}
	must(e.Extract(t.Context(), sampleClip))
	must(0, e.streams.Lend(t.Context(), func(free int) error {
		if free != e.streams.Threads {
			t.Error("a thread was lost")
		}
		return nil
	}))
}

func TestADamagedGraphIsBuiltAgain(t *testing.T) {
	recipe, store := quick(t, Choices{Frames: NoStream}), models.Store{Dir: must(models.Store{}.Folder()), Cache: t.TempDir()}
	s := recipe.Streams[0]
	want := must(newExtractor(t, recipe, Options{Store: store}).Extract(t.Context(), sampleClip))
	path := must(store.ONNXFile(t.Context(), s.Network, []string{s.Layer}, s.Ranges))
	graph := must(os.ReadFile(path))
	clear(graph[len(graph)-300_000:][:200_000])
	must(0, os.WriteFile(path, graph, 0o666))
	if got := must(newExtractor(t, recipe, Options{Store: store}).Extract(t.Context(), sampleClip)); !reflect.DeepEqual(got, want) {
		t.Error("the damaged graph was run")
	}
}

func TestBadChoicesAreRefused(t *testing.T) {
	for _, c := range []Choices{
		{Frames: NoStream, Flow: NoStream}, {Frames: "resnet51"}, {Flow: "resnet18:fc6"},
		{Samples: recipe.MaxSamples + 1}, {FlowPreset: "slow"}, {Pooling: "sum"},
		{Motion: "sift"}, {Motion: "histograms,histograms"}, {Preset: "best"}, {Pooling: "none"}, {Eta: 2}, {Negatives: 257},
		{Pooling: "max", Classifier: ClassifierRecipe{Refine: true}}, {Classifier: ClassifierRecipe{Scheme: "forest"}},
	} {
		if _, err := c.Recipe(t.Context(), models.Store{Dir: t.TempDir()}); err == nil {
			t.Errorf("%+v passes", c)
		}
	}
}

func TestBundledModelNamesRealClips(t *testing.T) {
	paths := must(filepath.Glob(filepath.Join(testclip.Data(t, "originals"), "*.avi")))
	recognizer := must(NewRecognizer(must(Bundled()), Options{}))
	defer recognizer.Close()
	for _, path := range paths {
		// These clips were trained on, in another encoding: this checks the wiring, and not the accuracy.
		label := must(recognizer.Classify(t.Context(), path)).Label
		if !strings.Contains(strings.ToLower(path), strings.ToLower(fmt.Sprint("v_", label, "_"))) {
			t.Errorf("%s: %s", path, label)
		}
	}
}

func TestOnlyNewModelsMoveSamplesToKeyFrames(t *testing.T) {
	path := write(t, testclip.Clip{Width: 64, Height: 48, Frames: 530, Paint: testclip.Shape(1, 0.3, 0.1, 0.5, 0.04, 0), Options: "-g 25 -sc_threshold 0"})
	times := func(c Choices) []float64 {
		return must(newExtractor(t, quick(t, c), Options{}).Extract(t.Context(), path)).Times
	}
	extracted := func(job ExtractJob) []float64 {
		dir := t.TempDir()
		job.Recipe = motionAlone(t, "histograms")
		must(ExtractTo(t.Context(), dir, job, Clips(path), BulkOptions{}))
		return must(npy.SavedValues[float64](filepath.Join(dir, "clip.mp4/timestamps.npy")))
	}
	moved, exact := []float64{3.08, 8.08, 13.08, 18.08}, []float64{2.64, 7.92, 13.24, 18.52}
	for name, c := range map[string][2][]float64{
		"flow": {times(Choices{Frames: NoStream}), moved}, "frames alone": {times(Choices{Frames: "resnet18", Flow: NoStream}), moved},
		"exact":   {times(Choices{Frames: NoStream, ExactSamples: true}), exact},
		"extract": {extracted(ExtractJob{}), exact}, "extract, when asked": {extracted(ExtractJob{NearKeyFrames: true}), moved},
	} {
		if !floats.EqualApprox(c[0], c[1], 1e-6) {
			t.Errorf("%s: %v", name, c[0])
		}
	}
}
