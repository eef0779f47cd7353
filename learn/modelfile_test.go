package learn

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"actionrec/models"
	"actionrec/recipe"
	"actionrec/video"
)

const format1, format2, sampleClip = "../testdata/format1.model", "../testdata/format2.model", "../testdata/leftwards.mp4"

func TestSavingLosesNothing(t *testing.T) {
	for _, m := range []*Model{must(Bundled()), must(LoadModel(format1)), must(LoadModel(format2))} {
		m.content.Classes[0] = "caf\xe9" // a folder named in Latin-1
		path := filepath.Join(t.TempDir(), "my.model")
		must(0, m.Save(path))
		must(0, m.Save(path))
		if !reflect.DeepEqual(must(LoadModel(path)), m) {
			t.Error("the model changed")
		}
	}
}

func TestTheBundledModelIsSmallAndHasTheDefaultRecipe(t *testing.T) {
	if m := must(Bundled()); len(models.Bundled) > 6e6 || !reflect.DeepEqual(m.Recipe(), recipe.Default()) {
		t.Errorf("it has %d bytes, or an old recipe: run `make bundled`", len(models.Bundled))
	}
}

func TestBadModelsAreRefusedByName(t *testing.T) {
	good, path := must(os.ReadFile(format1)), filepath.Join(t.TempDir(), "my.model")
	refused := func(data []byte, want error) {
		t.Helper()
		must(0, os.WriteFile(path, data, 0o666))
		if _, err := LoadModel(path); !errors.Is(err, want) || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	changed := func(i int) []byte {
		data := slices.Clone(good)
		data[i] ^= 4
		return data
	}
	refused(nil, ErrNotModel)
	refused(must(os.ReadFile(sampleClip)), ErrNotModel)
	refused(changed(len(modelMagic)), ErrNewerModel)
	refused(append(slices.Clone(good), 0), ErrDamagedModel)
	refused(good[:headerSize], ErrDamagedModel)
	random := rand.New(rand.NewPCG(1, 0))
	for range 30 {
		i := headerSize + random.IntN(len(good)-headerSize)
		refused(changed(i), ErrDamagedModel)
		refused(good[:i], ErrDamagedModel)
	}
}

func TestSavingReplacesOnlyModels(t *testing.T) {
	m, dir := must(LoadModel(format1)), t.TempDir()
	holiday := filepath.Join(dir, "holiday.mp4")
	must(0, os.WriteFile(holiday, must(os.ReadFile(sampleClip)), 0o666))
	for _, path := range []string{holiday, dir, filepath.Join(dir, "no", "my.model")} {
		if err := m.Save(path); err == nil || !strings.HasPrefix(err.Error(), path+": ") {
			t.Errorf("%s: got %v", path, err)
		}
	}
	if !bytes.Equal(must(os.ReadFile(holiday)), must(os.ReadFile(sampleClip))) || len(must(os.ReadDir(dir))) != 1 {
		t.Error("the folder changed")
	}
}

// A checksum does not stop a crafted file, so whatever decodes must also classify without a panic.
func FuzzModelContent(f *testing.F) {
	features := func(x float32) *recipe.Features { return &recipe.Features{Bags: [][][]float32{{{x, 1}}, {{1, x}}}} }
	for _, choices := range everyMethod {
		choices.Float, choices.Motion, choices.Samples = true, recipe.NoStream, 2
		set := NewTrainingSet(must(choices.Recipe(f.Context(), models.Store{})), NegativeBag{Bags: features(0).Bags}, nil)
		set.Add(video.Clip{Label: "a"}, features(1), false)
		set.Add(video.Clip{Label: "b"}, features(2), false)
		m, _, err := set.Fit(f.Context())
		path := filepath.Join(f.TempDir(), "seed.model")
		must(0, must(m, err).Save(path))
		file := must(os.ReadFile(path))
		f.Add(file[headerSize : len(file)-32])
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		m, err := decodeModel(payload)
		if err != nil {
			return
		}
		if result, err := m.Classify(features(3)); err == nil && len(result.Top) != len(m.Classes()) {
			t.Errorf("%+v", result)
		}
	})
}

func TestTheBundledModelIsAWholeFile(t *testing.T) {
	if _, err := ReadModel(strings.NewReader(models.Bundled)); err != nil {
		t.Error(err)
	}
}

func TestAModelThatWouldNotLoadReplacesNothing(t *testing.T) {
	m, path := must(LoadModel(format1)), filepath.Join(t.TempDir(), "my.model")
	must(0, m.Save(path))
	m.content.Streams[0].Statistics.Mean[0] = float32(math.NaN())
	if err := m.Save(path); err == nil || !strings.Contains(err.Error(), "not written") {
		t.Errorf("got %v", err)
	}
	must(LoadModel(path))
}
