package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"actionrec"
	"actionrec/internal/npy"
	"actionrec/internal/reference"
	"actionrec/internal/testclip"
	"actionrec/internal/vec"
	"actionrec/pooling"
)

// videos makes a working folder with a/x.mp4, a/x.avi, b/x.mp4 and so on, all with equal stems.
func videos(t *testing.T, count int) {
	t.Chdir(t.TempDir())
	clips := must(filepath.Glob(filepath.Join(testdata, "clips/*/*")))
	for i := range count {
		name := fmt.Sprintf("in/%c/x.%s", 'a'+i/2, []string{"mp4", "avi"}[i%2])
		must(0, os.MkdirAll(filepath.Dir(name), 0o777))
		put(name, must(os.ReadFile(clips[i%len(clips)])))
	}
}

// results returns the content of every file that a user sees in an output folder.
func results(dir string) map[string]string {
	all := map[string]string{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(path, ".") {
			all[path] = string(must(os.ReadFile(filepath.Join(dir, path))))
		}
		return err
	}))
	return all
}

func extractTo(dir string, more ...string) []string {
	return append([]string{"extract", "in", "--out", dir, "--samples", "3"}, more...)
}

type process struct {
	*exec.Cmd
	output lockedText
}

// lockedText may be read while its process runs.
type lockedText struct {
	lock sync.Mutex
	text []byte
}

func (l *lockedText) Write(data []byte) (int, error) {
	l.lock.Lock()
	defer l.lock.Unlock()
	l.text = append(l.text, data...)
	return len(data), nil
}

func (l *lockedText) String() string {
	l.lock.Lock()
	defer l.lock.Unlock()
	return string(l.text)
}

func launch(t *testing.T, arguments ...string) *process {
	p := &process{Cmd: program(arguments...)}
	p.Stdout, p.Stderr = &p.output, &p.output
	must(0, p.Start())
	t.Cleanup(func() { _ = p.Process.Kill() })
	return p
}

func (p *process) exitCode() int {
	_ = p.Wait()
	return p.ProcessState.ExitCode()
}

func await(t testing.TB, what string, ready func() bool) {
	t.Helper()
	for start := time.Now(); !ready(); time.Sleep(min(time.Since(start)/100+time.Millisecond, 50*time.Millisecond)) {
		if time.Since(start) > 90*time.Second {
			t.Fatal("gave up waiting for ", what)
		}
	}
}

func matches(pattern string) int { return len(must(filepath.Glob(pattern))) }

func TestExtractWritesWhatThePipelineComputes(t *testing.T) {
	videos(t, 3)
	command(t, 0, extractTo("out")...)
	model := must(actionrec.Classic())
	recipe := model.Recipe()
	recipe.Samples = 3
	extractor := must(actionrec.NewExtractor(recipe, actionrec.Options{}))
	defer extractor.Close()
	for _, name := range []string{"a/x.mp4", "a/x.avi", "b/x.mp4"} {
		want := must(extractor.Extract(t.Context(), "in/"+name))
		for stream, file := range []string{"frames.pool5", "flow.pool5"} {
			stem := filepath.Join("out", name, file)
			got, descriptor := must(npy.ReadBag(stem+".npy")), must(npy.ReadBag(stem + ".descriptor.npy"))[0]
			if !slices.EqualFunc(got, want.Bags[stream], slices.Equal) || len(descriptor) != len(got[0])+1 {
				t.Errorf("%s differs", stem)
			}
		}
		if times := must(npy.SavedValues[float64](filepath.Join("out", name, "timestamps.npy"))); !slices.Equal(times, want.Times) {
			t.Errorf("times %v", times)
		}
	}

	// The model has no fc1000, so that layer gets the mean.
	command(t, 0, "extract", "in/a/x.mp4", "-o", "layers", "--every-frame", "--frames", "none", "--flow", "resnet18:pool5,fc1000")
	bag := must(npy.ReadBag("layers/x.mp4/flow.fc1000.npy"))
	pooling.Normalise(bag)
	mean := vec.Mean(bag)
	vec.Unit(mean)
	if len(bag) != 12 || reference.Distance(must(npy.ReadBag("layers/x.mp4/flow.fc1000.descriptor.npy"))[0], mean) > 1e-6 ||
		len(must(npy.ReadBag("layers/x.mp4/flow.pool5.descriptor.npy"))[0]) != 513 {
		t.Errorf("%d samples, or the wrong descriptors", len(bag))
	}
}

