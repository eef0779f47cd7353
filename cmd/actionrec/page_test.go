package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"actionrec"
	"actionrec/internal/testclip"
)

// The page's tests share one browser and one server. Each has a site of its own, and so storage of its own.
func TestThePage(t *testing.T) {
	model, _ := routine(t)
	c, s := startChromium(t), startServer(t, "-m", model)
	for _, test := range []func(*testing.T, *site){
		showsAnUpload, listsSeveralVideos, takesEveryDrop, takesAModel, showsOnlyWhatWasAnalysed, followsTheTypedLabels,
		editsByMouse, editsByKeyboard, importsAndExports, holdsAnHour, learnsFromEditedTimelines,
		keepsClips, sharesWorkBetweenTabs, opensTheClipsOfRelease030, obeysStopCamera, learnsFromTheCamera,
	} {
		t.Run(path.Ext(runtime.FuncForPC(reflect.ValueOf(test).Pointer()).Name())[1:], func(t *testing.T) { test(t, newSite(t, c, s)) })
	}
}

func showsAnUpload(t *testing.T, s *site) {
	model, video := routine(t)
	t.Chdir(t.TempDir())
	here := func(name string) string { return must(filepath.Abs(name)) }
	s.restart("-m", model, "--token", "open sesame")
	b := s.open()
	b.do(chromedp.SendKeys(chromedp.CSS("#token"), "wrong\r"))
	b.until(`$("#wrong").checkVisibility()`)
	b.do(chromedp.SendKeys(chromedp.CSS("#token"), "open sesame\r"))
	b.until(`texts("#classes li").includes(%q)`, markup)
	b.shoot("empty")

	// What --annotate writes must play here too.
	const name = "<img src=x>.mp4"
	command(t, 0, "classify", "-m", model, video, "--annotate", name)
	b.upload(here(name))
	b.until(`$("#video").videoWidth == 160 && $("#video").currentTime > 0.5 && texts("#status") == %q`, name)

	b.upload(video)
	b.until(`texts("#status") == "routine.mp4" && texts("#timeline button") == %q`, "squats|unknown|"+markup)
	b.press("#play")
	b.do(chromedp.Click(chromedp.CSS("#timeline button:last-child")))
	b.until(`Math.abs($("#video").currentTime - 10) < 0.6 && texts("#caption") == %q && texts("#ranking span").startsWith(%[1]q)`, markup)
	b.until(`$("#flow").naturalWidth > 0 && document.querySelectorAll("#evidence img").length == 30 && !$("#caption i, #status img")`)
	b.until(`$("#box").checkVisibility() && $("#boxes").getAttribute("viewBox") == "0 0 160 120"`)
	b.press("#timeline button")
	b.until(`$("#video").currentTime == 0 && texts("#caption") == "squats"`)
	b.fitsAPhone("phone")

	b.upload(here(testclip.FFmpeg(t, "xvid.avi", "-i", video, "-t", "3", "-c:v", "mpeg4", "-q:v", "3")))
	b.until(`texts("#timeline button") == "squats" && $("#flipbook").checkVisibility() && $("#flipbook").naturalWidth > 0`)
	first := must(script[string](b, `$("#flipbook").src`))
	b.until(`$("#flipbook").src != %q`, first)

	b.do(chromedp.Focus(chromedp.CSS("#tab-usual")), chromedp.KeyEvent(kb.ArrowRight), chromedp.SendKeys(chromedp.CSS("#labels"), "a horse, a white stick figure\r"))
	b.until(`texts("#ranking span") == "a white stick figure|a horse"`)

	b.upload(here(put("notes.mp4", []byte("no video"))))
	b.until(`texts("#problem") == "notes.mp4: not a video" && !$("#scrubber").checkVisibility() && texts("#caption, #ranking li") == ""`)
	b.until(`performance.getEntriesByType("resource").every((r) => r.name.startsWith(location.origin))`)
}

func listsSeveralVideos(t *testing.T, s *site) {
	model, _ := routine(t)
	t.Chdir(t.TempDir())
	long := strings.Repeat("long", 40) + ".mp4"
	names := []string{acts(30, 2, "squats").Write(t, "=1+1.mp4"), acts(31, 2, "waving").Write(t, long), put("notes.mp4", []byte("no video"))}
	b := s.open()
	b.drop("#screen", 1, must(filepath.Abs(names[0])), must(filepath.Abs(names[1])), must(filepath.Abs(names[2])))
	b.until(`texts("#videos span").replace(/ \d+%%/g, "") == %q`, "squats|"+markup+"|not a video")
	want, _ := command(t, 0, "classify", "--csv", "-m", model, names[0], names[1])
	if got := string(must(os.ReadFile(b.saves("#save-answers", "answers.csv")))); got != want {
		t.Errorf("%s, want %s", got, want)
	}
	b.press("#videos li:nth-child(2) .video")
	b.until(`texts("#status") == %q && texts("#caption") == %q`, long, markup)
	b.fitsAPhone("phone-list")
}

func takesEveryDrop(t *testing.T, s *site) {
	s.analyses(2, actionrec.Segment{End: 2, Label: "walk"})
	b := s.open()
	for steps := range 6 {
		name := fmt.Sprint(steps, ".mp4")
		b.drop("#screen", steps, tinyVideo(t, name))
		b.until(`texts("#status") == %q && !$("#drop").checkVisibility()`, name)
	}
}

