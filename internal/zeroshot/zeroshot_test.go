package zeroshot

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"actionrec/cnn"
	"actionrec/internal/engine"
	"actionrec/internal/env"
	"actionrec/internal/reference"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/models"
)

func TestTokensEqualHuggingFaces(t *testing.T) {
	var want map[string][]int
	must(0, json.Unmarshal(must(os.ReadFile("testdata/tokens.json")), &want))
	texts := slices.Collect(maps.Keys(want))
	for i, got := range must(tokenise(t.Context(), models.Store{}, texts)) {
		const end = 49407
		if all := want[texts[i]]; !slices.Equal(got, all[:1+slices.Index(all, end)]) {
			t.Errorf("%q: %v, not %v", texts[i], got, all)
		}
	}
	if len(Kinetics400()) != 400 || CheckLabels(Kinetics400()) != nil {
		t.Error("the Kinetics names are not 400 good labels")
	}
}

// storeWithNoLabels shares the user's weights and graphs, and has embedded nothing yet.
func storeWithNoLabels(t *testing.T) models.Store {
	store, graphs := models.Store{Dir: must(models.Store{}.Folder()), Cache: t.TempDir()}, filepath.Join(must(env.Cache()), "graphs")
	must(0, os.MkdirAll(graphs, 0o777))
	must(0, os.Symlink(graphs, filepath.Join(store.Cache, "graphs")))
	return store
}

func TestLogitsMatchTransformers(t *testing.T) {
	want := reference.Load(t, "testdata/xclip.safetensors")
	blocks, pixels := reference.Seeded("frames", 8*3*14*14, 0, 2), cnn.Image{Channels: 3, Height: 224, Width: 224}
	for i := range 8 * 3 * 224 * 224 {
		pixels.Values = append(pixels.Values, blocks[i/224/16*14+i%224/16])
	}
	layers := []string{models.XCLIPVideo, models.XCLIPPatches, models.XCLIPFrames}
	must(0, models.Store{}.Download(t.Context(), xclip()))
	net := must(engine.NetworkSpec{Network: xclip(), Layers: layers}.Open(must(models.Store{}.ONNXFile(t.Context(), xclip(), layers, nil))))
	defer net.Close()
	var window [][][]float32
	for _, values := range must(net.Run(&pixels)) {
		window = append(window, slices.Collect(slices.Chunk(values, len(values)/8)))
	}
	if cosine := vec.Cosine(slices.Concat(window[2]...), want["frames"].Values); cosine < 0.9999 {
		t.Errorf("the frames' features have cosine %f", cosine)
	}
	store := storeWithNoLabels(t)
	for name, prompts := range map[string]bool{"logits": true, "plain logits": false} {
		l := must(New(t.Context(), []string{"juggling", "push ups", "walking a dog", "Playing the violin, badly"}, Options{Options: engine.Options{Store: store}, Prompts: prompts}))
		defer l.Close()
		var got []float32
		for _, logit := range must(l.logits(t.Context(), window))[:4] {
			got = append(got, float32(logit))
		}
		if vec.Cosine(got, want[name].Values) < 0.9999 || reference.Distance(got, want[name].Values) > 0.01 {
			t.Errorf("%s: %v, not %v", name, got, want[name].Values)
		}
	}
}

func TestBadLabelsAreNamed(t *testing.T) {
	for want, labels := range map[string][]string{
		"there are 0":        nil,
		"label 2 is empty":   {"a", " \u00a0"},
		"is repeated":        {"Push  Ups", "push ups"},
		"not UTF-8":          {"caf\xe9"},
		"takes 75 tokens":    {strings.Repeat("go ", 76)},
		"cannot be one":      {learn.Unknown},
		"is too long":        {strings.Repeat("a", 1<<20)},
		"must be 1 to 10000": make([]string, MaxLabels+1),
	} {
		if _, err := New(t.Context(), labels, Options{}); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 200 {
			t.Errorf("got %.300v, want %q", err, want)
		}
	}
	must(tokenise(t.Context(), models.Store{}, []string{strings.Repeat("go ", 75)}))
}

func TestASecondRunNeedsNoTextNetwork(t *testing.T) {
	labels, e := []string{"a zebra", "two zebras grazing"}, embedder{must(engine.New(engine.Options{Store: storeWithNoLabels(t)}))}
	want := must(e.cached(t.Context(), labels))
	e.Close()
	t.Setenv("HF_HUB_OFFLINE", "1")
	e = embedder{must(engine.New(engine.Options{Store: models.Store{Dir: t.TempDir(), Cache: e.Store.Cache}}))}
	must(0, os.Remove(filepath.Join(e.Store.Cache, "graphs"))) // so that there is no network to load
	if got := must(e.cached(t.Context(), labels)); !reflect.DeepEqual(got, want) {
		t.Error("the cache was not used")
	}
	if _, err := e.cached(t.Context(), labels[:1]); err == nil || !strings.Contains(err.Error(), "models pull xclip") {
		t.Errorf("new labels with no tokenizer: %v", err)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
