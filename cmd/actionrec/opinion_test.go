package main

import (
	"encoding/csv"
	"encoding/json"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"actionrec"
	"actionrec/internal/answer"
	"actionrec/internal/env"
	"actionrec/internal/search"
	"actionrec/internal/spreadsheet"
	"actionrec/internal/testclip"
	"actionrec/learn"
)

// cacheWith gives the commands a cache of their own, which shares the user's graphs whose names match a pattern.
func cacheWith(t *testing.T, pattern string) {
	usual, own := must(env.Cache()), t.TempDir()
	must(0, os.Mkdir(filepath.Join(own, "graphs"), 0o777))
	for _, path := range must(filepath.Glob(filepath.Join(usual, "graphs", pattern))) {
		if linked := filepath.Join(own, "graphs", filepath.Base(path)); os.Link(path, linked) != nil {
			must(0, os.WriteFile(linked, must(os.ReadFile(path)), 0o666)) // ONNX Runtime follows no link out of a graph's folder
		}
	}
	t.Setenv("ACTIONREC_CACHE", own)
}

func TestTheDefaultAsksForASecondOpinion(t *testing.T) {
	video := filepath.Join(testdata, "leftwards.mp4")
	answerOf := func(flags ...string) (line answer.Answer, out, errOut string) {
		out, errOut = command(t, 0, append([]string{"classify", "--json", "--top", "999", video}, flags...)...)
		must(0, json.Unmarshal([]byte(out), &line))
		return line, out, errOut
	}
	second, want, _ := answerOf()
	if second.By != learn.BySecond || len(second.Top) < 400 {
		t.Errorf("by %q, among %d", second.By, len(second.Top))
	}
	if _, got, _ := answerOf("--threads", "1"); got != want {
		t.Errorf("on one thread: %.200s, not %.200s", got, want)
	}
	if segments := segmentsOf(t, video); segments[0].By != learn.BySecond {
		t.Errorf("the timeline: %+v", segments)
	}

	cacheWith(t, "resnet*")
	t.Setenv("ACTIONREC_MODELS", "")
	t.Setenv("HF_HUB_OFFLINE", "1")
	alone, _, quiet := answerOf("--model", "ucf20")
	offline, _, told := answerOf()
	if alone.By != "" || quiet != "" || offline.By != learn.ByFirst || !slices.Equal(alone.Top, offline.Top) || len(lines(told)) != 1 || !strings.Contains(told, "models pull") {
		t.Errorf("alone: %+v %s\noffline: %+v %s", alone, quiet, offline, told)
	}
	if forced, _, told := answerOf("--no-reject"); forced.By != "" || told != "" || forced.Label == actionrec.Unknown {
		t.Errorf("with --no-reject: %+v %s", forced, told)
	}
}

func TestSearchInEachForm(t *testing.T) {
	video := must(os.ReadFile(filepath.Join(testdata, "leftwards.mp4")))
	t.Chdir(t.TempDir())
	must(0, os.Mkdir("in", 0o777))
	fence := testclip.Clip{Paint: func(x, _, s float64) float64 { return float64(255 * (int(13*x+s) % 2)) }}.Write(t, "=fence.mp4")
	put("in/a.mp4", video)
	put("in/cut.mp4", video[:len(video)/2])

	out, errOut := command(t, 3, "search", "a picket fence", "in", fence, "--csv", "--sheet", "hits.png")
	rows := must(csv.NewReader(strings.NewReader(strings.TrimPrefix(out, spreadsheet.Mark))).ReadAll())
	if len(rows) != 3 || !slices.Equal(rows[1][:3], []string{"'=fence.mp4", "0", "1"}) || !strings.Contains(errOut, "in/cut.mp4: truncated") {
		t.Errorf("%s%s", out, errOut)
	}
	must(png.Decode(strings.NewReader(string(must(os.ReadFile("hits.png"))))))

	var hit search.Hit
	out, errOut = command(t, 0, "search", "--like", put("copy.mp4", video), fence, "in/a.mp4", "--json", "--top", "1")
	if must(0, json.Unmarshal([]byte(out), &hit)); hit.Video != "in/a.mp4" || hit.Score < 0.9 || errOut != "" {
		t.Errorf("%s%s", out, errOut)
	}
	for _, mistake := range [][]string{{"in"}, {"in/a.mp4", "in"}, {" ", "in"}, {"--like", fence}, {"a", "in", "--json", "--csv"}} {
		command(t, 2, append([]string{"search"}, mistake...)...)
	}
}
