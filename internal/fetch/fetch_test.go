package fetch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var content, digest = func() ([]byte, string) {
	data := make([]byte, 10_000)
	must(rand.NewChaCha8([32]byte{}).Read(data))
	return data, fmt.Sprintf("%x", sha256.Sum256(data))
}()

func serving(data []byte, tag string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if tag != "" {
			w.Header().Set("ETag", tag)
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

var whole = serving(content, `"new"`)

// cut breaks the connection after so many bytes of the body.
func cut(after int, serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		recorder := httptest.NewRecorder()
		serve(recorder, r)
		for name, values := range recorder.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(recorder.Code)
		_, _ = io.CopyN(w, recorder.Body, int64(after))
	}
}

func status(code int, retryAfter string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", retryAfter)
		w.WriteHeader(code)
	}
}

// A script answers each request with its next step, and then with its last for ever.
type script struct {
	steps []http.HandlerFunc

	mutex    sync.Mutex
	requests []http.Header
}

func (s *script) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	step := s.steps[min(len(s.requests), len(s.steps)-1)]
	s.requests = append(s.requests, r.Header)
	s.mutex.Unlock()
	step(w, r)
}

func (s *script) seen(header string) (values []string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for _, request := range s.requests {
		values = append(values, request.Get(header))
	}
	return values
}

// RoundTrip needs no socket, and so works on a fake clock.
func (s *script) RoundTrip(r *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	s.ServeHTTP(recorder, r)
	return recorder.Result(), nil
}

func start(t *testing.T, steps ...http.HandlerFunc) (*script, string) {
	s, usual := &script{steps: steps}, firstWait
	server := httptest.NewServer(s)
	firstWait = time.Millisecond
	t.Cleanup(func() {
		server.Close()
		firstWait = usual
	})
	return s, server.URL
}

func namesBeside(path string) (names []string) {
	for _, entry := range must(os.ReadDir(filepath.Dir(path))) {
		names = append(names, entry.Name())
	}
	return names
}

func expectOnlyTheFile(t *testing.T, path string) {
	t.Helper()
	if got, _ := os.ReadFile(path); !bytes.Equal(got, content) || len(namesBeside(path)) != 1 {
		t.Errorf("%d bytes, which differ, or more than the file: %q", len(got), namesBeside(path))
	}
}

type buffer struct{ bytes.Buffer }

func (*buffer) Close() error { return nil }

func TestFailuresAreRetriedFromWhereTheyStopped(t *testing.T) {
	hangUp := func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }
	noRanges := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
	part := func(spec string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			r = r.Clone(r.Context())
			r.Header.Set("Range", spec)
			whole(w, r)
		}
	}
	type steps = []http.HandlerFunc
	for name, c := range map[string]struct {
		digest string
		steps  steps
		from   []int
	}{
		"busy":               {digest, steps{hangUp, status(429, ""), status(503, "0"), status(500, "soon"), whole}, []int{0, 0, 0, 0, 0}},
		"many breaks":        {digest, steps{cut(1300, whole)}, []int{0, 1300, 2600, 3900, 5200, 6500, 7800, 9100}},
		"ranges are ignored": {digest, steps{cut(500, whole), noRanges}, []int{0, 500}},
		"a wrong range":      {digest, steps{cut(500, whole), part("bytes=400-"), whole}, []int{0, 500, 0}},
		"a short range":      {digest, steps{cut(500, whole), part("bytes=500-599"), whole}, []int{0, 500, 600}},
		"only a tag":         {"", steps{cut(500, whole), whole}, []int{0, 500}},
		"a changed file":     {"", steps{cut(500, serving(content[1:], `"old"`)), whole}, []int{0, 500}},
		"no tag":             {"", steps{cut(500, serving(content[1:], "")), whole}, []int{0, 0}},
	} {
		t.Run(name, func(t *testing.T) {
			s, address := start(t, c.steps...)
			path, shown := filepath.Join(t.TempDir(), "new", "file"), &buffer{}
			must(0, File(t.Context(), Source{URL: address, Digest: c.digest, Meter: func(int64) io.WriteCloser { return shown }}, path))
			expectOnlyTheFile(t, path)
			if got := starts(s); !slices.Equal(got, c.from) || shown.Len() != len(content) {
				t.Errorf("requests from %v, not %v; %d bytes shown", got, c.from, shown.Len())
			}
		})
	}
}

