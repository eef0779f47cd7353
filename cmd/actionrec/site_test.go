package main

import (
	"encoding/json"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"actionrec"
	"actionrec/internal/testclip"
	"actionrec/learn"
)

// A site stands between the browser and a server, so that a test can replace the server, or fake some of its answers.
type site struct {
	t       testing.TB
	browser chromium
	url     string
	server  atomic.Pointer[url.URL]
	fakes   sync.Map // of http.HandlerFunc, by method and path
}

func newSite(t testing.TB, browser chromium, behind server) *site {
	s := &site{t: t, browser: browser}
	s.server.Store(must(url.Parse(behind.url)))
	proxy := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(s.server.Load()); r.Out.Host = r.In.Host },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		ErrorLog:     log.New(io.Discard, "", 0), // of requests that the page cancels
	}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if fake, has := s.fakes.Load(r.Method + " " + r.URL.Path); has {
			fake.(http.HandlerFunc)(w, r)
		} else {
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(func() { front.CloseClientConnections(); front.Close() })
	s.url = front.URL
	// An earlier site may have had this port.
	must(chromedp.Call(browser.ctx, storage.ClearDataForOrigin, storage.ClearDataForOriginParams{Origin: s.url, StorageTypes: "all"}))
	return s
}

func (s *site) open() tab { return s.browser.open(s.t, s.url) }

// restart puts a new server, which holds nothing of the old one's, at the same address.
func (s *site) restart(flags ...string) {
	s.server.Store(must(url.Parse(startServer(s.t, flags...).url)))
}

func (s *site) fake(route string, answer http.HandlerFunc) { s.fakes.Store(route, answer) }

func (s *site) says(route, text string) {
	s.fake(route, func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, text) })
}

// analyses gives every video the same timeline.
func (s *site) analyses(seconds float64, segments ...actionrec.Segment) {
	s.fake("POST /app/analyse", func(w http.ResponseWriter, r *http.Request) { sendAnalysis(w, r, seconds, segments...) })
}

// sendLine ignores a page that has left.
func sendLine(w http.ResponseWriter, line map[string]any) { _ = json.NewEncoder(w).Encode(line) }

func sendMoments(w http.ResponseWriter, r *http.Request, until, end float64, label string) {
	_, _ = io.Copy(io.Discard, r.Body)
	for time := 0.1; time < until; time += 0.2 {
		sendLine(w, map[string]any{
			"kind": "moment", "time": time, "end": end, "label": label, "top": []actionrec.Guess{{Label: label, Probability: 1}},
			"by": learn.BySecond, "box": actionrec.Box{X: 8, Y: 6, Width: 16, Height: 12}, "picture": actionrec.Box{Width: 32, Height: 24},
		})
	}
	_ = http.NewResponseController(w).Flush()
}

func sendAnalysis(w http.ResponseWriter, r *http.Request, seconds float64, segments ...actionrec.Segment) {
	label := segments[0].Label
	sendMoments(w, r, seconds, seconds, label)
	sendLine(w, map[string]any{"kind": "answer", "label": label, "top": []actionrec.Guess{{Label: label, Probability: 1}}})
	sendLine(w, map[string]any{"kind": "segments", "segments": segments})
}

var tiny = sync.OnceValue(func() []byte {
	path := filepath.Join(scratch, "tiny.mp4")
	must(0, testclip.Clip{Width: 64, Height: 48, Rate: 5, Frames: 60, Paint: testclip.Figure(0, testclip.Poses["waving"])}.Encode(path))
	return must(os.ReadFile(path))
})

// tinyVideo writes 12 s that cost next to nothing to play.
func tinyVideo(t testing.TB, name string) string {
	return put(filepath.Join(t.TempDir(), name), tiny())
}
