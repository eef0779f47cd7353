package models

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nlpodyssey/safetensors"
)

type countingMeter struct{ bytes int }

func (m *countingMeter) Write(p []byte) (int, error) { m.bytes += len(p); return len(p), nil }
func (m *countingMeter) Close() error                { return nil }

// hub serves weights for "vgg16" from a local mirror.
func hub(t *testing.T, serve func(w http.ResponseWriter, weights []byte)) (Store, Network, *atomic.Int32) {
	weights := serialise(randomTensors("random-vgg16"), "", safetensors.F32)
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if !strings.HasPrefix(r.URL.Path, "/timm/") || !strings.HasSuffix(r.URL.Path, "/model.safetensors") {
			t.Errorf("request for %s", r.URL.Path)
		}
		serve(w, weights)
	}))
	t.Cleanup(server.Close)
	t.Setenv("HF_ENDPOINT", server.URL+"/")
	t.Setenv("HF_HUB_OFFLINE", "")
	listed, _ := Listed("vgg16")
	listed.Digest = digestOf(weights)
	return Store{Dir: t.TempDir(), Cache: t.TempDir()}, listed.Network, requests
}

func whole(w http.ResponseWriter, weights []byte) { _, _ = w.Write(weights) }

func TestWeightsAreFetchedOnceAndThenWorkOffline(t *testing.T) {
	store, n, requests := hub(t, whole)
	var meter countingMeter
	store.Progress = func(string, int64) io.WriteCloser { return &meter }
	if _, err := store.ONNXFile(t.Context(), n, []string{"fc6"}, nil); !errors.Is(err, ErrNotDownloaded) {
		t.Errorf("before the download: %v", err)
	}
	must(0, store.Download(t.Context(), n))
	first := must(store.ONNXFile(t.Context(), n, []string{"fc6"}, nil))
	t.Setenv("HF_HUB_OFFLINE", "1")
	second := must(store.ONNXFile(t.Context(), n, []string{"fc7"}, nil))
	if size := must(os.Stat(must(store.Path(n)))).Size(); requests.Load() != 1 || first == second || int64(meter.bytes) != size {
		t.Errorf("%d requests, graphs %s and %s, %d of %d bytes shown", requests.Load(), first, second, meter.bytes, size)
	}
}

func TestBadDownloadsLeaveNothing(t *testing.T) {
	for want, serve := range map[string]func(http.ResponseWriter, []byte){
		"wrong checksum": func(w http.ResponseWriter, weights []byte) { whole(w, weights[1:]) },
		"404":            func(w http.ResponseWriter, _ []byte) { w.WriteHeader(http.StatusNotFound) },
	} {
		store, n, _ := hub(t, serve)
		if _, err := store.Weights(t.Context(), n); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if left, _ := os.ReadDir(filepath.Dir(must(store.Path(n)))); len(left) > 0 {
			t.Errorf("%s: left %v", want, left)
		}
	}
}

func TestOfflineAndDamagedWeightsAreNamed(t *testing.T) {
	store, n, requests := hub(t, whole)
	path := must(store.Path(n))
	t.Setenv("HF_HUB_OFFLINE", "TRUE")
	if _, err := store.Weights(t.Context(), n); err == nil || !strings.Contains(err.Error(), path+" is missing") {
		t.Errorf("offline: %v", err)
	}
	must(0, os.MkdirAll(filepath.Dir(path), 0o777))
	must(0, os.WriteFile(path, []byte("the user's own"), 0o666))
	if _, err := store.Weights(t.Context(), n); err == nil || !strings.Contains(err.Error(), path+": damaged") {
		t.Errorf("damaged: %v", err)
	}
	if requests.Load() != 0 || string(must(os.ReadFile(path))) != "the user's own" {
		t.Error("the file was fetched or replaced")
	}
}

func TestAnUnpinnedNetworkGetsTheDigestOfItsDownload(t *testing.T) {
	store, served, _ := hub(t, whole)
	if n := must(store.Find(t.Context(), "resnet152")); n.Digest != served.Digest {
		t.Errorf("digest %q", n.Digest)
	}
}

func TestImportingANameAgainKeepsTheOldWeights(t *testing.T) {
	store := Store{Dir: t.TempDir(), Cache: t.TempDir()}
	var versions []Network
	for _, prefix := range []string{"", "module."} {
		file := serialise(randomTensors("random-vgg16"), prefix, safetensors.F32)
		n := must(Describe(file))
		n.Name, n.Mean, n.Std = "mine", []float32{0}, []float32{1}
		must(0, store.Add(n, file))
		versions = append(versions, n)
	}
	must(store.Weights(t.Context(), versions[0]))
	if found := must(store.Find(t.Context(), "mine")); found.Digest != versions[1].Digest {
		t.Error("the name does not lead to the newer weights")
	}
	for _, name := range []string{"../mine", "resnet50", "", "a:b"} {
		if versions[0].Name = name; store.Add(versions[0], nil) == nil {
			t.Errorf("name %q passes", name)
		}
	}
}
