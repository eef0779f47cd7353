package models

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nlpodyssey/safetensors"
)

func TestDownloadAsksForTheCommitWithTheToken(t *testing.T) {
	const pinned, branch = "/timm/vgg16.tv_in1k/resolve/b8d8aa2dd860af9233c8c67385a8097fd6c35d3f/model.safetensors", "/timm/vgg16.tv_in1k/resolve/main/model.safetensors"
	for held, want := range map[string][]string{pinned: {pinned}, branch: {pinned, branch}} {
		var asked []string
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if asked = append(asked, r.URL.Path); r.URL.Path != held || r.Header.Get("Authorization") != "Bearer hf_secret" {
				w.WriteHeader(http.StatusNotFound)
			}
			whole(w, []byte("weights"))
		}))
		t.Setenv("HF_ENDPOINT", server.URL)
		t.Setenv("HF_HUB_OFFLINE", "")
		t.Setenv("HF_TOKEN", "hf_secret\n")
		store := Store{Dir: t.TempDir()}
		listed, _ := Listed("vgg16")
		listed.Digest = digestOf([]byte("weights"))
		must(0, store.Download(t.Context(), listed.Network))
		listed.Digest = digestOf(nil) // a file that is present is not read
		must(0, store.Download(t.Context(), listed.Network))
		if server.Close(); !slices.Equal(asked, want) || string(must(os.ReadFile(must(store.Path(listed.Network))))) != "weights" {
			t.Errorf("asked for %q, not %q", asked, want)
		}
	}
	for _, listed := range Catalogue() {
		if (len(listed.Commit) == 40) != (listed.Digest != "") {
			t.Errorf("%s: a commit needs a digest, and a digest a commit", listed.Name)
		}
	}
}

func TestOnlyWeightsPassWhereNoDigestIsKnown(t *testing.T) {
	weights := serialise(randomTensors("random-vgg16"), "", safetensors.F32)
	for body, cause := range map[string]string{
		"<!DOCTYPE html><title>Sign in</title>": "web page", `{"error": "no such file"}`: "web page",
		"": "not a valid safetensors", string(weights[:len(weights)-1]): "not a valid safetensors",
	} {
		store, _, _ := hub(t, func(w http.ResponseWriter, _ []byte) { whole(w, []byte(body)) })
		listed, _ := Listed("resnet152")
		path := must(store.Path(listed.Network))
		if _, err := store.Find(t.Context(), "resnet152"); err == nil || !strings.Contains(err.Error(), cause) || len(must(os.ReadDir(filepath.Dir(path)))) > 0 {
			t.Errorf("%.20q was kept, or gave %v", body, err)
		}
		must(0, os.WriteFile(path, []byte(body), 0o666))
		_, findErr := store.Find(t.Context(), "resnet152")
		for _, err := range []error{findErr, store.Check(listed.Network)} {
			if err == nil || !strings.HasPrefix(err.Error(), path+": damaged") || !strings.Contains(err.Error(), cause) {
				t.Errorf("%.20q, saved earlier, gave %v", body, err)
			}
		}
	}
}

func TestAnotherNetworksAbandonedDownloadIsRemoved(t *testing.T) {
	store, n, _ := hub(t, whole)
	abandoned := filepath.Join(store.Dir, "microsoft/xclip-base-patch32/.model.safetensors.partial")
	must(0, os.MkdirAll(filepath.Dir(abandoned), 0o777))
	must(0, os.WriteFile(abandoned, []byte("a start"), 0o666))
	must(0, os.Chtimes(abandoned, time.Time{}, time.Now().AddDate(0, 0, -8)))
	must(0, store.Download(t.Context(), n))
	if _, err := os.Stat(abandoned); err == nil {
		t.Error("it is still there")
	}
}
