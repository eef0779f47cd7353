package actionrec

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"testing"
)

// These were written by `actionrec train testdata/clips --frames resnet18 --samples 4`, the second with
// `--pooling svmp+nsvmp --refine --graph mda`, the third with `--motion none --pooling mean`, and the fourth with the recipe
// that follows the action. They must never be replaced.
const format1, format2, format3, format4 = "testdata/format1.model", "testdata/format2.model", "testdata/format3.model", "testdata/format4.model"

func TestEveryFormatStillOpensAndAnswers(t *testing.T) {
	for path, probability := range map[string]float64{format1: 0.948, format2: 0.927, format3: 0.932, format4: 0.939} {
		model := must(LoadModel(path))
		if r := model.Recipe(); r.NearKeyFrames != (path == format3 || path == format4) || r.Follow != (path == format4) {
			t.Errorf("%s: its samples have moved", path)
		}
		recognizer := must(NewRecognizer(model, Options{}))
		defer recognizer.Close()
		if got := must(recognizer.Classify(t.Context(), sampleClip)); got.Label != "left" || math.Abs(got.Top[0].Probability-probability) > 0.03 {
			t.Errorf("%s: %+v", path, got)
		}
	}
}

func TestFoldersOfFormat1FeaturesAreStillResumed(t *testing.T) {
	m, dir := must(LoadModel(format1)), t.TempDir()
	must(ExtractTo(t.Context(), dir, ExtractJob{Recipe: m.Recipe(), Model: m}, Clips(sampleClip), BulkOptions{}))
	// The digest is the one that the release of that format wrote.
	if settings := must(os.ReadFile(filepath.Join(dir, ".actionrec/features/settings.json"))); !bytes.Contains(settings, []byte("f35a4ee9b20d7644dda9b2b67d5a6afb")) {
		t.Errorf("%.80s", settings)
	}
}
