package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"actionrec"
)

func row(place int) string { return fmt.Sprintf("#actions li:nth-child(%d) ", place) }

// teach names a row, and drops two clips on it.
func (b tab) teach(place int, name string) {
	b.t.Helper()
	must(chromedp.Call(b.ctx, page.BringToFront, struct{}{}))
	b.ready()
	b.press("#tab-taught")
	if name != "" {
		b.fill(row(place)+"input", name)
	}
	b.drop(row(place), 2, tinyVideo(b.t, "a.mp4"), tinyVideo(b.t, "b.mp4"))
	b.until(`all(%q).length == 2`, row(place)+".clip")
	b.ready()
}

// hasActions waits for these names, each with its number of clips.
func (b tab) hasActions(want string) {
	b.t.Helper()
	b.until(`all("#actions li").map((e) => e.querySelector("input").value + " " + e.querySelectorAll(".clip").length).join(", ") == %q`, want)
}

func keepsClips(t *testing.T, s *site) {
	s.analyses(12, actionrec.Segment{End: 12, Label: "wave"})
	b, name := s.open(), strings.Repeat("wave", 25)
	b.teach(1, name)
	b.drop(row(1), 1, put(filepath.Join(t.TempDir(), "notes.mp4"), []byte("no video")))
	b.until(`texts("#problem") == "notes.mp4: not a video"`)
	b.do(chromedp.DoubleClick(chromedp.CSS(".take:last-child .clip")))
	b.until(`texts("#status") == "b.mp4" && $("#video").currentTime > 0 && $(".clip img").naturalWidth > 0`)
	b.hasActions(name + " 2,  0, Doing nothing 0")

	x, y := b.at(".forget", 0.5)
	b.do(chromedp.MouseClickXY(x, y), chromedp.MouseClickXY(x, y, chromedp.ClickCount(2)))
	b.hasActions(name + " 1,  0, Doing nothing 0")
	b.fitsAPhone("phone-teaching")
	b.press("#undo-notice")
	b.press(row(1) + ".remove")
	b.hasActions(" 0, Doing nothing 0")
	b.press("#undo-notice")
	b.reload()
	b.hasActions(name + " 2,  0, Doing nothing 0")
	b.press(".clip")
	b.until(`$("#video").currentTime > 0`)
}

func sharesWorkBetweenTabs(t *testing.T, s *site) {
	first := s.open()
	first.ready()
	second := s.open()
	second.ready()
	first.teach(1, "star jump")
	second.teach(1, "squat")
	second.hasActions("squat 2,  0, star jump 2, Doing nothing 0")
	second.fill(row(3)+"input", "jump")
	first.hasActions("jump 2,  0, squat 2, Doing nothing 0")

	// A tab that has missed a change cannot undo it, or delete over it.
	second.until(`(BroadcastChannel.prototype.postMessage = () => {})`)
	second.fill(row(1)+"input", "bend")
	second.ready()
	first.until(`($(%q).click(), true)`, row(3)+".remove")
	first.until(`texts("#problem").includes("another tab")`)
	first.hasActions("jump 2,  0, bend 2, Doing nothing 0")
	first.reload()
	first.hasActions("jump 2, bend 2, Doing nothing 0")
}

func opensTheClipsOfRelease030(t *testing.T, s *site) {
	s.analyses(12, actionrec.Segment{End: 12, Label: "wave"})
	s.says("GET /video", string(tiny()))
	s.says("GET /old", "<!doctype html>")
	old := s.browser.open(t, s.url+"/old")
	// The clip of action 7 is one that a stale tab left behind.
	must(script[bool](old, `fetch("/video").then((r) => r.blob()).then((video) => new Promise((done) => {
		const request = indexedDB.open("actionrec", 1);
		request.onupgradeneeded = () => {
			const [actions, clips] = ["actions", "clips"].map((name) => request.result.createObjectStore(name, {keyPath: "id"}));
			actions.put({id: 1, name: "wave"});
			actions.put({id: 2, name: "clap"});
			[1, 1, 2, "idle", 7].forEach((action, i) => clips.put({id: Date.now() + i, action, video, picture: "/page/icon.svg"}));
		};
		request.onsuccess = () => done(Boolean(window.held = request.result));
		localStorage.taught = "GONE";
	}))`))
	b := s.open()
	b.until(`texts("#problem").includes("other tabs")`)
	old.until(`(held.close(), true)`)
	b.hasActions("wave 2, clap 1,  1, Doing nothing 1")
	b.press("#tab-taught")
	b.fill(row(2)+"input", "applaud")
	b.reload()
	b.hasActions("wave 2, applaud 1,  1, Doing nothing 1")
	b.press(".clip")
	b.until(`$("#video").currentTime > 0 && $("#alert").hidden`)
}

