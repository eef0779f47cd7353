package models

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"actionrec/internal/atomicfile"
	"actionrec/internal/env"
)

// graphVersion changes whenever the builder's output does, which retires cached graphs and what they made.
const graphVersion = 3

func (s Store) cache() (string, error) {
	if s.Cache != "" {
		return s.Cache, nil
	}
	return env.Cache()
}

// cachePath puts a digest of the key in place of the name's %s.
func (s Store) cachePath(folder, name string, key []any) (string, error) {
	cache, err := s.cache()
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(append([]any{graphVersion}, key...))
	return filepath.Join(cache, folder, fmt.Sprintf(name, digestOf(text)[:16])), err
}

// Cached returns what compute makes, and keeps it in a folder of the cache for the next call with the same key.
// Keeping is only a saving: where the cache is read-only or full, the result is still returned.
func (s Store) Cached(folder string, key []any, compute func() ([]byte, error)) ([]byte, error) {
	path, pathErr := s.cachePath(folder, "%s", key)
	if pathErr == nil && intact(path) {
		if data, err := os.ReadFile(path); err == nil && len(data) >= len(checksumField(0)) {
			return data[:len(data)-len(checksumField(0))], nil
		}
	}
	data, err := compute()
	if err == nil && pathErr == nil {
		_ = writeChecked(path, func(out io.Writer) error {
			_, err := out.Write(data)
			return err
		})
	}
	return data, err
}

func writeChecked(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, func(out io.Writer) error {
		sum := crc32.NewIEEE()
		if err := write(io.MultiWriter(out, sum)); err != nil {
			return err
		}
		_, err := out.Write(checksumField(sum.Sum32()))
		return err
	})
}

// checksumField ends a cached file. In a graph it is the model's doc string, so the file stays valid ONNX.
func checksumField(sum uint32) []byte { return fmt.Appendf(nil, "\x32\x08%08x", sum) }

// intact reports whether a cached file is there and undamaged. Damaged weights would still run.
func intact(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	info, err := file.Stat()
	if err == nil {
		_, err = io.CopyN(sum, file, info.Size()-int64(len(checksumField(0))))
	}
	end, endErr := io.ReadAll(file)
	return err == nil && endErr == nil && bytes.Equal(end, checksumField(sum.Sum32()))
}
