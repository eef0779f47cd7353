package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A chromium is a headless browser, whose camera plays the file at camera.
type chromium struct {
	ctx               context.Context
	camera, downloads string
}

func startChromium(t testing.TB) chromium {
	path, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("ACTIONREC_NEED_TOOLS") == "" {
		t.Skip("the page's tests need `chromium` on PATH")
	}
	c := chromium{camera: filepath.Join(t.TempDir(), "camera.y4m"), downloads: t.TempDir()}
	acts(0, 1, "standing").Write(t, c.camera)
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(must(path, err)), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		// The address bar's own pages, which no one sees, would cost more than ours.
		chromedp.Flag("disable-features", "Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI,WebUIReloadButton,SpareRendererForSitePerProcess"),
		chromedp.Flag("use-fake-ui-for-media-stream", true), chromedp.Flag("use-fake-device-for-media-stream", true),
		chromedp.Flag("use-file-for-fake-video-capture", c.camera))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stop)
	c.ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	must(0, chromedp.Do(c.ctx))
	must(chromedp.CallBrowser(c.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: c.downloads}))
	return c
}

// A tab fails its test if a script throws, and says yes to every question.
type tab struct {
	chromium
	t testing.TB
}

func (c chromium) open(t testing.TB, url string) tab {
	ctx, stop := chromedp.NewContext(c.ctx)
	c.ctx = ctx
	thrown, dialogs := chromedp.Events(ctx, runtime.ExceptionThrown), chromedp.Events(ctx, page.JavascriptDialogOpening)
	var listeners sync.WaitGroup
	t.Cleanup(func() { stop(); listeners.Wait() })
	listeners.Go(func() {
		for event, err := range thrown {
			if err == nil {
				t.Errorf("the page threw: %s", must(json.Marshal(event.ExceptionDetails)))
			}
		}
	})
	listeners.Go(func() {
		for range dialogs {
			_, _ = chromedp.Call(ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true}) // the tab may be closing
		}
	})
	b := tab{c, t}
	b.do(chromedp.EmulateViewport(1366, 900), chromedp.Navigate(url))
	return b
}

