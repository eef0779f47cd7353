// Package output is the one way to write a file that a user named. It replaces only what actionrec wrote there before.
package output

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"actionrec/internal/atomicfile"
)

// ErrForeign is wrapped by the error for a file that is in the way.
var ErrForeign = errors.New("is there already, and actionrec did not write it; move it, or choose another place for the output")

// A Kind is one sort of output.
type Kind struct {
	Extension string // that its name must have, if any
	// IsOurs recognises an earlier output by its content, which survives a copy.
	IsOurs func(file *os.File, size int64) bool
}

// StartsWith returns a kind whose first kilobyte matches a pattern.
func StartsWith(pattern string) Kind {
	return Kind{IsOurs: func(file *os.File, _ int64) bool {
		return regexp.MustCompile(`^` + pattern).MatchString(Part(file, 0, 1024))
	}}
}

// Part returns as much as there is of some bytes of a file.
func Part(file *os.File, offset int64, length int) string {
	data := make([]byte, length)
	n, _ := file.ReadAt(data, offset) // what cannot be read is not recognised
	return string(data[:n])
}

// Check reports, before any work, why a path would be refused. An input of the command is never replaced, whoever wrote it.
func (k Kind) Check(path string, inputs ...string) error {
	if k.Extension != "" && !strings.EqualFold(filepath.Ext(path), k.Extension) {
		return fmt.Errorf("%s: must name a file that ends in %s", path, k.Extension)
	}
	if err := k.mayReplace(path, inputs); err != nil {
		return err
	}
	return unwritable(path, atomicfile.Try(path))
}

func unwritable(path string, err error) error {
	if err == nil {
		return nil
	}
	if cause, is := errors.AsType[*fs.PathError](err); is {
		err = cause.Err
	}
	return fmt.Errorf("%s: cannot be written: %w", path, err)
}

func (k Kind) mayReplace(path string, inputs []string) error {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return unwritable(path, err)
	}
	foreign := fmt.Errorf("%s: %w", path, ErrForeign)
	info, err := os.Stat(path)
	if err != nil {
		return foreign // a link to nothing
	} else if !info.Mode().IsRegular() {
		return fmt.Errorf("%s: is a folder or a device, and the output is a file", path)
	}
	for _, name := range inputs {
		if input, _ := os.Stat(name); os.SameFile(info, input) {
			return fmt.Errorf("%s: is an input too; choose another place for the output", path)
		}
	}
	file, err := os.Open(path)
	if err != nil {
		return foreign
	}
	defer file.Close()
	if info.Size() > 0 && !k.IsOurs(file, info.Size()) { // an empty file, as mktemp makes, has nothing to lose
		return foreign
	}
	return nil
}

// WriteDraft replaces path with what fill puts in a draft, unless fill fails.
func (k Kind) WriteDraft(path string, fill func(*atomicfile.Draft) error) error {
	if err := k.Check(path); err != nil {
		return err
	}
	// A link is the user's, so it stays, and leads to the new file.
	target, _ := filepath.EvalSymlinks(path)
	draft, err := atomicfile.NewDraft(cmp.Or(target, path))
	if err != nil {
		return unwritable(path, err)
	}
	defer draft.Discard()
	if err := fill(draft); err != nil {
		return err
	}
	// The work may have taken hours, and someone may have used the name meanwhile.
	if err := k.mayReplace(path, nil); err != nil {
		return err
	}
	return unwritable(path, draft.Commit())
}

// Write replaces path with what fill writes, unless fill fails.
func (k Kind) Write(path string, fill func(io.Writer) error) error {
	return k.WriteDraft(path, func(draft *atomicfile.Draft) error { return unwritable(path, fill(draft)) })
}

// A File is an output with a fixed name, in a folder that the user chose.
type File struct {
	Name string
	Kind
}

// PrepareFolder makes a folder, and checks each of its files.
func PrepareFolder(dir string, inputs []string, files ...File) error {
	err := os.MkdirAll(dir, 0o777)
	for i := 0; err == nil && i < len(files); i++ {
		err = files[i].Check(filepath.Join(dir, files[i].Name), inputs...)
	}
	return err
}

// WriteIn is [Kind.Write] in a folder.
func (f File) WriteIn(dir string, fill func(io.Writer) error) error {
	return f.Write(filepath.Join(dir, f.Name), fill)
}
