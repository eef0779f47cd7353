// Package atomicfile writes files that are either whole or untouched, and leaves nothing behind when the process is killed.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// A Draft is a file that is being written. It has no name until it is committed, so the kernel drops it
// when the process dies. File systems that cannot do that, such as NFS, get a hidden one that the next draft reuses.
type Draft struct {
	*os.File
	target, hiddenName string
}

// NewDraft starts a file that is to replace path. The caller must discard it, committed or not.
func NewDraft(path string) (*Draft, error) {
	file, err := openUnnamed(filepath.Dir(path))
	if errors.Is(err, errors.ErrUnsupported) {
		return newHiddenDraft(path)
	}
	return &Draft{File: file, target: path}, err
}

func newHiddenDraft(path string) (*Draft, error) {
	name := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".actionrec-draft")
	for {
		file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|unix.O_NOFOLLOW, 0o666)
		if err != nil {
			return nil, err
		}
		_ = unix.Flock(int(file.Fd()), unix.LOCK_EX) // a file system without locks still serves a lone writer
		opened, err := file.Stat()
		// The writer before may have committed this very file while we waited.
		if named, _ := os.Stat(name); err != nil || os.SameFile(opened, named) {
			return &Draft{file, path, name}, cmp.Or(err, file.Truncate(0))
		}
		file.Close()
	}
}

// Commit gives the draft its name, and the permissions of the file that it replaces.
func (d *Draft) Commit() error {
	if old, err := os.Lstat(d.target); err == nil && old.Mode().IsRegular() {
		_ = d.Chmod(old.Mode().Perm()) // some file systems have none
	}
	if err := d.Sync(); err != nil {
		return err
	}
	if d.hiddenName == "" {
		// A link cannot replace a file, so the draft has a name of its own for an instant.
		name := filepath.Join(filepath.Dir(d.target), ".actionrec-"+rand.Text())
		if err := link(d.File, name); err != nil {
			return err
		}
		d.hiddenName = name
	}
	err := os.Rename(d.hiddenName, d.target)
	if err == nil {
		d.hiddenName = ""
	}
	return err
}

// Discard closes the draft, and drops it unless it was committed.
func (d *Draft) Discard() {
	if d.hiddenName != "" {
		os.RemoveAll(d.hiddenName)
	}
	d.Close()
}

// Write replaces path with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error {
	draft, err := NewDraft(path)
	if err != nil {
		return err
	}
	defer draft.Discard()
	if err := fill(draft); err != nil {
		return err
	}
	return draft.Commit()
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error { return Write(path, Bytes(data)) }

// Bytes returns a fill that writes data.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// Try reports why path cannot be written, and changes nothing.
func Try(path string) error {
	draft, err := NewDraft(path)
	if err == nil {
		draft.Discard()
	}
	return cmp.Or(errors.Unwrap(err), err) // without the draft's name
}
