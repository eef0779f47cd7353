// Package fetch downloads a file and checks its digest before giving it its name.
package fetch

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"actionrec/internal/atomicfile"
)

// A Meter returns a writer that is shown the bytes of a download as they arrive.
// The size is -1 when the server does not give it.
type Meter func(size int64) io.WriteCloser

// patience is long because a mirror may fetch a whole file before it answers.
const patience = 5 * time.Minute

var errStalled = errors.New("the server stopped sending")

// File downloads url to path, which afterwards is either whole or untouched.
// An empty digest (SHA-256, in hex) accepts any content, and meter may be nil.
func File(ctx context.Context, url, digest, path string, meter Meter) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	dog := watchdog{time.AfterFunc(patience, func() { cancel(errStalled) })}
	defer dog.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	where := request.URL.Redacted()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", where, response.Status)
	}

	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return atomicfile.Write(path, func(partial io.Writer) error {
		hash := sha256.New()
		sinks := []io.Writer{partial, hash, dog}
		if meter != nil {
			shown := meter(response.ContentLength)
			defer shown.Close()
			sinks = append(sinks, shown)
		}
		if _, err := io.Copy(io.MultiWriter(sinks...), response.Body); err != nil {
			return fmt.Errorf("%s: %w", where, err)
		}
		if got := hex.EncodeToString(hash.Sum(nil)); digest != "" && got != digest {
			return fmt.Errorf("%s: wrong checksum: SHA-256 is %s, expected %s", where, got, digest)
		}
		return nil
	})
}

type watchdog struct{ *time.Timer }

func (w watchdog) Write(p []byte) (int, error) {
	w.Reset(patience)
	return len(p), nil
}
