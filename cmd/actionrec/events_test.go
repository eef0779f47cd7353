package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"image/png"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"actionrec"
	"actionrec/decode"
	"actionrec/events"
	"actionrec/internal/dataset"
	"actionrec/internal/timeline"
	"actionrec/video"
)

func TestEventsAsATableAPlotAndClips(t *testing.T) {
	model, path := routine(t)
	t.Chdir(t.TempDir())
	must(0, os.Mkdir("day", 0o777))
	put("day/one.mp4", must(os.ReadFile(path)))
	want := segmentsOf(t, "day", "-m", model)
	table, summary := command(t, 0, "classify", "day", "-m", model, "--timeline", "--csv", "--plot", "day.png", "--clips", "cut")
	read, _, err := dataset.ReadRecordings([]string{put("events.csv", []byte(table))}, dataset.Options{})
	if err != nil || len(read) != 1 || events.ScoreAll([]events.Comparison{events.Compare("", 0, 12, read[0].Events, timeline.Events(want))}).Strict.F1 != 1 {
		t.Errorf("%s reads as %+v, %v", table, read, err)
	}
	if !regexp.MustCompile(`\n +1  00:00:0\d.\d{3} +\d\d.\d%  squats\n`).MatchString(summary) {
		t.Error(summary)
	}
	if plot := must(png.DecodeConfig(bytes.NewReader(must(os.ReadFile("day.png"))))); plot.Width < 600 {
		t.Errorf("%+v", plot)
	}
	clips := must(filepath.Glob("cut/*/*.mp4"))
	if len(clips) != 2 || !strings.HasPrefix(clips[1], "cut/squats/one") {
		t.Fatal(clips)
	}
	cut := must(decode.Open(video.Source{Path: clips[1]}, 1))
	defer cut.Close()
	if math.Abs(cut.Duration()-want[0].End) > 0.1 {
		t.Errorf("%+v is cut as %g s", want[0], cut.Duration())
	}

	if got := segmentsOf(t, "day", "-m", model, "--min-duration", "1m"); len(got) != 1 || got[0].Label != actionrec.Unknown || got[0].End != 12 {
		t.Errorf("%+v", got)
	}
}

func TestTheAPIGivesTimelinesToASiteThatIsAllowed(t *testing.T) {
	model, path := routine(t)
	t.Chdir(filepath.Dir(path))
	const site = "https://lab.example"
	for _, wrong := range []string{"*", "null", "lab.example", "https://*.example", site + "/page"} {
		if _, errOut := command(t, 2, "serve", "--allow-origin", wrong); !strings.Contains(errOut, "is not one site") {
			t.Error(errOut)
		}
	}
	clip, s := must(os.ReadFile(path)), startServer(t, "-m", model, "--token", "sesame", "--allow-origin", "https://Lab.example:443/")
	from := func(origin string) []string { return []string{"Origin", origin, "Authorization", "Bearer sesame"} }
	want, _ := command(t, 0, "classify", "--timeline", "--json", "-m", model, "routine.mp4")
	s.expect(200, want, "POST", "/v1/timeline?name=routine.mp4", clip, from(site)...)
	want, _ = command(t, 0, "classify", "--min-duration", "1m", "--csv", "-m", model, "routine.mp4")
	s.expect(200, want, "POST", "/v1/timeline?name=routine.mp4&format=csv&min_duration=1m", clip, from(site)...)
	for query, cause := range map[string]string{"top=1": "no parameter", "format=xml": "json or csv", "min_duration=-1": "not a length of time"} {
		s.expect(400, cause, "POST", "/v1/timeline?"+query, nil, from(site)...)
	}
	s.expect(422, "the file is empty", "POST", "/v1/timeline", nil, from(site)...)
	s.expect(403, "other sites", "GET", "/app/model", nil, from(site)...)

	for _, c := range []struct {
		method, origin string
		status         int
		shared         string
	}{{"OPTIONS", site, 204, site}, {"POST", site, 401, site}, {"OPTIONS", "http://lab.example", 403, ""}, {"POST", site + ".other.example", 403, ""}} {
		request := must(http.NewRequest(c.method, s.url+"/v1/timeline", nil))
		request.Header.Set("Origin", c.origin)
		response := must(s.client.Do(request))
		if response.Body.Close(); response.StatusCode != c.status || response.Header.Get("Access-Control-Allow-Origin") != c.shared {
			t.Errorf("%+v: %s %v", c, response.Status, response.Header)
		}
	}
}

// checkLiveEvents plays a video to webcam, whose receiver fails once.
func checkLiveEvents(t *testing.T, video, model string, labels ...string) {
	var posted []string
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if posted = append(posted, string(must(io.ReadAll(r.Body)))); len(posted) == 1 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	began := time.Now()
	out, errOut := command(t, 0, "webcam", "--source", video, "-m", model, "--webhook", receiver.URL, "--min-duration", "0.5")
	if receiver.Close(); len(lines(out)) != 2*len(labels) || !slices.Equal(posted[1:], lines(out)) || !strings.Contains(errOut, "503") {
		t.Fatal(out, posted, errOut)
	}
	for i, label := range labels {
		var start, end events.Notice
		must(0, errors.Join(json.Unmarshal([]byte(posted[1+2*i]), &start), json.Unmarshal([]byte(posted[2+2*i]), &end)))
		if start.Type != "start" || end.Type != "end" || start.ID != end.ID || start.Label != label || start.Time.Before(began) || !end.Time.After(start.Time) {
			t.Errorf("%+v and %+v", start, end)
		}
	}
}
