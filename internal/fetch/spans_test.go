package fetch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestSpansAreJoinedWhateverTheServerDoes(t *testing.T) {
	spans, want := Spans{{0, 100}, {2000, 2500}, {9000, 10_000}}, slices.Concat(content[:100], content[2000:2500], content[9000:])
	noRanges := func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) }
	const first, second, third = "bytes=0-99", "bytes=2000-2499", "bytes=9000-9999"
	for name, c := range map[string]struct {
		steps []http.HandlerFunc
		asked []string
		fault string
	}{
		"ranges":         {steps: []http.HandlerFunc{whole}, asked: []string{first, second, third}},
		"a break":        {steps: []http.HandlerFunc{whole, cut(30, whole), status(503, ""), whole}, asked: []string{first, second, "bytes=2030-2499", "bytes=2030-2499", third}},
		"no ranges":      {steps: []http.HandlerFunc{cut(2100, noRanges), noRanges}, asked: []string{first, "bytes=2100-2499"}},
		"another file":   {steps: []http.HandlerFunc{serving(make([]byte, 10_000), "")}, fault: "wrong checksum"},
		"a shorter file": {steps: []http.HandlerFunc{serving(content[:1000], "")}, fault: "too short"},
		"a web page":     {steps: []http.HandlerFunc{func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "Sign in") }}, fault: "too short"},
	} {
		t.Run(name, func(t *testing.T) {
			server, address := start(t, c.steps...)
			var shown buffer
			var total int64
			path, source := filepath.Join(t.TempDir(), "part"), Source{URL: address, Spans: spans, Digest: fmt.Sprintf("%x", sha256.Sum256(want))}
			source.Meter = func(size int64) io.WriteCloser { total = size; return &shown }
			err := File(t.Context(), source, path)
			got, absent := os.ReadFile(path)
			if c.fault != "" {
				if err == nil || !strings.Contains(err.Error(), c.fault) || absent == nil {
					t.Errorf("%v, and %d bytes were kept", err, len(got))
				}
			} else if !bytes.Equal(got, want) || !bytes.Equal(shown.Bytes(), want) || total != int64(len(want)) || !slices.Equal(server.seen("Range"), c.asked) {
				t.Errorf("%v: %d bytes, %d of %d shown, after %q", err, len(got), shown.Len(), total, server.seen("Range"))
			}
		})
	}
}
