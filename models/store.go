package models

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"actionrec/internal/env"
	"actionrec/internal/onnx"
)

// A Store keeps weights, and the graphs built from them. The zero value follows
// ACTIONREC_MODELS, ACTIONREC_CACHE, HF_ENDPOINT, HF_TOKEN and HF_HUB_OFFLINE.
type Store struct {
	// Dir holds weights: those of the catalogue as REPOSITORY/model.safetensors, and imported ones under imported/.
	Dir string
	// Cache holds built graphs, and labels' embeddings.
	Cache string
	// Progress, if set, returns a writer that is shown a download's bytes. The size is -1 when unknown.
	Progress func(name string, size int64) io.WriteCloser
}

// Folder returns where the weights are kept.
func (s Store) Folder() (string, error) {
	if dir := cmp.Or(s.Dir, env.Models()); dir != "" {
		return filepath.Clean(dir), nil
	}
	cache, err := s.cache()
	return filepath.Join(cache, "models"), err
}

// Path returns where a network's weights are, or would be.
func (s Store) Path(n Network) (string, error) {
	dir, err := s.Folder()
	if n.Imported {
		// By digest, so that importing a name again leaves older models working.
		return filepath.Join(dir, "imported", n.Digest+"."+n.Format), err
	}
	listed, _ := Listed(n.Name)
	return filepath.Join(dir, listed.Repository, weightsFile), err
}

const weightsFile = "model.safetensors"

// Has reports whether a network's weights are present: all of them, or at least those that the given layers need.
func (s Store) Has(n Network, layers ...string) bool {
	weights, err := s.assetFor(n, layers)
	return err == nil && weights.present()
}

// Weights returns a network's file, downloaded if need be, and checked against its digest if it has one.
// Given layers, it may hold zeros for the tensors that they do not need.
func (s Store) Weights(ctx context.Context, n Network, layers ...string) ([]byte, error) {
	weights, err := s.assetFor(n, layers)
	if err != nil {
		return nil, err
	}
	return s.read(ctx, weights)
}

// Tokenizer returns X-CLIP's tokenizer.json, as [Store.Weights] does its weights.
func (s Store) Tokenizer(ctx context.Context) ([]byte, error) {
	tokenizer, err := s.tokenizerAsset()
	if err != nil {
		return nil, err
	}
	return s.read(ctx, tokenizer)
}

func (s Store) read(ctx context.Context, a asset) ([]byte, error) {
	if err := s.download(ctx, a); err != nil {
		return nil, err
	}
	if a.spans != nil {
		data, digest, err := a.readPart()
		if err != nil {
			return nil, err
		}
		return data, a.damaged(a.checkDigest(digest))
	}
	data, err := os.ReadFile(a.path)
	if err != nil {
		return nil, err
	}
	if a.digest == "" {
		err = checkWeights(data)
	} else {
		err = a.checkDigest(digestOf(data))
	}
	if err != nil {
		return nil, a.damaged(err)
	}
	return data, nil
}

func (a asset) checkDigest(got string) error {
	if got != a.digest {
		return fmt.Errorf("SHA-256 %.12s, expected %.12s", got, a.digest)
	}
	return nil
}

// damaged names the file of a failed check, and what to do. It passes nil on.
func (a asset) damaged(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("%s: damaged, or not the %s of %s (%w); remove it and try again", a.path, a.what, a.network.Name, cause)
}

// Check reads a network's weights, without downloading them, and reports damage.
func (s Store) Check(n Network) error {
	weights, err := s.weightsAsset(n)
	if err != nil {
		return err
	}
	file, err := os.Open(weights.path)
	if err != nil {
		return err
	}
	defer file.Close()
	if n.Digest == "" {
		return weights.damaged(checkWeightsFile(weights.path))
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return err
	}
	return weights.damaged(weights.checkDigest(fmt.Sprintf("%x", sum.Sum(nil))))
}

