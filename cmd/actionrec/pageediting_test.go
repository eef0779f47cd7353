package main

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"actionrec"
	"actionrec/internal/dataset"
)

// openWalk opens 12 s that the model calls walk, unknown and run.
func openWalk(t *testing.T, s *site) (b tab, path string) {
	s.analyses(12, actionrec.Segment{End: 4, Label: "walk"}, actionrec.Segment{Start: 4, End: 8, Label: "unknown"}, actionrec.Segment{Start: 8, End: 12, Label: "run"})
	b, path = s.open(), tinyVideo(t, "day.mp4")
	b.upload(path)
	b.shows("walk 0, unknown 4, run 8")
	b.press("#play")
	return b, path
}

// shows waits for the timeline to draw these labels, starting at these seconds out of 12.
func (b tab) shows(want string) {
	b.t.Helper()
	b.until(`all("#timeline button").map((e) => e.textContent + " " + Math.round(120 * e.offsetLeft / $("#track").offsetWidth) / 10).join(", ") == %q`, want)
}

func editsByMouse(t *testing.T, s *site) {
	b, path := openWalk(t, s)
	b.do(chromedp.MouseClickXY(b.at("#track", 6.0/12)))
	b.until(`texts("#caption") == "unknown" && $("#ranking.doubted") && texts("#doubt") == "None of these leads for long enough."`)
	b.drag(4.0/12, 3.0/12)
	b.shows("walk 0, unknown 3, run 8")
	b.drag(5.0/12, 9.0/12)
	b.until(`document.activeElement.id == "event-label"`)
	b.do(chromedp.KeyEvent("fall\r"))
	b.shows("walk 0, unknown 3, fall 5, run 9")
	b.drag(9.0/12, 7.0/12)
	b.shows("walk 0, unknown 3, fall 5, run 7")

	b.do(chromedp.MouseClickXY(b.at("#track", 10.0/12)), chromedp.Click(chromedp.CSS("#split")), chromedp.Click(chromedp.CSS(`#palette [title="walk"]`)))
	b.shows("walk 0, unknown 3, fall 5, run 7, walk 10")
	// A click elsewhere ends the typing, and the label goes to the event that it was typed for.
	b.fill("#event-label", "sit")
	b.do(chromedp.MouseClickXY(b.at("#track", 1.0/12)), chromedp.Click(chromedp.CSS("#delete")))
	b.shows("unknown 0, fall 5, run 7, sit 10")
	b.do(chromedp.Click(chromedp.CSS("#undo")))
	const edited = "walk 0, unknown 3, fall 5, run 7, sit 10"
	b.shows(edited)
	b.shoot("editing")

	// The video itself is kept too.
	b.ready()
	must(0, os.Remove(path))
	b.reload()
	b.shows(edited)
	b.until(`$("#video").videoWidth == 64 && texts("#status") == "day.mp4"`)
	b.press("#discard")
	b.shows("walk 0, unknown 4, run 8")
	b.press("#undo-notice")
	b.shows(edited)
	b.press("#videos .remove")
	b.until(`!$("#videos li") && document.body.dataset.source == "none"`)
	b.press("#undo-notice")
	b.reload()
	b.shows(edited)
}

