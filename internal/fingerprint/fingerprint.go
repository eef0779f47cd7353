// Package fingerprint recognises a clip by its content, whatever it is called and wherever it has moved.
package fingerprint

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"actionrec/internal/diskcache"
	"actionrec/video"
)

// Of returns a short digest of some values. Models store these, so it must never change.
func Of(parts ...any) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return binary.LittleEndian.Uint64(sum[:])
}

// Quick reads only a file's size and both its ends. Of a folder it reads the middle frame.
func Quick(path string) uint64 {
	file := path
	if names, _ := video.FrameNames(path); len(names) > 0 {
		file = filepath.Join(path, names[len(names)/2])
	}
	info, err := os.Stat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return Of("unreadable", path)
	}
	const end = 1 << 14
	hash := sha256.New()
	if opened, err := os.Open(file); err == nil {
		defer opened.Close()
		// What cannot be read here fails to decode too, and is reported then.
		_, _ = io.Copy(hash, io.MultiReader(io.NewSectionReader(opened, 0, end), io.NewSectionReader(opened, max(info.Size()-end, 0), end)))
	}
	return Of("content", fmt.Sprint(info.Size()), hash.Sum(nil))
}

// A Reader digests every byte of a clip, and reads each once while it stays unchanged. It is safe for concurrent use.
type Reader struct {
	Remember *diskcache.Cache // if set, keeps the digests for later runs
	digests  sync.Map         // of func() (string, error), by a digest of the files' states
}

// Whole returns the SHA-256, in hex, of a file or of a folder's frames.
func (r *Reader) Whole(path string) (string, error) {
	files, states := []string{path}, sha256.New()
	if names, _ := video.FrameNames(path); len(names) > 0 {
		files = nil
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil || !info.Mode().IsRegular() {
			return "", fmt.Errorf("%s: is not a file that can be read", file)
		}
		state := info.Sys().(*syscall.Stat_t)
		fmt.Fprintln(states, state.Dev, state.Ino, info.Size(), info.ModTime().UnixNano(), state.Ctim)
	}
	key := fmt.Sprintf("%x", states.Sum(nil))
	digest, _ := r.digests.LoadOrStore(key, sync.OnceValues(func() (string, error) { return r.read(key, files) }))
	return digest.(func() (string, error))()
}

func (r *Reader) read(key string, files []string) (string, error) {
	if known := r.Remember.Get(key); known != nil {
		return string(known), nil
	}
	hash := sha256.New()
	for _, name := range files {
		file, err := os.Open(name)
		if err == nil {
			_, err = io.Copy(hash, file)
			file.Close()
		}
		if err != nil {
			return "", err
		}
	}
	digest := fmt.Sprintf("%x", hash.Sum(nil))
	r.Remember.Put(key, []byte(digest))
	return digest, nil
}