func starts(s *script) (from []int) {
	for _, header := range s.seen("Range") {
		first := 0
		_, _ = fmt.Sscanf(header, "bytes=%d-", &first)
		from = append(from, first)
	}
	return from
}

func TestTheNextRunResumes(t *testing.T) {
	for _, digest := range []string{digest, ""} {
		s, address := start(t, cut(700, whole), status(403, ""), whole)
		path, source := filepath.Join(t.TempDir(), "file"), Source{URL: address, Digest: digest}
		if err := File(t.Context(), source, path); err == nil || slices.Contains(namesBeside(path), "file") {
			t.Fatal("the first run did not fail cleanly: ", err)
		}
		must(0, File(t.Context(), source, path))
		if expectOnlyTheFile(t, path); !slices.Equal(starts(s), []int{0, 700, 700}) {
			t.Errorf("requests from %v", starts(s))
		}
	}
}

func TestAnyOldPartialEndsRight(t *testing.T) {
	for old, from := range map[string][]int{"damaged": {7, 0}, string(content): {10_000}, string(content) + "more": {10_004, 0}} {
		s, address := start(t, whole)
		path := filepath.Join(t.TempDir(), "file")
		must(0, os.WriteFile(hidden(path)+partialSuffix, []byte(old), 0o666))
		must(0, File(t.Context(), Source{URL: address, Digest: digest}, path))
		if expectOnlyTheFile(t, path); !slices.Equal(starts(s), from) {
			t.Errorf("requests from %v, not %v", starts(s), from)
		}
	}
}

func TestLastingFaultsAreNamedAndLeaveNothing(t *testing.T) {
	for want, c := range map[string]struct {
		step     http.HandlerFunc
		requests int
	}{
		"404 Not Found":                          {status(404, ""), 1},
		"503 Service Unavailable, after 6 tries": {status(503, ""), 6},
		"retry after 1h0m0s":                     {status(429, "3600"), 1},
		"wrong checksum":                         {serving(content[1:], ""), 1},
	} {
		s, address := start(t, c.step)
		path := filepath.Join(t.TempDir(), "file")
		err := File(t.Context(), Source{URL: address, Digest: digest}, path)
		if err == nil || !strings.Contains(err.Error(), want) || len(starts(s)) != c.requests || namesBeside(path) != nil {
			t.Errorf("%s: %v, after %d requests, leaving %q", want, err, len(starts(s)), namesBeside(path))
		}
	}
}

func TestWaitsFollowRetryAfterOrElseGrow(t *testing.T) {
	defer func() { client.Transport = nil }()
	synctest.Test(t, func(t *testing.T) {
		began, busy := time.Now(), status(503, "")
		client.Transport = &script{steps: []http.HandlerFunc{status(429, "40"), status(503, began.Add(100*time.Second).UTC().Format(http.TimeFormat)), whole, busy}}
		source := Source{URL: "https://hub.invalid/file"}
		if err := File(t.Context(), source, filepath.Join(t.TempDir(), "file")); err != nil || time.Since(began) != 100*time.Second {
			t.Errorf("%v, after %v", err, time.Since(began))
		}
		began = time.Now()
		// 1 + 2 + 4 + 8 + 16 s, each within a quarter.
		if err := File(t.Context(), source, filepath.Join(t.TempDir(), "file")); err == nil || (time.Since(began)-31*time.Second).Abs() > 8*time.Second {
			t.Errorf("%v, after %v", err, time.Since(began))
		}
		began = time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
		defer cancel()
		if err := File(ctx, source, filepath.Join(t.TempDir(), "file")); err == nil || time.Since(began) != 2*time.Second {
			t.Errorf("cancelled: %v, after %v", err, time.Since(began))
		}
	})
}

