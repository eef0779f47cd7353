// Package store keeps a folder of results, one record for each video, that several
// processes can fill at once and that any of them can resume after being killed.
//
// A video's files are written in a staging folder and then moved. Its record is the last
// thing written, and lists their sizes, so a result counts only when it is whole.
package store

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"actionrec/internal/atomicfile"
	"actionrec/internal/output"
)

// Private is the folder, in an output folder, for all that is not a result.
const Private = ".actionrec"

// A Kind is one sort of result. Several may share a folder.
type Kind struct {
	Name string
	// Writes reports whether a file of that name may be among a video's results.
	Writes func(file string) bool
	// Checksums are kept, and checked before a result counts as done. That reads every file, so it suits small ones.
	Checksums bool
	// LooksWhole judges a file that has no checksum.
	LooksWhole func(path string) bool
}

// A Store is one kind of result in one folder.
type Store struct {
	kind     Kind
	dir      string
	settings string // digest
}

func digest(text []byte) string { return fmt.Sprintf("%.16x", sha256.Sum256(text)) }

type settingsFile struct {
	Format   int             `json:"format"`
	Digest   string          `json:"digest"`
	Settings json.RawMessage `json:"settings"`
}

// Existing opens a folder for reading, and decodes its settings. It returns nil if the folder holds no such results.
func Existing(dir string, kind Kind, settings any) (*Store, error) {
	s := &Store{kind: kind, dir: dir}
	var file settingsFile
	err := readJSON(s.in("settings.json"), &file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case file.Format > recordFormat:
		return nil, fmt.Errorf("%s: written by a newer release; upgrade actionrec", dir)
	}
	s.settings = file.Digest
	return s, json.Unmarshal(file.Settings, settings)
}

// Key returns a short name for settings.
func Key(settings any) (string, error) {
	text, err := json.Marshal(settings)
	return digest(text), err
}

// Open prepares a folder for results made with the given settings. If it holds
// results made with others, it refuses, unless mayReplace is set and agrees to the removal of them all.
func Open(dir string, kind Kind, settings any, mayReplace func() error) (*Store, error) {
	text, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	s := &Store{kind, dir, digest(text)}
	if err := os.MkdirAll(s.in("records"), 0o777); err != nil {
		return nil, err
	}
	unlock, err := s.lock(lockByte(""), true)
	if err != nil {
		return nil, err
	}
	defer unlock()
	s.sweep()
	old, err := Existing(dir, kind, new(any))
	if errors.Is(err, errDamaged) {
		old = nil // unless a record shows other settings
		for record := range s.Records() {
			if record.Settings != s.settings {
				old = &Store{}
			}
		}
	} else if err != nil || (old != nil && old.settings == s.settings) {
		return s, err
	}
	if old != nil && mayReplace == nil {
		return nil, fmt.Errorf("%s: holds results made with other settings; choose another folder, or add --force to replace them all", dir)
	}
	if old != nil {
		if err := mayReplace(); err != nil {
			return nil, fmt.Errorf("%w; the results in %s are left as they were", err, dir)
		}
		if err := s.removeAll(); err != nil {
			return nil, err
		}
	}
	return s, writeJSON(s.in("settings.json"), settingsFile{recordFormat, s.settings, text})
}

func (s *Store) removeAll() error {
	for record, err := range s.Records() {
		if err == nil {
			err = s.retire(record, nil)
		}
		if err == nil {
			err = os.Remove(s.recordPath(record.Name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) in(names ...string) string {
	return filepath.Join(s.dir, Private, s.kind.Name, filepath.Join(names...))
}

func (s *Store) recordPath(name string) string { return s.in("records", digest([]byte(name))+".json") }

// Path returns where one of a record's files is.
func (s *Store) Path(r Record, file string) string { return filepath.Join(s.dir, r.Name, file) }

// Whole reports whether a record's files are all there and undamaged, and were made from this very video with the folder's settings.
func (s *Store) Whole(r Record, now Origin) bool {
	if len(r.Files) == 0 || r.Settings != s.settings || (r.Origin != now && !r.movedTo(now)) {
		return false
	}
	for name, size := range r.Files {
		if info, err := os.Stat(s.Path(r, name)); err != nil || info.Size() != size || !s.undamaged(r, name) {
			return false
		}
	}
	return true
}

func (s *Store) undamaged(r Record, name string) bool {
	want, known := r.Checksums[name]
	if !known {
		return s.kind.LooksWhole(s.Path(r, name))
	}
	got, err := checksum(s.Path(r, name))
	return err == nil && got == want
}

func checksum(path string) (uint32, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	_, err = io.Copy(sum, file)
	return sum.Sum32(), err
}

// Lookup returns the record of a name, which is empty where there is none.
func (s *Store) Lookup(name string) Record {
	r, _ := readRecord(s.recordPath(escape(name))) // one that cannot be read vouches for nothing
	return r
}

// readRecord takes a record that is absent, or was cut short by a power failure, to be empty.
func readRecord(path string) (r Record, err error) {
	err = readJSON(path, &r)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable && !errors.Is(err, fs.ErrNotExist) {
		return r, err
	}
	if err != nil || !filepath.IsLocal(r.Name) {
		r = Record{}
	}
	return r, nil
}

// Records yields every record, in no useful order.
func (s *Store) Records() iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		entries, err := os.ReadDir(s.in("records"))
		if err != nil {
			yield(Record{}, err)
			return
		}
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			if r, err := readRecord(s.in("records", entry.Name())); (err != nil || r.Name != "") && !yield(r, err) {
				return
			}
		}
	}
}

// Manifest is the file that lists a folder's records.
var Manifest = output.File{Name: "manifest.jsonl", Kind: output.StartsWith(`\{"format":\d+,"name":".*","video":"`)}

// WriteManifest writes all the records, one JSON object a line, in order of name.
func (s *Store) WriteManifest() error {
	// The lock keeps an older list from landing after a newer one.
	unlock, err := s.lock(lockByte(""), true)
	if err != nil {
		return err
	}
	defer unlock()
	var lines []string
	for record, err := range s.Records() {
		line, marshalErr := json.Marshal(record)
		if err := errors.Join(err, marshalErr); err != nil {
			return err
		}
		lines = append(lines, string(line)+"\n")
	}
	slices.Sort(lines)
	return Manifest.WriteIn(s.dir, func(w io.Writer) error {
		out := bufio.NewWriter(w)
		for _, line := range lines {
			_, _ = out.WriteString(line) // Flush reports the error
		}
		return out.Flush()
	})
}

var errDamaged = errors.New("damaged; run the command that filled the folder again")

func readJSON(path string, value any) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w (%w)", path, errDamaged, err)
	}
	return nil
}

func writeJSON(path string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, append(text, '\n'))
}
