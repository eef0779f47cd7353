package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"actionrec/internal/testserver"
)

func TestShardsAreDisjointStableAndFillOneFolder(t *testing.T) {
	videos(t, 8)
	for _, arguments := range [][]string{extractTo("OUT"), {"flow", "in", "--preset", "fast", "--out", "OUT"}} {
		to := func(dir string, more ...string) []string {
			return append(strings.Split(strings.Replace(strings.Join(arguments, " "), "OUT", arguments[0]+dir, 1), " "), more...)
		}
		command(t, 0, to("whole")...)
		total := 0
		for part := 1; part <= 3; part++ {
			out, _ := command(t, 0, to("parts", "--shard", fmt.Sprint(part, "/3"))...)
			var made int
			if _, err := fmt.Sscanf(out, arguments[0]+"parts: %d written, 0 already done", &made); err != nil || made == 8 {
				t.Error(out)
			}
			total += made
		}
		if total != 8 || !maps.Equal(results(arguments[0]+"whole"), results(arguments[0]+"parts")) {
			t.Errorf("%s: %d written, or other files", arguments[0], total)
		}
	}
	// A new video, first in order, moves no other.
	command(t, 0, extractTo("stable", "--shard", "2/2")...)
	before := matches("stable/*/x.*")
	put("in/a/0.mp4", must(os.ReadFile("in/a/x.mp4")))
	if command(t, 0, extractTo("stable", "--shard", "2/2")...); before == 0 || matches("stable/*/x.*") != before {
		t.Errorf("%d videos became %d", before, matches("stable/*/x.*"))
	}
	for _, shard := range []string{"0/2", "3/2", "1", "a/b", "0/0", "-1/-1"} {
		command(t, 2, extractTo("never", "--shard", shard)...)
	}
}

func TestAPoolOutlivesAWorkerTheServerAndTheSubmitter(t *testing.T) {
	const count = 40
	server := testserver.Start(t)
	videos(t, count)
	put("in/a/corrupt.mp4", []byte("no video"))
	command(t, 3, extractTo("local")...)

	submit, done := extractTo("pooled", "--temporal", server.Address), func() int { return matches("pooled/*/x.*") }
	first := launch(t, submit...)
	var workers []*process
	for range 2 {
		workers = append(workers, launch(t, "worker", "--temporal", server.Address, "--root", ".", "--threads", "1"))
	}
	await(t, "work in mid-video", func() bool { return done() >= 3 && matches("pooled/.actionrec/features/staging/*") >= 3 })
	must(0, workers[0].Process.Kill())
	must(0, first.Process.Signal(os.Interrupt))
	if server.Kill(); first.exitCode() != 130 || done() == count {
		t.Fatalf("%d were done, and the submitter said: %s", done(), &first.output)
	}
	server.Restart()
	second, reached := launch(t, submit...), done()
	await(t, "more work", func() bool { return done() > reached && strings.Contains(second.output.String(), "workflow") })
	server.Restart()

	code, said := second.exitCode(), second.output.String()
	if code != 3 || !strings.Contains(said, "Attached to") || strings.Count(said, "corrupt.mp4: not a video") != 1 || !strings.Contains(said, " 1 failed.") {
		t.Errorf("exit code %d: %s", code, said)
	}
	want, got := results("local"), results("pooled")
	// The corrupt video's error names it as the process that read it was given it.
	got["manifest.jsonl"] = strings.Replace(got["manifest.jsonl"], `"error":"`+must(os.Getwd())+"/", `"error":"`, 1)
	if !maps.Equal(got, want) || matches("pooled/.actionrec/jobs/*") > 0 {
		t.Errorf("%d files, and %d from a local run", len(got), len(want))
	}
	must(0, workers[1].Process.Signal(os.Interrupt))
	if code := workers[1].exitCode(); code != 0 {
		t.Errorf("exit code %d: %s", code, &workers[1].output)
	}
}

func TestAWorkerKeepsToItsRootsAndToWhatItCanReproduce(t *testing.T) {
	server := testserver.Start(t)
	videos(t, 2)
	outside := t.TempDir()
	must(0, os.Symlink(put(filepath.Join(outside, "secret.mp4"), must(os.ReadFile("in/a/x.mp4"))), "in/link.mp4"))
	launch(t, "worker", "--temporal", server.Address, "--root", ".")
	expect := func(code int, want, out string, flags ...string) {
		t.Helper()
		if _, said := command(t, code, extractTo(out, append(flags, "--temporal", server.Address)...)...); !strings.Contains(said, want) {
			t.Error(said)
		}
	}
	expect(3, "link.mp4 is outside the worker's roots", "out")
	expect(1, "is outside the worker's roots", filepath.Join(outside, "out"))
	if _, said := command(t, 1, "extract", outside, "-o", "blind", "--temporal", server.Address); !strings.Contains(said, "can read none of the videos") {
		t.Error(said)
	}
	must(0, os.Mkdir("leaky", 0o777))
	must(0, os.Symlink(outside, "leaky/a"))
	expect(3, "leaky/a/x.mp4 is outside", "leaky")
	if matches("out/a/x.*") != 2 || matches("out/link*")+matches(outside+"/x.*")+matches(outside+"/out/a") > 0 {
		t.Error("it read or wrote outside its roots, or not inside them")
	}

	pulled, _ := command(t, 0, "models", "pull", "resnet18")
	_, weights, _ := strings.Cut(strings.TrimSpace(pulled), ": ")
	t.Setenv("ACTIONREC_MODELS", t.TempDir())
	t.Setenv("ACTIONREC_CACHE", t.TempDir())
	// One changed bit makes it a network that the worker has never seen.
	command(t, 0, "models", "import", "mine", put("mine.safetensors", changedWeights(weights)))
	expect(1, "cannot reproduce the recipe: network mine is not in", "foreign", "--frames", "mine", "--flow", "none")
}

func changedWeights(path string) []byte {
	data := must(os.ReadFile(path))
	data[len(data)-4] ^= 1
	return data
}
