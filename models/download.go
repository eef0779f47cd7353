package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"actionrec/internal/env"
	"actionrec/internal/fetch"
)

// An asset is one of a network's files.
type asset struct {
	network            Network
	what, path, digest string
	spans              fetch.Spans // of the weights' file, for a [part]
}

func (a asset) present() bool {
	_, err := os.Stat(a.path)
	return err == nil
}

func (s Store) weightsAsset(n Network) (asset, error) {
	path, err := s.Path(n)
	return asset{n, "weights", path, n.Digest, nil}, err
}

func (s Store) tokenizerAsset() (asset, error) {
	const digest = "a75dc79c6ec004a7e2d346c20e0af8d29aa2b251ea356964718aef8b8f052e80"
	listed, _ := Listed(XCLIP)
	weights, err := s.Path(listed.Network)
	return asset{listed.Network, "tokenizer", filepath.Join(filepath.Dir(weights), "tokenizer.json"), digest, nil}, err
}

// Download fetches a network's weights if they are absent: all of them, or at least those
// that the given layers need. It does not read weights that are present.
func (s Store) Download(ctx context.Context, n Network, layers ...string) error {
	weights, err := s.assetFor(n, layers)
	if err != nil {
		return err
	}
	return s.download(ctx, weights)
}

func (s Store) download(ctx context.Context, a asset) error {
	s.sweep()
	n := a.network
	switch _, err := os.Stat(a.path); {
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case n.Imported:
		return fmt.Errorf("network %s is not in %s: add the file whose SHA-256 is %s with `actionrec models import`", n.Name, filepath.Dir(a.path), n.Digest)
	case env.Offline() && a.spans != nil:
		return fmt.Errorf("%s's %s are not in %s, and HF_HUB_OFFLINE is set: run `actionrec models pull %s` when online", n.Name, a.what, filepath.Dir(a.path), n.Name)
	case env.Offline():
		return fmt.Errorf("%s is missing and HF_HUB_OFFLINE is set: run `actionrec models pull %s` when online, or copy the file there", a.path, n.Name)
	}
	source := fetch.Source{Digest: a.digest, Spans: a.spans, Token: env.HubToken()}
	if a.digest == "" {
		source.Check = checkWeightsFile
	}
	if s.Progress != nil {
		source.Meter = func(size int64) io.WriteCloser { return s.Progress(n.Name+"'s "+a.what, size) }
	}
	listed, _ := Listed(n.Name)
	file := filepath.Base(a.path)
	if a.spans != nil {
		file = weightsFile
	}
	from := func(revision string) error {
		source.URL = env.Hub() + "/" + listed.Repository + "/resolve/" + revision + "/" + file
		return fetch.File(ctx, source, a.path)
	}
	err := from(cmp.Or(listed.Commit, "main"))
	if errors.Is(err, fetch.ErrNotFound) && listed.Commit != "" {
		// Some mirrors hold only the branch. The digest still admits nothing but the commit's bytes.
		err = from("main")
	}
	if err != nil {
		return fmt.Errorf("cannot download %s to %s: %w", n.Name, a.path, err)
	}
	return nil
}

// sweep clears the abandoned downloads of every network, since nobody may ask for that one again.
func (s Store) sweep() {
	for _, listed := range Catalogue() {
		if path, err := s.Path(listed.Network); err == nil {
			fetch.Sweep(path)
		}
	}
	if tokenizer, err := s.tokenizerAsset(); err == nil {
		fetch.Sweep(tokenizer.path)
		fetch.Sweep(visionPart.of(tokenizer).path)
		fetch.Sweep(textPart.of(tokenizer).path)
	}
}

// checkWeights stands in for a digest, where none is known.
func checkWeights(data []byte) error {
	_, err := parseWeights(data)
	if err != nil && len(data) > 0 && strings.HasPrefix(http.DetectContentType(data), "text/") {
		return errors.New("it is a web page or other text, such as a proxy sends, and not a safetensors file")
	}
	return err
}

func checkWeightsFile(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return checkWeights(data)
}
