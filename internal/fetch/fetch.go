// Package fetch downloads a file over a connection that may fail, and checks it before giving it its name.
package fetch

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A Meter returns a writer that is shown each byte of a download once, those of an earlier run too.
// The size is -1 when the server does not give it.
type Meter func(size int64) io.WriteCloser

// A Source is a file on a server. All but the URL may be left out.
type Source struct {
	URL    string
	Digest string // SHA-256, in hex
	// Spans, if set, are the only bytes wanted. They are joined end to end, and need a Digest, which is theirs.
	Spans Spans
	// Token goes to the URL itself, never to where it redirects, and never in the clear to another machine.
	Token string
	// Check is given the path of the whole download, and may refuse it.
	Check func(path string) error
	Meter Meter
}

// ErrNotFound is the error of a URL that the server does not have.
var ErrNotFound = errors.New("404 Not Found")

const (
	// mostTries counts the tries in a row that bring nothing new.
	mostTries = 6
	// patience is long because a mirror may fetch a whole file before it answers.
	patience = 5 * time.Minute
)

// firstWait doubles with each try.
var firstWait = time.Second

// File downloads a source to path, unless path exists. Afterwards path is whole or absent. What arrived
// before a failure is kept for the next call, and callers that want the same path take turns, in any process.
func File(ctx context.Context, source Source, path string) error {
	address, err := url.Parse(source.URL)
	if err != nil {
		return fmt.Errorf("the address is not valid: %w", errors.Unwrap(err)) // without the URL, which may hold a password
	}
	file, err := openPartial(ctx, path)
	if err != nil {
		return err
	}
	defer file.close()
	if _, err := os.Stat(path); err == nil {
		return file.empty()
	}
	if !maySendToken(address) {
		source.Token = ""
	}
	t := &transfer{Source: source, file: file}
	defer t.closeMeter()
	if err := t.run(ctx); err != nil {
		return fmt.Errorf("%s: %w", address.Redacted(), err)
	}
	return file.rename(path)
}

// run leaves the file whole and checked, or else with nothing that is known to be wrong.
func (t *transfer) run(ctx context.Context) error {
	for {
		t.resumed = false
		if err := t.complete(ctx); err != nil {
			return err
		}
		fault := t.verify()
		if fault == nil {
			return nil
		}
		// A file that came in pieces gets a second chance, since the fault may be in an old piece.
		if err := t.file.empty(); err != nil || !t.resumed || t.restarted {
			return errors.Join(fault, err)
		}
		t.restarted = true
	}
}

// complete tries until the server has sent the last byte.
func (t *transfer) complete(ctx context.Context) error {
	waits := &backoff.ExponentialBackOff{InitialInterval: firstWait, RandomizationFactor: 0.25, Multiplier: 2, MaxInterval: patience}
	furthest, tries := t.file.size, 0
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := t.try(ctx)
		if t.file.size > furthest {
			furthest, tries = t.file.size, 0
			waits.Reset()
		}
		if tries++; err != nil && tries == mostTries {
			err = backoff.Permanent(fmt.Errorf("%w, after %d tries", err, tries))
		}
		return struct{}{}, err
	}, backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(0))
	return err
}

func (t *transfer) verify() error {
	if t.Digest != "" {
		hash := sha256.New()
		if _, err := io.Copy(hash, io.NewSectionReader(t.file.data, 0, t.file.size)); err != nil {
			return err
		}
		if got := fmt.Sprintf("%x", hash.Sum(nil)); got != t.Digest {
			return fmt.Errorf("wrong checksum: SHA-256 is %s, expected %s", got, t.Digest)
		}
	}
	if t.Check != nil {
		return t.Check(t.file.data.Name())
	}
	return nil
}