func obeysStopCamera(t *testing.T, s *site) {
	b := s.open()
	b.teach(1, "wave")
	b.teach(2, "clap")
	b.teach(3, "")
	// The page itself clicks at the cue, so no test can be too late.
	recordAnd := func(place int, cue, button string) {
		must(script[bool](b, fmt.Sprintf(`new Promise((done) => {
			new MutationObserver((_, observer) => texts("#cue").startsWith(%q) && (observer.disconnect(), $(%q).click(), done(true))).observe($("#cue"), {childList: true});
			$(%q).click();
		})`, cue, button, row(place)+".record")))
		b.until(`texts("#cue") == "" && !$(".record").ariaDisabled && $("#alert").hidden`)
	}
	const off = `document.body.dataset.source == "none" && texts("#camera") == "Start camera"`
	for _, cue := range []string{"Get ready", "Recording"} {
		recordAnd(1, cue, "#camera")
		b.until(off)
	}
	b.press("#add-action")
	b.fill(row(3)+"input", "doomed")
	recordAnd(3, "Get ready", row(3)+".remove")

	model, _ := routine(t)
	finish := make(chan bool)
	s.says("GET /app/model", string(must(os.ReadFile(model))))
	s.fake("POST /app/train", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case <-finish:
			sendLine(w, map[string]any{"kind": "trained", "id": "forgotten", "report": "Well."})
		case <-r.Context().Done():
		}
	})
	b.press("#train")
	b.until(`texts("#taught-status") == "Training…" && document.body.dataset.source == "camera"`)
	b.press("#camera")
	b.until(off)
	b.fill(row(1)+"input", "greet")
	close(finish)
	b.until(`texts("#taught-status").includes("before your latest changes") && texts("#by") == "By the taught model"`)
	b.until(off)
	b.hasActions("greet 2, clap 2, Doing nothing 2")
	b.fill(row(1)+"input", "wave")
	b.until(`texts("#taught-status") == "Trained. Well."`)
}

func learnsFromTheCamera(t *testing.T, s *site) {
	b := s.open()
	show := func(pose string, seed uint64) {
		b.ready()
		if must(script[bool](b, `document.body.dataset.source == "camera"`)) {
			b.press("#camera")
			b.until(`document.body.dataset.source == "none"`)
		}
		b.film(pose, seed)
		b.press("#camera")
		b.until(`texts("#status") == "Live" && $("#flow").checkVisibility()`)
	}
	show("squats", 20)
	b.until(`texts("#caption") == "squats" && texts("#ranking span").startsWith("squats")`)

	b.press("#tab-taught")
	b.press("#train")
	b.until(`texts("#problem").includes("two actions")`)
	names := map[string]string{"waving": `"hello" <b>`, "jumping jacks": "jumping"}
	for i, pose := range []string{"waving", "jumping jacks", "standing"} {
		b.keys(row(i+1)+"input", names[pose])
		show(pose, 21)
		for take := range 2 {
			b.press(row(i+1) + ".record")
			b.until(`all(%q).length == %d && !$(".record").ariaDisabled`, row(i+1)+".clip", take+1)
		}
	}
	b.press("#train")
	b.until(`texts("#taught-status").startsWith("Trained")`)
	b.until(`texts("#ranking span").includes("jumping") && texts("#caption") == "unknown"`)
	b.shoot("teaching")

	// After edits and a restart it is still the model that was trained, with or without a reload.
	b.press(".forget")
	b.fill(row(2)+"input", "renamed")
	s.fake("POST /app/train", func(http.ResponseWriter, *http.Request) { t.Error("it trained unasked") })
	model, _ := routine(t)
	s.restart("-m", model)
	for _, pose := range []string{"jumping jacks", "waving"} {
		show(pose, 22)
		b.until(`texts("#caption") == %q && texts("#taught-status").includes("before your latest changes")`, names[pose])
		b.reload()
	}

	clip := acts(23, 3, "jumping jacks").Write(t, filepath.Join(t.TempDir(), "new.mp4"))
	if out, _ := command(t, 0, "classify", "--model", b.saves("#download", "taught.model"), clip); !strings.HasPrefix(out, clip+": jumping\n") {
		t.Error(out)
	}
}