func TestChangesAreRedoneOrRefused(t *testing.T) {
	videos(t, 4)
	expect := func(want string, arguments ...string) {
		t.Helper()
		if out, _ := command(t, 0, arguments...); !strings.Contains(out, want) {
			t.Fatalf("got %q, want %q", out, want)
		}
	}
	expect("4 written", extractTo("out")...)
	expect("0 written, 4 already", extractTo("out")...)
	put("in/a/x.mp4", must(os.ReadFile("in/b/x.mp4")))
	must(0, os.Truncate("out/b/x.avi/flow.pool5.npy", 200))
	expect("2 written, 2 already", extractTo("out")...)
	now := results("out")
	if now["a/x.mp4/flow.pool5.npy"] != now["b/x.mp4/flow.pool5.npy"] {
		t.Error("the changed video was not redone")
	}
	if _, errOut := command(t, 1, extractTo("out", "--frames", "none")...); !strings.Contains(errOut, "other settings") || !maps.Equal(results("out"), now) {
		t.Errorf("another recipe: %s", errOut)
	}
	expect("1 written", "extract", "in/a/x.mp4", "-o", "out", "--frames", "none", "--samples", "3", "--force")
	expect("1 written", "extract", "in/b/x.mp4", "-o", "out", "--frames", "none", "--samples", "3")
	if matches("out/*/*/*.npy") != 0 || matches("out/x.mp4/*") != 4 || matches("out/x.mp4~*/*") != 4 {
		t.Errorf("files %v", slices.Sorted(maps.Keys(results("out"))))
	}
}

func TestAStoppedRunIsFinishedByTheSameCommand(t *testing.T) {
	videos(t, 12)
	command(t, 0, extractTo("unbroken")...)
	want := results("unbroken")
	for signal, wantCode := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGINT: 130} {
		dir := fmt.Sprint("out", int(signal))
		p := launch(t, extractTo(dir)...)
		await(t, "a result", func() bool { return matches(dir+"/*/x.*") > 1 })
		must(0, p.Process.Signal(signal))
		if code := p.exitCode(); code != wantCode || matches(dir+"/*/x.*") == 12 {
			t.Fatalf("%v: exit code %d\n%s", signal, code, &p.output)
		}
		if command(t, 0, extractTo(dir)...); !maps.Equal(results(dir), want) {
			t.Errorf("%v: the results differ", signal)
		}
	}

	first, second := launch(t, extractTo("shared")...), launch(t, extractTo("shared")...)
	written := 0
	for _, p := range []*process{first, second} {
		if p.exitCode() != 0 {
			t.Fatal(&p.output)
		}
		_, summary, _ := strings.Cut(p.output.String(), "shared: ")
		written += must(strconv.Atoi(strings.Fields(summary)[0]))
	}
	if written != 12 || !maps.Equal(results("shared"), want) {
		t.Errorf("two processes wrote %d videos, or other results", written)
	}
}

func TestAFullDiskStopsTheRunAndLosesNothing(t *testing.T) {
	videos(t, 6)
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "none", "in").Run() != nil {
		t.Skip("a small disk needs user namespaces")
	}
	command(t, 0, extractTo("unbroken")...)
	const script = `mkdir disk && mount -t tmpfs -o size=260k none disk && run() { (exec -a actionrec "$@"); }
		run "$@"; echo "exit code $?"
		mount -o remount,size=9m disk && run "$@" && cp -r disk/out out`
	output, err := exec.Command("unshare", append([]string{"-rm", "bash", "-c", script, "-", must(os.Executable())}, extractTo("disk/out")...)...).CombinedOutput()
	if err != nil || !bytes.Contains(output, []byte("no space left on device\nexit code 1")) || !maps.Equal(results("out"), results("unbroken")) {
		t.Errorf("%v\n%s", err, output)
	}
}

// decoder returns the child of a process that has a video open.
func decoder(parent int) (pid int) {
	for _, list := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", parent))) {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			for _, fd := range must(filepath.Glob("/proc/" + child + "/fd/*")) {
				if target, _ := os.Readlink(fd); strings.HasSuffix(target, "/bad.mp4") {
					pid = must(strconv.Atoi(child))
				}
			}
		}
	}
	return pid
}

func TestBadVideosCostOnlyThemselves(t *testing.T) {
	videos(t, 4)
	video := must(os.ReadFile("in/a/x.mp4"))
	put("in/cut.mp4", video[:len(video)/2])
	testclip.FFmpeg(t, "in/a/bad.mp4", "-f", "lavfi", "-i", "testsrc2=s=640x480:d=20", "-preset", "ultrafast", "-g", "999")
	for signal, cause := range map[syscall.Signal]string{syscall.SIGSEGV: "crashed", syscall.SIGSTOP: "hung"} {
		dir := fmt.Sprint("out", int(signal))
		p, child := launch(t, extractTo(dir, "--timeout", "3s")...), 0
		await(t, "the decoder", func() bool { child = cmp.Or(child, decoder(p.Process.Pid)); return child != 0 })
		must(0, syscall.Kill(child, signal))
		if code, text := p.exitCode(), p.output.String(); code != 3 || !strings.Contains(text, "bad.mp4: the decoder "+cause) ||
			!strings.Contains(text, "cut.mp4: truncated") || !strings.Contains(text, "4 written, 0 already done, 2 failed") {
			t.Fatalf("%v: exit code %d\n%s", signal, code, text)
		}
		var record struct{ Name, Error string }
		must(0, json.Unmarshal([]byte(lines(results(dir)["manifest.jsonl"])[0]), &record))
		if record.Name != "a/bad.mp4" || !strings.Contains(record.Error, cause) || matches(dir+"/a/bad.mp4") > 0 || syscall.Kill(child, 0) == nil {
			t.Errorf("%v: record %+v, or something was left behind", signal, record)
		}
	}
}