func TestTheTokenGoesOnlyToTheAddressItself(t *testing.T) {
	redirect := func(to string) http.HandlerFunc { return http.RedirectHandler(to, http.StatusFound).ServeHTTP }
	storage, elsewhere := start(t, whole, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	hub, address := start(t, redirect("/moved"), redirect(elsewhere+"?signature=secret"), status(401, ""), redirect(elsewhere+"?signature=secret"))
	source := Source{URL: address, Token: "secret"}
	must(0, File(t.Context(), source, filepath.Join(t.TempDir(), "file")))
	if err := File(t.Context(), source, filepath.Join(t.TempDir(), "file")); err == nil || strings.Contains(err.Error(), "secret") {
		t.Errorf("the message is %v", err)
	}
	if got := hub.seen("Authorization")[:4]; !slices.Equal(got, []string{"Bearer secret", "", "Bearer secret", ""}) || slices.Max(storage.seen("Authorization")) != "" {
		t.Errorf("the hub saw %q, and the storage %q", got, storage.seen("Authorization"))
	}
	for address, want := range map[string]bool{"https://hub.invalid": true, "http://[::1]:80": true, "http://hub.invalid": false, "https://me:word@hub.invalid": false} {
		if maySendToken(must(url.Parse(address))) != want {
			t.Errorf("%s: not %v", address, want)
		}
	}
}

func TestProcessesTakeTurnsAndResumeAKilledOne(t *testing.T) {
	if address := os.Getenv("FETCH_TEST_URL"); address != "" {
		must(0, File(t.Context(), Source{URL: address, Digest: digest}, os.Getenv("FETCH_TEST_PATH")))
		return
	}
	s, address := start(t, func(w http.ResponseWriter, r *http.Request) {
		cut(3000, whole)(w, r)
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}, whole)
	path := filepath.Join(t.TempDir(), "file")
	process := func() *exec.Cmd {
		c := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		c.Env = append(os.Environ(), "FETCH_TEST_URL="+address, "FETCH_TEST_PATH="+path)
		must(0, c.Start())
		return c
	}
	first := process()
	for tries := 0; ; tries++ {
		if info, err := os.Stat(hidden(path) + partialSuffix); err == nil && info.Size() == 3000 {
			break
		} else if tries == 3000 {
			t.Fatal("the first process wrote nothing")
		}
		time.Sleep(10 * time.Millisecond)
	}
	others := []*exec.Cmd{process(), process(), process()}
	must(0, first.Process.Kill())
	_ = first.Wait()
	for _, other := range others {
		must(0, other.Wait())
	}
	if expectOnlyTheFile(t, path); !slices.Equal(starts(s), []int{0, 3000}) {
		t.Errorf("requests from %v", starts(s))
	}
}

func TestSweepRemovesOnlyAbandonedPartials(t *testing.T) {
	dir, longAgo := t.TempDir(), time.Now().Add(-keptFor-time.Hour)
	held := must(openPartial(t.Context(), filepath.Join(dir, "held")))
	defer held.close()
	kept := []string{".fresh.partial", ".held.partial", ".old", ".old.notes", "old"}
	for _, name := range append([]string{".old.partial", ".old.partial.etag", ".old8412345"}, kept...) {
		if must(0, os.WriteFile(filepath.Join(dir, name), []byte("x"), 0o666)); name != ".fresh.partial" {
			must(0, os.Chtimes(filepath.Join(dir, name), longAgo, longAgo))
		}
	}
	for _, name := range []string{"fresh", "held", "old"} {
		Sweep(filepath.Join(dir, name))
	}
	if got := namesBeside(filepath.Join(dir, "old")); !slices.Equal(got, kept) {
		t.Errorf("left %q", got)
	}
}
