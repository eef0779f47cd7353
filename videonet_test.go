package actionrec

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"actionrec/internal/engine"
	"actionrec/internal/reference"
	"actionrec/internal/testclip"
)

// seededFrames writes the eight frames that scripts/references gave PyTorch.
func seededFrames(t *testing.T) string {
	const side = 32
	dir, values := t.TempDir(), reference.Seeded("frames", 8*side*side*3, 1, 1)
	for i := range 8 {
		frame := image.NewNRGBA(image.Rect(0, 0, side, side))
		for at := range frame.Pix {
			if frame.Pix[at] = 255; at%4 < 3 {
				frame.Pix[at], values = uint8(127.5*values[0]), values[1:]
			}
		}
		var file bytes.Buffer
		must(0, png.Encode(&file, frame))
		must(0, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%d.png", i)), file.Bytes(), 0o666))
	}
	return dir
}

func TestVideoNetworksGivePyTorchsFeatures(t *testing.T) {
	store, frames, want := newStore(t), seededFrames(t), reference.Load(t, "testdata/videonets/pytorch.safetensors")
	for _, spec := range []engine.Import{{Name: "r2plus1d", Length: 8}, {Name: "videomae", Stride: 2}} {
		spec.Path = "testdata/videonets/" + spec.Name + ".onnx"
		must(engine.ImportNetwork(spec, store))
		got, _ := firstFeature(t, store, Choices{Frames: spec.Name, Flow: NoStream}, frames)
		if len(got) != 12 || reference.Distance(got, want[spec.Name].Values) > 1e-4 {
			t.Errorf("%s: got %v, want %v", spec.Name, got, want[spec.Name].Values)
		}
	}
}

func TestAVideoNetworkReadsFlowWithItsChannelsBeforeTime(t *testing.T) {
	store := newStore(t)
	must(engine.ImportNetwork(engine.Import{Name: "means", Path: "testdata/videonets/flowmeans.onnx", Stride: 2, Std: []float32{1}}, store))
	video := write(t, testclip.Clip{Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 0.2, -0.2)})
	got, recipe := firstFeature(t, store, Choices{Frames: NoStream, Flow: "means", FlowPreset: "fast", Motion: NoStream}, video)
	for i, mean := range got {
		if goesRight := i < 4; (mean > 0) != goesRight || math.Abs(float64(mean)) < 0.5 || len(got) != 8 || recipe.Flow.Pairs != 7 {
			t.Fatalf("got %v from %d pairs, want four of x to the right, then four of y upwards", got, recipe.Flow.Pairs)
		}
	}
}
