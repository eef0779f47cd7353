package store

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"actionrec/internal/output"

	"golang.org/x/sys/unix"
)

// ErrBusy means that another process, or goroutine, is working on the entry.
var ErrBusy = errors.New("another process is working on it")

// lockByte is a name's place in the lock file.
func lockByte(name string) int64 {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return int64(hash.Sum64() >> 2)
}

// lock takes one byte of a shared file, which leaves no file for each video, and which the kernel frees when a process dies.
func (s *Store) lock(at int64, wait bool) (unlock func(), err error) {
	file, err := os.OpenFile(s.in("lock"), os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	command := unix.F_OFD_SETLK
	if wait {
		command = unix.F_OFD_SETLKW
	}
	err = unix.FcntlFlock(file.Fd(), command, &unix.Flock_t{Type: unix.F_WRLCK, Start: at, Len: 1})
	if err == nil {
		return func() { file.Close() }, nil
	}
	file.Close()
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return nil, ErrBusy
	}
	return nil, fmt.Errorf("cannot lock %s: %w", file.Name(), err)
}

// An Entry is the right to read and replace one video's results.
type Entry struct {
	Record // as found; set Label, Group, Samples and Still before Commit
	store  *Store
	origin Origin
	unlock func()
}

// Claim locks the entry of that name or, where it belongs to another video, one whose
// name ends in ~ and a digest of this video's place. The caller must release it.
func (s *Store) Claim(name string, origin Origin) (*Entry, error) {
	for name = escape(name); ; name = fmt.Sprintf("%s~%.8s", name, digest(fmt.Append(nil, origin.Place()))) {
		unlock, err := s.lock(lockByte(name), false)
		if err != nil {
			return nil, err
		}
		found, err := readRecord(s.recordPath(name))
		if err == nil && (found.Name == "" || found.Place() == origin.Place() || found.movedTo(origin)) {
			if _, err := os.Stat(s.recordPath(name)); err == nil && found.Name == "" {
				found.Strays = s.resultsIn(name) // a damaged record still shows that we wrote there
			}
			found.Name = name
			return &Entry{found, s, origin, unlock}, nil
		}
		if unlock(); err != nil {
			return nil, err
		}
	}
}

// Done reports whether the results are whole and current.
func (e *Entry) Done() bool { return e.store.Whole(e.Record, e.origin) }

func (e *Entry) staging() string { return e.store.in("staging", fmt.Sprint(lockByte(e.Name))) }

// sweep drops what killed processes had staged. Each folder is named after its lock.
func (s *Store) sweep() {
	staged, _ := os.ReadDir(s.in("staging"))
	for _, folder := range staged {
		if at, err := strconv.ParseInt(folder.Name(), 10, 64); err == nil {
			if unlock, err := s.lock(at, false); err == nil {
				os.RemoveAll(s.in("staging", folder.Name()))
				unlock()
			}
		}
	}
}

// Stage returns an empty folder to write the results in.
func (e *Entry) Stage() (string, error) {
	return e.staging(), cmp.Or(os.RemoveAll(e.staging()), os.MkdirAll(e.staging(), 0o777))
}

// Release unlocks the entry, and drops whatever was staged and not committed.
func (e *Entry) Release() {
	os.RemoveAll(e.staging())
	e.unlock()
}

func (r Record) owned() []string { return append(slices.Collect(maps.Keys(r.Files)), r.Strays...) }

// retire removes a record's files. The record first stops vouching for them, and lists
// them and those about to arrive, so that a kill at any point leaves no stray file.
func (s *Store) retire(r Record, arriving []string) error {
	old := r.owned()
	r.Files, r.Checksums, r.Strays, r.Error = nil, nil, slices.Concat(old, arriving), "interrupted"
	if err := writeJSON(s.recordPath(r.Name), r); err != nil {
		return err
	}
	if len(old) == 0 {
		return nil
	}
	// A record is only a file, so the names in it must not lead out of the video's folder.
	folder, err := os.OpenRoot(s.Path(r, ""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer folder.Close()
	for _, name := range old {
		if err := folder.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	_ = os.Remove(s.Path(r, "")) // only if it is empty
	return nil
}

// resultsIn lists the files in a video's folder that are named as results are.
func (s *Store) resultsIn(name string) (files []string) {
	present, _ := os.ReadDir(filepath.Join(s.dir, name))
	for _, file := range present {
		if s.kind.Writes(file.Name()) {
			files = append(files, file.Name())
		}
	}
	return files
}

// CheckFree reports a file that the results might have to replace, and that no record accounts for.
func (e *Entry) CheckFree() error {
	dir, owned := e.store.Path(e.Record, ""), slices.Sorted(slices.Values(e.owned()))
	if _, err := os.Stat(dir + "/"); errors.Is(err, unix.ENOTDIR) {
		return fmt.Errorf("%s: %w", dir, output.ErrForeign)
	}
	for _, file := range e.store.resultsIn(e.Name) {
		if _, ours := slices.BinarySearch(owned, file); !ours {
			return fmt.Errorf("%s: %w", filepath.Join(dir, file), output.ErrForeign)
		}
	}
	return nil
}

// Commit replaces the video's results with the staged files.
func (e *Entry) Commit() error {
	staged, err := os.ReadDir(e.staging())
	if err = cmp.Or(err, e.CheckFree()); err != nil {
		return err
	}
	sizes, sums := map[string]int64{}, map[string]uint32{}
	for _, file := range staged {
		info, err := file.Info()
		if err == nil && e.store.kind.Checksums {
			sums[file.Name()], err = checksum(filepath.Join(e.staging(), file.Name()))
		}
		if err != nil {
			return err
		}
		sizes[file.Name()] = info.Size()
	}
	return e.replace(sizes, sums, "")
}

// Keep notes, beside results that are done and up to date, the video's label, group and place as they are now.
func (e *Entry) Keep(label, group string) error {
	if e.Label == label && e.Group == group && e.Origin == e.origin && e.Reader == readerVersion {
		return nil
	}
	e.Label, e.Group, e.Origin, e.Reader = label, group, e.origin, readerVersion
	return writeJSON(e.store.recordPath(e.Name), e.Record)
}

// Fail records why the video has no results, and removes any older ones.
func (e *Entry) Fail(cause error) error {
	e.Samples, e.Still = 0, false
	return e.replace(nil, nil, cause.Error())
}

func (e *Entry) replace(sizes map[string]int64, sums map[string]uint32, failure string) error {
	s := e.store
	e.Format, e.Reader, e.Origin, e.Settings = recordFormat, readerVersion, e.origin, s.settings
	if err := s.retire(e.Record, slices.Collect(maps.Keys(sizes))); err != nil {
		return err
	}
	if err := e.moveIn(sizes); err != nil {
		return err
	}
	e.Files, e.Checksums, e.Strays, e.Error = sizes, sums, nil, failure
	return writeJSON(s.recordPath(e.Name), e.Record)
}

// moveIn renames the whole folder, unless results of another kind share it.
func (e *Entry) moveIn(sizes map[string]int64) error {
	if len(sizes) == 0 {
		return nil
	}
	dir := e.store.Path(e.Record, "")
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil || os.Rename(e.staging(), dir) == nil {
		return err
	}
	for name := range sizes {
		if err := os.Rename(filepath.Join(e.staging(), name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}