func editsByKeyboard(t *testing.T, s *site) {
	b, _ := openWalk(t, s)
	second := strings.Repeat(kb.ArrowRight, 5)
	for _, step := range [][2]string{
		{kb.Home + kb.ArrowDown + second + second + "o", "walk 0, unknown 2, run 8"},
		{second + "a" + markup + "\r", "walk 0, unknown 2, " + markup + " 3, unknown 5, run 8"},
		{"\r RUN \r", "walk 0, unknown 2, run 3, unknown 5, run 8"},
		{second + "s2", "walk 0, unknown 2, run 3, walk 4, unknown 5, run 8"},
		{kb.ArrowDown + kb.ArrowDown + second + "i", "walk 0, unknown 2, run 3, walk 4, unknown 5, run 9"},
		{kb.Delete, "walk 0, unknown 2, run 3, walk 4, unknown 5"},
	} {
		b.keys("#track", step[0])
		b.shows(step[1])
	}
	b.do(chromedp.KeyEvent("zz", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.shows("walk 0, unknown 2, run 3, walk 4, unknown 5, run 8")
	b.do(chromedp.KeyEvent("y", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	b.fill("#event-start", "7.5\r")
	b.shows("walk 0, unknown 2, run 3, walk 4, unknown 5, run 7.5")
	b.fill("#event-end", "1\r")
	b.until(`texts("#problem") == "An event must start before it ends." && values("#event input") == "run|7.5|12"`)
}

func importsAndExports(t *testing.T, s *site) {
	b, path := openWalk(t, s)
	dir := filepath.Dir(path)
	b.drop("#track", 1, put(filepath.Join(dir, "bad.csv"), []byte("path,label,start,end\nday.mp4,sit,5,2\n")))
	b.until(`texts("#problem").startsWith("bad.csv: line 2")`)
	b.drop("#track", 1, put(filepath.Join(dir, "events.csv"), []byte("Video;Label;Start;End\r\nward/day.mp4;=sit;0:01;2,5\r\nward/day.mp4;lie;6;\r\nnight.mp4;lie;3;9\r\n")))
	b.shows("unknown 0, =sit 1, unknown 2.5, lie 6")
	b.press("#train-here")
	b.until(`texts("#problem").startsWith("Open night.mp4")`)

	b.reload()
	b.upload(tinyVideo(t, "night.mp4"))
	b.shows("unknown 0, lie 3, unknown 9")
	b.drag(9.0/12, 1)
	const want = "\ufeffpath,label,start,end,group\nward/day.mp4,'=sit,1,2.5,\nward/day.mp4,lie,6,,\nnight.mp4,lie,3,12,\n"
	if got := string(must(os.ReadFile(b.saves("#save-events", "events.csv")))); got != want {
		t.Errorf("%q", got)
	}
}

func learnsFromEditedTimelines(t *testing.T, s *site) {
	t.Chdir(t.TempDir())
	// Until it is trained, what the model says is only there to be corrected.
	s.analyses(8, actionrec.Segment{End: 8, Label: "wrong"})
	s.fake("POST /app/answer", func(http.ResponseWriter, *http.Request) { t.Error("it read an annotated video again") })
	b := s.open()
	// The orders mirror each other, so that only the picture can tell the actions apart.
	for i, poses := range [][]string{{"squats", "empty", "waving", "squats"}, {"waving", "empty", "squats", "waving"}} {
		name := fmt.Sprint(i, ".mp4")
		recordingOf(t, name, uint64(i+1), poses...)
		b.upload(must(filepath.Abs(name)))
		b.until(`texts("#status") == %q && texts("#timeline button") == "wrong"`, name)
		b.press("#clear")
		for place, pose := range poses {
			if pose != "empty" {
				b.drag(float64(place)/4+0.02, float64(place+1)/4)
				b.fill("#event-label", pose+"\r")
				b.fill("#event-start", fmt.Sprint(2*place, "\r"))
			}
		}
		b.until(`texts("#timeline button") == %q`, strings.ReplaceAll(strings.Join(poses, "|"), "empty", "unknown"))
	}
	b.press("#train-here")
	b.until(`texts("#taught-status").startsWith("Trained. On videos that were held out") && texts("#by") != "By the server's model"`)

	s.fakes.Delete("POST /app/analyse")
	recordingOf(t, "new.mp4", 3, "squats", "empty", "waving")
	b.upload(must(filepath.Abs("new.mp4")))
	b.until(`texts("#status") == "new.mp4" && texts("#owner") == "The model's"`)
	b.shoot("trained")
	table := b.saves("#export", "new.csv")
	found, _, err := dataset.ReadRecordings([]string{table}, dataset.Options{Root: "."})
	if err != nil || len(found[0].Events) != 2 {
		t.Fatal(found, err)
	}
	for i, want := range []actionrec.Event{{Start: 0, End: 2, Label: "squats"}, {Start: 4, End: 6, Label: "waving"}} {
		if got := found[0].Events[i]; got.Label != want.Label || math.Abs(got.Start-want.Start) > 0.5 || math.Abs(got.End-want.End) > 0.5 {
			t.Errorf("%v, want %v", got, want)
		}
	}
}

// openHour opens a timeline with an event every second.
func openHour(t testing.TB, s *site) tab {
	var segments []actionrec.Segment
	for second := range 3600 {
		segments = append(segments, actionrec.Segment{Start: float64(second), End: float64(second + 1), Label: fmt.Sprint("action ", second%7)})
	}
	s.analyses(3600, segments...)
	b := s.open()
	// No browser plays it, so the page keeps the time.
	b.upload(put(filepath.Join(t.TempDir(), "hour.avi"), []byte("an hour")))
	b.until(`texts("#status") == "hour.avi" && texts("#clock").endsWith("1:00:00")`)
	b.press("#play")
	return b
}

func holdsAnHour(t *testing.T, s *site) {
	b := openHour(t, s)
	b.shoot("hour")
	for range 8 {
		b.keys("#track", "+")
		b.until(`all("#editor *").length < 200`)
	}
	b.until(`($("#scroller").scrollLeft = $("#extent").offsetWidth / 2, $("#timeline [title$='30:01 to 30:02']"))`)
	b.do(chromedp.Click(chromedp.CSS("#timeline [title$='30:01 to 30:02']")))
	b.fill("#event-label", "fall\r")
	b.until(`texts("#timeline [aria-pressed=true]") == "fall"`)
	b.shoot("hour-zoomed")
	if table := lines(string(must(os.ReadFile(b.saves("#export", "hour.csv"))))); len(table) != 3601 || table[1802] != "hour.avi,fall,1801,1802,\n" {
		t.Errorf("%d rows, with %q", len(table), table[min(1802, len(table)-1)])
	}
}

// BenchmarkAnHoursTimeline reports the time for which each step holds the page's thread, layout and storing included.
func BenchmarkAnHoursTimeline(t *testing.B) {
	b := openHour(t, newSite(t, startChromium(t), startServer(t)))
	must(chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{}))
	busy := func() float64 {
		metrics := must(chromedp.Call(b.ctx, performance.GetMetrics, struct{}{})).Metrics
		return metrics[slices.IndexFunc(metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })].Value
	}
	const repeats = 64
	measure := func(name string, step func(i int)) {
		before := busy()
		for i := range repeats {
			step(i)
			must(script[float64](b, `new Promise(requestAnimationFrame)`))
		}
		b.ready()
		t.ReportMetric(1000*(busy()-before)/repeats, "ms/"+name)
	}
	measure("zoom", func(i int) { b.do(chromedp.Click(chromedp.CSS([]string{"#zoom-in", "#zoom-out"}[i/8%2]))) })
	b.keys("#track", kb.ArrowDown)
	measure("relabel", func(i int) { b.do(chromedp.KeyEvent(fmt.Sprint(2 + i%2))) })
	b.keys("#track", "++++++")
	measure("scroll", func(int) { must(script[float64](b, `$("#scroller").scrollLeft += 200`)) })
	x, y := b.at("#timeline button:nth-child(9)", 0.05)
	b.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft))
	measure("drag", func(i int) { b.do(chromedp.MouseEvent(chromedp.MouseMoved, x+5*float64(i+1), y, chromedp.ButtonLeft)) })
	b.until(`$("#timeline button:nth-child(8)").offsetWidth > 5 * %d`, repeats)
	t.ReportMetric(0, "ns/op")
}
