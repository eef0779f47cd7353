package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"actionrec/video"
)

// Roots are the folders that a worker may touch, with their links resolved.
type Roots []string

// NewRoots takes folders that exist.
func NewRoots(dirs []string) (roots Roots, err error) {
	for _, dir := range dirs {
		if info, err := os.Stat(dir); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("%s: a root must be a folder", dir)
		}
		resolved, err := resolve(dir)
		if err != nil {
			return nil, err
		}
		roots = append(roots, resolved)
	}
	return roots, nil
}

// resolve follows the links in as much of a path as exists. An [os.Root] cannot stand in for it:
// that refuses every absolute link, and any link from one root to another, and data sets are full of both.
func resolve(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err == nil {
		return filepath.Abs(resolved)
	}
	// A link to nothing would be followed by a write.
	if _, linkErr := os.Lstat(path); linkErr == nil || !errors.Is(err, fs.ErrNotExist) || path != filepath.Clean(path) {
		return "", err
	}
	parent, err := resolve(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

func (r Roots) check(paths ...string) error {
	for _, path := range paths {
		resolved, err := resolve(path)
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(r, func(root string) bool {
			below, err := filepath.Rel(root, resolved)
			return err == nil && filepath.IsLocal(below)
		}) {
			return fmt.Errorf("%s is outside the worker's roots", path)
		}
	}
	return nil
}

// allow checks a folder's frames too, since each may be a link.
func (r Roots) allow(path string) error {
	err := r.check(path)
	if err != nil {
		return err
	}
	frames, _ := video.FrameNames(path) // a file has none
	for i := 0; i < len(frames) && err == nil; i++ {
		err = r.check(filepath.Join(path, frames[i]))
	}
	return err
}

// checkTree checks a folder, and every link below it that a write could follow.
func (r Roots) checkTree(dir string) error {
	if err := r.check(dir); err != nil {
		return err
	}
	return filepath.WalkDir(dir+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ESTALE): // other workers are at work
			return nil
		case err == nil && entry.Type()&fs.ModeSymlink != 0:
			return fmt.Errorf("%s is a link, which may lead outside the worker's roots", path)
		}
		return err
	})
}