// film sets what the camera shows when it next starts.
func (b tab) film(pose string, seed uint64) {
	clip := acts(seed, 5, pose)
	clip.Width, clip.Height = 320, 240
	must(0, os.Rename(clip.Write(b.t, b.camera+".y4m"), b.camera))
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

const helpers = `const $ = (s) => document.querySelector(s), all = (s) => [...document.querySelectorAll(s)],
	texts = (s) => all(s).map((e) => e.textContent).join("|"), values = (s) => all(s).map((e) => e.value).join("|");`

func script[T any](b tab, expression string) (T, error) {
	return chromedp.Run(b.ctx, chromedp.Evaluate[T](fmt.Sprintf("(() => {%s return %s})()", helpers, expression), chromedp.EvalAwaitPromise))
}

// until waits for an expression, which may use the helpers, to be true.
func (b tab) until(format string, arguments ...any) {
	b.t.Helper()
	defer func() {
		if b.t.Failed() {
			text, _ := script[string](b, "document.body.innerText")
			b.t.Log(text)
		}
	}()
	condition := fmt.Sprintf(format, arguments...)
	await(b.t, condition, func() bool {
		holds, _ := script[bool](b, "Boolean("+condition+")") // an element may not be there yet
		return holds
	})
}

// ready waits until the page has read what it keeps, and has stored every change.
func (b tab) ready() {
	b.t.Helper()
	b.until(`"ready" in document.body.dataset && !("saving" in document.body.dataset)`)
}

func (b tab) reload() {
	b.t.Helper()
	b.ready()
	b.do(chromedp.Reload())
	b.ready()
}

// press works a control from the keyboard.
func (b tab) press(selector string) {
	b.t.Helper()
	b.keys(selector, "\r")
}

func (b tab) keys(selector, keys string) {
	b.t.Helper()
	b.until(`($(%q).focus(), document.activeElement == $(%[1]q))`, selector)
	for _, key := range keys {
		events := kb.Encode(key)
		// As from a real keyboard, the character is part of the key's press, and is not typed if the page takes that.
		if len(events) == 3 {
			events[0].Text, events = events[1].Text, []*input.DispatchKeyEventParams{events[0], events[2]}
		}
		for _, event := range events {
			must(chromedp.Call(b.ctx, input.DispatchKeyEvent, *event))
		}
	}
}

// fill types over what a field holds.
func (b tab) fill(selector, text string) {
	b.t.Helper()
	b.until(`($(%q).select(), true)`, selector)
	b.keys(selector, text)
}

// at returns the point of the window that lies some share of the way across an element, and half way down it.
func (b tab) at(selector string, across float64) (x, y float64) {
	b.t.Helper()
	b.until(`$(%q).checkVisibility()`, selector)
	point := must(script[[]float64](b, fmt.Sprintf(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return [box.left + %g * box.width, box.top + box.height / 2];
	})($(%q))`, across, selector)))
	return point[0], point[1]
}

// drag moves the mouse, with its button down, between two shares of the timeline's width.
func (b tab) drag(from, to float64) {
	b.t.Helper()
	left, y := b.at("#track", from)
	right, _ := b.at("#track", to)
	b.do(chromedp.MouseEvent(chromedp.MousePressed, left, y, chromedp.ButtonLeft))
	for _, x := range []float64{(left + right) / 2, right} {
		b.do(chromedp.MouseEvent(chromedp.MouseMoved, x, y, chromedp.ButtonLeft))
	}
	b.do(chromedp.MouseEvent(chromedp.MouseReleased, right, y, chromedp.ButtonLeft))
}

// drop drags files onto an element as the desktop does, in that many steps.
func (b tab) drop(selector string, steps int, paths ...string) {
	b.t.Helper()
	b.ready()
	x, y := b.at(selector, 0.3)
	kinds := slices.Concat([]input.DispatchDragEventType{"dragEnter"}, slices.Repeat([]input.DispatchDragEventType{"dragOver"}, steps), []input.DispatchDragEventType{"drop"})
	for i, kind := range kinds {
		data := &input.DragData{Items: []*input.DragDataItem{}, Files: paths, DragOperationsMask: 1}
		must(chromedp.Call(b.ctx, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: x + float64(i), Y: y, Data: data}))
		must(script[float64](b, `new Promise(requestAnimationFrame)`)) // whatever the step brings up is in place for the next
	}
}

func (b tab) upload(paths ...string) {
	b.t.Helper()
	b.ready()
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#file"), paths))
}

// saves presses a button, and returns the path of the file that it downloads.
func (b tab) saves(selector, name string) string {
	b.t.Helper()
	b.until(`!$(%q).ariaDisabled`, selector)
	b.press(selector)
	path := filepath.Join(b.t.TempDir(), name)
	await(b.t, name+" is downloaded", func() bool {
		// Chromium holds the name with an empty file until the download replaces it.
		info, err := os.Stat(filepath.Join(b.downloads, name))
		return err == nil && info.Size() > 0 && os.Rename(filepath.Join(b.downloads, name), path) == nil
	})
	return path
}

// fitsAPhone checks that nothing is wider than its window, or sticks out of its card.
func (b tab) fitsAPhone(screenshot string) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(375, 800))
	b.until(`innerWidth == 375`)
	b.shoot(screenshot)
	b.until(`document.documentElement.scrollWidth == 375 && all(".card, .banner").every((card) => card.scrollWidth <= card.clientWidth)`)
	b.do(chromedp.EmulateViewport(1366, 900))
}

// shoot saves a screenshot, if ACTIONREC_SCREENSHOTS names a folder.
func (b tab) shoot(name string) {
	if dir := os.Getenv("ACTIONREC_SCREENSHOTS"); dir != "" {
		put(filepath.Join(dir, name+".png"), must(chromedp.Run(b.ctx, chromedp.FullScreenshot(100))))
	}
}