func takesAModel(t *testing.T, s *site) {
	dir, good := t.TempDir(), must(os.ReadFile(filepath.Join(testdata, "format3.model")))
	classes := strings.Join(must(actionrec.LoadModel(filepath.Join(testdata, "format3.model"))).Classes(), "|")
	b := s.open()
	b.drop("#screen", 1, put(filepath.Join(dir, "cut.model"), good[:len(good)/2]))
	b.until(`texts("#problem").startsWith("cut.model: the model is damaged") && texts("#classes li").includes("squats")`)
	b.drop("#screen", 1, put(filepath.Join(dir, "mine.model"), good))
	b.until(`texts("#classes li") == %q && texts("#by") == "By mine.model" && $("#alert").hidden`, classes)
	b.reload()
	b.until(`texts("#classes li") == %q`, classes)
	b.press("#forget-model")
	b.until(`texts("#classes li").includes("squats")`)
}

func showsOnlyWhatWasAnalysed(t *testing.T, s *site) {
	breakOff := make(chan bool)
	s.fake("POST /app/analyse", func(w http.ResponseWriter, r *http.Request) {
		sendMoments(w, r, 1, 12, "walk")
		select {
		case <-breakOff:
		case <-r.Context().Done():
		}
	})
	b := s.open()
	b.upload(tinyVideo(t, "slow.mp4"))
	b.press("#play")
	b.keys("#track", kb.Home)
	b.until(`texts("#caption") == "walk" && texts("#ranking b") == "100%%" && texts("#by") == "Second opinion, by X-CLIP" && $("#caption").dataset.note == "second opinion"`)
	// The box is the middle of the picture, and half as high, though the server counts other pixels than the browser does.
	b.until(`((box, screen) => Math.abs(box.x + box.width / 2 - screen.x - screen.width / 2) < 2 && Math.abs(box.height - screen.height / 2) < 4)(
		$("#box").getBoundingClientRect(), $("#screen").getBoundingClientRect())`)
	b.keys("#track", kb.End)
	b.until(`texts("#caption, #ranking li") == "" && !$("#box").checkVisibility() && texts("#doubt") == "This part has not been analysed yet."`)
	close(breakOff)
	b.until(`texts("#problem").includes("broke off") && texts("#caption, #ranking li") == "" && texts("#doubt") == "This part was not analysed."`)

	s.analyses(12, actionrec.Segment{End: 12, Label: "run"})
	b.press("#retry")
	b.until(`texts("#caption") == "run" && $("#alert").hidden`)
}

func followsTheTypedLabels(t *testing.T, s *site) {
	var cancelled atomic.Bool
	s.fake("POST /app/labels", func(w http.ResponseWriter, r *http.Request) {
		if text := string(must(io.ReadAll(r.Body))); text != "slow" {
			fmt.Fprintf(w, `{"id": %q}`, text)
			return
		}
		<-r.Context().Done()
		cancelled.Store(true)
	})
	s.says("GET /app/downloads", `[{"name": "xclip's weights", "done": 196500000, "size": 786000000}]`)
	s.says("GET /app/about", `{"classes": ["a", "b"]}`)
	s.fake("POST /app/analyse", func(w http.ResponseWriter, r *http.Request) {
		sendAnalysis(w, r, 2, actionrec.Segment{End: 2, Label: cmp.Or(r.URL.Query().Get("use"), "usual")})
	})
	b := s.open()
	b.upload(tinyVideo(t, "first.mp4"))
	b.press("#tab-typed")
	b.fill("#labels", "slow\r")
	b.until(`texts("#typed-status") == "Preparing…" && texts("#downloads li").endsWith("197 of 786 MB") && texts("#caption") == ""`)
	b.fill("#labels", "quick\r")
	b.until(`texts("#caption") == "quick" && texts("#by") != "" && !$("#downloads li")`)
	await(t, "the outdated request is cancelled", cancelled.Load)

	b.fill("#labels", kb.Backspace)
	b.until(`texts("#caption") == "usual"`)
	b.upload(tinyVideo(t, "second.mp4"))
	b.until(`texts("#status") == "second.mp4" && texts("#caption") == "usual"`)
}

// It draws the README's picture, for `make screenshot`.
func TestThePageInColour(t *testing.T) {
	if os.Getenv("ACTIONREC_SCREENSHOTS") == "" {
		t.Skip("it is only for screenshots")
	}
	dir, style := t.TempDir(), testclip.Clip{Width: 320, Height: 240, Options: "-vf format=rgb24,lutrgb=r=val*val/200:g=val*0.85:b=60+val*1.5-val*val/200"}
	b := startChromium(t).open(t, startServer(t, "-m", trainFigures(t, dir, nil, style)).url)
	clip := acts(9, 4, "waving", "standing", "jumping jacks", "squats")
	clip.Width, clip.Height, clip.Options = 640, 480, style.Options
	b.upload(clip.Write(t, filepath.Join(dir, "routine.mp4")))
	b.until(`texts("#timeline button") == "waving|unknown|jumping jacks|squats"`)
	b.press("#play")
	b.do(chromedp.Click(chromedp.CSS("#timeline button:nth-child(3)")))
	b.until(`texts("#caption") == "jumping jacks" && !$("#video").seeking`)
	b.do(chromedp.Blur(chromedp.CSS("#track")))
	time.Sleep(time.Second) // the bars glide
	b.shoot("page")
}
