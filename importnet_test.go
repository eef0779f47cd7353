package actionrec

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/internal/onnx"
	"actionrec/internal/reference"
	"actionrec/internal/testclip"
	"actionrec/models"
)

// meter writes a network whose tensors "means" and "peaks" are each channel's mean and maximum.
func meter(t *testing.T, channels int) string {
	file := must(os.Create(filepath.Join(t.TempDir(), "meter.onnx")))
	defer file.Close()
	w := onnx.Begin(onnx.Files{Model: file}, "data", channels)
	w.Node("GlobalMaxPool", "peaks", []string{"data"})
	w.Output(w.Node("GlobalAveragePool", "means", []string{"data"}))
	must(0, w.Flush())
	return file.Name()
}

func newStore(t *testing.T) models.Store { return models.Store{Dir: t.TempDir(), Cache: t.TempDir()} }

func firstFeature(t *testing.T, store models.Store, c Choices, video string) ([]float32, Recipe) {
	c.Samples = 1
	recipe := must(c.Recipe(t.Context(), store))
	return must(newExtractor(t, recipe, Options{Store: store}).Extract(t.Context(), video)).Bags[0][0], recipe
}

func TestAnImportedFrameNetworkGetsItsPreprocessing(t *testing.T) {
	store := newStore(t)
	video := testclip.FFmpeg(t, filepath.Join(t.TempDir(), "a.mp4"), "-f", "lavfi", "-i", "color=0xc86432:d=1")
	must(engine.ImportNetwork(engine.Import{Name: "caffe", Path: meter(t, 3), BGR: true, Mean: []float32{10, 20, 30}, Std: []float32{2}}, store))
	if got, _ := firstFeature(t, store, Choices{Frames: "caffe", Flow: NoStream}, video); reference.Distance(got, []float32{20, 40, 85}) > 2 {
		t.Errorf("(200, 100, 50) became %v", got)
	}
}

func TestAnImportedFlowNetworkGetsItsPairsAsGreyLevels(t *testing.T) {
	store := newStore(t)
	path := meter(t, 6)
	must(engine.ImportNetwork(engine.Import{Name: "temporal", Path: path, Layers: []string{"peaks", "means"}, Std: []float32{1}}, store))
	must(0, os.Remove(path))
	// At 341x256, the square moves 2.7 px to the right and 1 px up in 1/25 s, and covers 9% of the frame.
	video := write(t, testclip.Clip{Width: 320, Height: 240, Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 0.2, -0.1)})
	got, recipe := firstFeature(t, store, Choices{Frames: NoStream, Flow: "temporal:means"}, video)
	x, y := float32(0.09*2.73*255/40-0.5), float32(-0.09*1.02*255/40-0.5)
	if reference.Distance(got, []float32{x, y, x, y, x, y}) > 0.35 {
		t.Errorf("got %v, want (%.2f, %.2f) three times", got, x, y)
	}
	if recipe.Flow.Solver != flow.Denseflow() || recipe.Flow.Pairs != 3 || recipe.Streams[0].Ranges != nil {
		t.Errorf("recipe %+v", recipe)
	}
	if peaks, _ := firstFeature(t, store, Choices{Frames: NoStream, Flow: "temporal", CentreCrop: true}, video); peaks[0] < 15 || peaks[0] != float32(math.Round(float64(peaks[0]))) {
		t.Errorf("peaks %v", peaks)
	}
}

func TestImportedSafetensorsMatchTheBuiltInNetwork(t *testing.T) {
	store, builtIn := newStore(t), must(models.Store{}.Find(t.Context(), "resnet18"))
	want, _ := firstFeature(t, models.Store{}, Choices{Classic: true, Frames: "resnet18", Flow: NoStream, Float: true}, sampleClip)
	must(engine.ImportNetwork(engine.Import{Name: "mine", Path: must(models.Store{}.Path(builtIn))}, store))
	if got, _ := firstFeature(t, store, Choices{Frames: "mine", Flow: NoStream}, sampleClip); !reflect.DeepEqual(got, want) {
		t.Error("the features differ")
	}
}

func TestBadImportsNameTheFileAndTheCause(t *testing.T) {
	store, checkpoint := newStore(t), filepath.Join(t.TempDir(), "a.pth")
	must(0, os.WriteFile(checkpoint, []byte("PK\x03\x04 and so on"), 0o666))
	for want, spec := range map[string]engine.Import{
		"not usable as ONNX": {Name: "a", Path: sampleClip},
		"PyTorch checkpoint": {Name: "a", Path: checkpoint},
		`layers ["fc6"]`:     {Name: "a", Path: meter(t, 3), Layers: []string{"fc6"}},
		"5 channels":         {Name: "a", Path: meter(t, 5)},
		"multiply":           {Name: "a", Path: meter(t, 3), Mean: []float32{0.485, 0.456, 0.406}},
		"1 number or 10":     {Name: "a", Path: meter(t, 10), Mean: []float32{1, 2, 3}},
		"built-in":           {Name: "vgg16", Path: meter(t, 3)},
	} {
		if _, err := engine.ImportNetwork(spec, store); err == nil || !strings.HasPrefix(err.Error(), spec.Path) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if len(must(store.Imported())) > 0 {
		t.Error("a bad network was kept")
	}
}
