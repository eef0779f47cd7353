package models

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"actionrec/internal/atomicfile"
)

// Describe returns what a user's file of weights says of itself. For an ONNX file
// that is only its format and digest, since reading the rest takes a runtime.
func Describe(file []byte) (Network, error) {
	n := Network{Imported: true, Format: ONNX, Digest: digestOf(file)}
	switch {
	case len(file) == 0:
		return n, errors.New("the file is empty")
	case bytes.HasPrefix(file, []byte("PK")) || file[0] == 0x80 && len(file) > 8 && file[8] != '{':
		return n, errors.New("it is a PyTorch checkpoint or an archive; save the network as safetensors or ONNX")
	case len(file) <= 8 || file[8] != '{':
		return n, nil
	}
	w, err := parseWeights(file)
	if err != nil {
		return n, err
	}
	if w.family == xclipFamily {
		return n, fmt.Errorf("it is an X-CLIP, of which only the built-in one, %s, can be used", XCLIP)
	}
	n.Format, n.Input = Safetensors, GraphInput
	first := "conv1"
	if n.Layers = resnetLayers(); w.family == vggFamily {
		first, n.Layers, n.Width, n.Height = "features.0", vggLayers(), vggSide, vggSide
	} else if !w.has("fc.weight") {
		n.Layers = n.Layers[:1] // fine-tuned networks often keep their head elsewhere
	}
	kernel, err := w.tensor(first + ".weight")
	if err != nil || len(kernel.shape) != 4 {
		return n, fmt.Errorf("it has no first convolution %q; export this network as ONNX", first)
	}
	n.Channels = kernel.shape[1]
	return n, nil
}

const recordSuffix = ".json"

// Add keeps a copy of an imported network's file, and records it under its name.
func (s Store) Add(n Network, file []byte) error {
	if err := n.Validate(); err != nil {
		return err
	}
	if _, listed := Listed(n.Name); listed {
		return fmt.Errorf("network %q: that name is built-in", n.Name)
	}
	path, err := s.Path(n)
	if err != nil {
		return err
	}
	record, err := json.MarshalIndent(n, "", "\t")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := atomicfile.WriteBytes(path, file); err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(filepath.Dir(path), n.Name+recordSuffix), record)
}

// Imported lists the imported networks by name.
func (s Store) Imported() ([]Network, error) {
	dir, err := s.Folder()
	if err != nil {
		return nil, err
	}
	dir = filepath.Join(dir, "imported")
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var all []Network
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), recordSuffix); !ok || !validName(name) {
			continue
		}
		n, err := readRecord(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		all = append(all, n)
	}
	return all, nil
}

func readRecord(path string) (n Network, err error) {
	record, err := os.ReadFile(path)
	if err != nil {
		return n, err
	}
	if err = json.Unmarshal(record, &n); err == nil {
		err = n.Validate()
	}
	if err != nil {
		return n, fmt.Errorf("%s: damaged (%w); import the network again", path, err)
	}
	return n, nil
}

func (s Store) findImported(name string) (Network, error) {
	all, err := s.Imported()
	if err != nil {
		return Network{}, err
	}
	if i := slices.IndexFunc(all, func(n Network) bool { return n.Name == name }); i >= 0 {
		return all[i], nil
	}
	return Network{}, fmt.Errorf("no network %q: `actionrec models list` names them, and `actionrec models import NAME FILE` adds your own", name)
}
