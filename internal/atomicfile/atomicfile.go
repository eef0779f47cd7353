// Package atomicfile writes files that are either whole or untouched.
package atomicfile

import (
	"cmp"
	"errors"
	"io"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write replaces path with what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error {
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return err
	}
	defer file.Cleanup()
	if err := fill(file); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

// Try reports why path cannot be written, and changes nothing.
func Try(path string) error {
	reached := errors.New("the file was created")
	err := Write(path, func(io.Writer) error { return reached })
	if errors.Is(err, reached) {
		return nil
	}
	return cmp.Or(errors.Unwrap(err), err) // without the temporary file's name
}

// WriteBytes replaces path with data.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