func digestOf(pieces ...[]byte) string {
	sum := sha256.New()
	for _, piece := range pieces {
		sum.Write(piece)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// Find returns the built-in or imported network of that name. A built-in one with
// no pinned digest is downloaded first, and gets the digest of what arrived.
func (s Store) Find(ctx context.Context, name string) (Network, error) {
	listed, ok := Listed(name)
	if !ok {
		return s.findImported(name)
	}
	if listed.Digest == "" {
		data, err := s.Weights(ctx, listed.Network)
		if err != nil {
			return Network{}, err
		}
		listed.Digest = digestOf(data)
	}
	return listed.Network, nil
}

// ErrNotDownloaded means that [Store.Download] must come first.
var ErrNotDownloaded = errors.New("the weights have not been downloaded")

// ONNXFile returns the path of a file whose outputs are the given layers, building it on first use. With ranges
// it is 8-bit, and without them float. It only computes: where it would have to download, it returns [ErrNotDownloaded].
func (s Store) ONNXFile(ctx context.Context, n Network, layers []string, ranges Ranges) (string, error) {
	key := []any{n.Digest, n.Channels, layers, ranges}
	if len(n.Averages) > 0 {
		key = append(key, n.Averages)
	}
	path, err := s.cachePath("graphs", n.Name+"-%s.onnx", key)
	weights := strings.TrimSuffix(path, ".onnx") + ".weights"
	if err != nil || (intact(path) && intact(weights)) {
		return path, err
	}
	if !s.Has(n, layers...) {
		return "", fmt.Errorf("network %s: %w", n.Name, ErrNotDownloaded)
	}
	// The weights may be most of a gigabyte, which the next graph would otherwise add to.
	defer debug.FreeOSMemory()
	data, err := s.Weights(ctx, n, layers...)
	if err != nil {
		return "", err
	}
	err = writeChecked(path, func(graph io.Writer) error {
		return writeChecked(weights, func(large io.Writer) error {
			return writeGraph(onnx.Files{Model: graph, Weights: large, WeightsName: filepath.Base(weights)}, data, n, layers, ranges)
		})
	})
	if err != nil {
		return "", fmt.Errorf("network %s: %w", n.Name, err)
	}
	return path, nil
}

// WriteONNX writes the graph that [Store.ONNXFile] caches, as one file, given the file of the network's weights.
func WriteONNX(out io.Writer, file []byte, n Network, layers []string, ranges Ranges) error {
	return writeGraph(onnx.Files{Model: out}, file, n, layers, ranges)
}

func writeGraph(out onnx.Files, file []byte, n Network, layers []string, ranges Ranges) error {
	if n.Format == Safetensors {
		w, err := parseWeights(file)
		if err == nil {
			_, err = build(out, w, n.Channels, layers, ranges)
		}
		return err
	}
	if _, err := out.Model.Write(file); err != nil {
		return err
	}
	// A copy can be an output whether or not its source already is one.
	graph := onnx.Extend(out.Model)
	for _, layer := range layers {
		if average, needed := n.Averages[layer]; needed {
			graph.Output(average.add(graph, n.Output(layer), layer))
		} else {
			graph.Output(graph.Node("Identity", n.Output(layer), []string{layer}))
		}
	}
	return graph.Flush()
}

// Output returns the name of a layer in the network's graphs.
func (n Network) Output(layer string) string {
	if n.Format == ONNX {
		return "actionrec/" + layer
	}
	return layer
}

// Activations lists the tensors whose [Ranges] an 8-bit graph of all a network's layers needs.
// [Store.ONNXFile] takes their names as it does layers.
func (s Store) Activations(ctx context.Context, n Network) ([]string, error) {
	data, err := s.Weights(ctx, n)
	if err != nil {
		return nil, err
	}
	w, err := parseWeights(data)
	if err != nil {
		return nil, err
	}
	return build(onnx.Files{Model: io.Discard}, w, n.Channels, n.Layers, nil)
}
