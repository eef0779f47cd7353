package fetch

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// A partial is the start of a download, hidden beside where it will end up. It is locked while it is open.
type partial struct {
	data *os.File
	lock *flock.Flock
	size int64
	gone bool // its name may be another caller's by now
}

const (
	partialSuffix = ".partial"
	tagSuffix     = ".etag" // after the other
)

func hidden(path string) string { return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)) }

// openPartial waits until nobody else is downloading to path.
func openPartial(ctx context.Context, path string) (*partial, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	for {
		// NFS locks only a file that is open for writing.
		lock := flock.New(hidden(path)+partialSuffix, flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o666))
		if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
			return nil, err
		}
		if !holdsItsPath(lock) {
			_ = lock.Close()
			continue
		}
		data, err := os.OpenFile(lock.Path(), os.O_RDWR|os.O_APPEND, 0)
		if err != nil {
			return nil, errors.Join(err, lock.Close())
		}
		size, err := data.Seek(0, io.SeekEnd)
		if err != nil {
			return nil, errors.Join(err, data.Close(), lock.Close())
		}
		return &partial{data: data, lock: lock, size: size}, nil
	}
}

// holdsItsPath is false where the last holder renamed or removed the file just before it let go.
func holdsItsPath(lock *flock.Flock) bool {
	held, heldErr := lock.Stat()
	named, namedErr := os.Stat(lock.Path())
	return heldErr == nil && namedErr == nil && os.SameFile(held, named)
}

func (p *partial) Write(data []byte) (int, error) {
	n, err := p.data.Write(data)
	p.size += int64(n)
	return n, err
}

// tag returns the ETag that the server gave these bytes, if one was kept.
func (p *partial) tag() string {
	tag, _ := os.ReadFile(p.data.Name() + tagSuffix)
	return string(tag)
}

func (p *partial) setTag(tag string) error {
	return os.WriteFile(p.data.Name()+tagSuffix, []byte(tag), 0o666)
}

func (p *partial) dropTag() error {
	if err := os.Remove(p.data.Name() + tagSuffix); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (p *partial) empty() error {
	p.size = 0
	return errors.Join(p.data.Truncate(0), p.dropTag())
}

func (p *partial) rename(path string) error {
	err := errors.Join(p.data.Sync(), p.dropTag())
	if err == nil {
		err = os.Rename(p.data.Name(), path)
	}
	p.gone = err == nil
	return err
}

// close keeps the file only if there is something to resume.
func (p *partial) close() {
	if p.size == 0 && !p.gone {
		_ = errors.Join(p.dropTag(), os.Remove(p.data.Name())) // Sweep tries again
	}
	p.data.Close()
	_ = p.lock.Close()
}

// keptFor is how long an unfinished download waits to be resumed.
const keptFor = 7 * 24 * time.Hour

// Sweep removes what downloads to path left behind and nobody has resumed for a week. That includes
// the numbered files of release 0.3.0. It does what it can, since the folder may be read-only.
func Sweep(path string) {
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		suffix, beside := strings.CutPrefix(entry.Name(), filepath.Base(hidden(path)))
		numbered := suffix != "" && strings.Trim(suffix, "0123456789") == ""
		if !beside || (suffix != partialSuffix && !numbered) {
			continue
		}
		if info, err := entry.Info(); err != nil || time.Since(info.ModTime()) < keptFor {
			continue
		}
		lock := flock.New(filepath.Join(dir, entry.Name()), flock.SetFlag(os.O_RDWR))
		if idle, _ := lock.TryLock(); idle && holdsItsPath(lock) {
			_ = os.Remove(lock.Path() + tagSuffix)
			_ = os.Remove(lock.Path())
		}
		_ = lock.Close()
	}
}
