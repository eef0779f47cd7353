package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// plain escapes the control characters in a user's text, so that it stays on its line and cannot drive the terminal.
func plain(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func onTerminal() bool { return term.IsTerminal(int(os.Stderr.Fd())) }

// note writes one line to standard error, in place of any progress bar.
func note(format string, arguments ...any) {
	line := plain(strings.TrimSpace(fmt.Sprintf(format, arguments...)))
	if onTerminal() {
		line = "\r\x1b[K" + line
	}
	fmt.Fprintln(os.Stderr, line)
}

func complain(err error) { note("actionrec: %v", err) }

// newBar returns a bar that only a terminal shows.
func newBar(description string, total int64, options ...progressbar.Option) *progressbar.ProgressBar {
	return progressbar.NewOptions64(total, append(options,
		progressbar.OptionSetDescription(description), progressbar.OptionSetWriter(os.Stderr),
		progressbar.OptionSetVisibility(onTerminal()), progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionShowCount(), progressbar.OptionSetWidth(20), progressbar.OptionClearOnFinish())...)
}

func downloadProgress(name string, size int64) io.WriteCloser {
	note("Downloading %s, once.", name)
	return newBar(name, size, progressbar.OptionShowBytes(true))
}

// stageProgress shows a bar for each stage on a terminal, and elsewhere a line for each tenth and each half minute.
func stageProgress() func(stage string, done, total int) {
	var bar *progressbar.ProgressBar
	var began, told time.Time
	var before int
	return func(stage string, done, total int) {
		if done == 0 {
			bar, began, told = newBar(stage, int64(total), progressbar.OptionShowIts()), time.Now(), time.Now()
		}
		_ = bar.Set(done) // a bar that cannot be drawn is no reason to stop
		if !onTerminal() && done > 0 && (10*done/total > 10*before/total || time.Since(told) > 30*time.Second) {
			told = time.Now()
			each := told.Sub(began) / time.Duration(done)
			note("%s: %d of %d, %.1f a second, %v left", stage, done, total, 1/each.Seconds(), (each * time.Duration(total-done)).Round(time.Second))
		}
		before = done
	}
}

// percentProgress is [stageProgress] for work that is measured in shares, and not counted.
func percentProgress() func(stage string, done, total int) {
	var current *timeLeft
	return func(stage string, done, total int) {
		if current == nil || done == 0 {
			current = newTimeLeft(stage)
		}
		current.set(done, total)
	}
}

// A timeLeft shows a long job's progress: as a bar on a terminal, and elsewhere as a line each half minute.
type timeLeft struct {
	stage       string
	bar         *progressbar.ProgressBar
	began, told time.Time
	skipped     int // what an earlier run had done, and so says nothing of the pace
}

func newTimeLeft(stage string) *timeLeft {
	bar := newBar(stage, 100, progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(false))
	return &timeLeft{stage: stage, bar: bar, began: time.Now(), told: time.Now()}
}

func (t *timeLeft) set(done, total int) {
	if spent := time.Since(t.began); spent < time.Second {
		t.skipped = done
	} else if t.skipped < done && done < total {
		left := (spent * time.Duration(total-done) / time.Duration(done-t.skipped)).Round(time.Second)
		if t.bar.Describe(fmt.Sprintf("%s, %v left", t.stage, left)); !onTerminal() && time.Since(t.told) > 30*time.Second {
			t.told = time.Now()
			note("%s: %d%%, %v left", t.stage, 100*done/total, left)
		}
	}
	_ = t.bar.Set(100 * done / total) // a bar that cannot be drawn is no reason to stop
}

// clear makes way for other output, until the next set.
func (t *timeLeft) clear() { _ = t.bar.Clear() }
