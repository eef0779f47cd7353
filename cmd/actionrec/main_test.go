package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"actionrec"
)

// The tests run this binary again as the command, so that they see what native code prints too.
func TestMain(m *testing.M) {
	if name := filepath.Base(os.Args[0]); name == "actionrec" || name == "actionrec-decoder" || name == "denseflow" {
		main()
	}
	scratch = must(os.MkdirTemp("", "actionrec-tests-"))
	defer os.RemoveAll(scratch)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var testdata = must(filepath.Abs("../../testdata"))

func program(arguments ...string) *exec.Cmd {
	c := exec.Command(must(os.Executable()), arguments...)
	c.Args[0] = "actionrec"
	return c
}

func command(t *testing.T, wantCode int, arguments ...string) (stdout, stderr string) {
	t.Helper()
	var out, errOut bytes.Buffer
	c := program(arguments...)
	c.Stdout, c.Stderr = &out, &errOut
	if err := c.Run(); c.ProcessState.ExitCode() != wantCode {
		t.Fatalf("%q: %v, want exit code %d\n%s%s", arguments, err, wantCode, &out, &errOut)
	}
	return out.String(), errOut.String()
}

func lines(text string) []string { return slices.Collect(strings.Lines(text)) }

func put(name string, data []byte) string {
	must(0, os.WriteFile(name, data, 0o666))
	return name
}

func TestTrainThenClassify(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.CopyFS("clips", os.DirFS(filepath.Join(testdata, "clips"))))
	video := must(os.ReadFile(filepath.Join(testdata, "leftwards.mp4")))
	put("clips/left/cut.mp4", video[:len(video)/2])

	out, errOut := command(t, 3, "train", "clips", "-o", "my.model", "--samples=4", "--features", "features")
	if !strings.Contains(out, "accuracy: 100.0% (4 of 4 clips") || !strings.Contains(errOut, "clips/left/cut.mp4: truncated") || !strings.Contains(errOut, "features: 5 of 5") {
		t.Errorf("output:\n%s%s", out, errOut)
	}

	names := []string{put("help", video), put("0", video), put("two\nlines.mp4", video), put("-dash.mp4", video)}
	out, errOut = command(t, 3, "classify", "--top", "1", names[0], "clips/left/cut.mp4", names[1], "--json", names[2], "missing.mp4", "-m", "my.model", "--", names[3])
	if problems := lines(errOut); len(problems) != 2 || !strings.Contains(problems[0], "cut.mp4: truncated") || !strings.Contains(problems[1], "missing.mp4: no such file") {
		t.Errorf("standard error:\n%s", errOut)
	}
	if len(lines(out)) != len(names) {
		t.Fatalf("output:\n%s", out)
	}
	for i, line := range lines(out) {
		var got map[string]any
		must(0, json.Unmarshal([]byte(line), &got))
		top := got["top"].([]any)
		best := top[0].(map[string]any)
		if got["video"] != names[i] || got["label"] != "left" || len(top) != 1 || best["label"] != "left" || best["probability"].(float64) <= 0.5 {
			t.Errorf("line %d: %s", i, line)
		}
	}

	out, errOut = command(t, 0, "classify", names[2], "--model", "my.model")
	if text := lines(out); len(text) != 3 || text[0] != `two\nlines.mp4: left`+"\n" || !strings.HasSuffix(text[2], "%  right\n") || errOut != "" {
		t.Errorf("output:\n%s%s", out, errOut)
	}
}

func TestUnknownSaysWhatToDoNext(t *testing.T) {
	video := filepath.Join(testdata, "leftwards.mp4")
	if out, _ := command(t, 0, "classify", video, "-m", "ucf20"); !strings.HasPrefix(out, video+": unknown\n") || !strings.Contains(out, "actionrec train") || !strings.Contains(out, "--labels") {
		t.Errorf("output:\n%s", out)
	}
	if out, _ := command(t, 0, "classify", video, "--no-reject", "--top", "99"); strings.Contains(out, "unknown") || len(lines(out)) != 21 {
		t.Errorf("output:\n%s", out)
	}
}

func TestMistakesGetOneLine(t *testing.T) {
	video, clips := filepath.Join(testdata, "leftwards.mp4"), filepath.Join(testdata, "clips")
	t.Chdir(t.TempDir())
	t.Setenv("ACTIONREC_CACHE", "cache")
	t.Setenv("ACTIONREC_MODELS", "")
	t.Setenv("HF_HUB_OFFLINE", "1")
	for _, c := range []struct {
		code      int
		want      string
		arguments []string
	}{
		{2, "at least one video", []string{"classify"}},
		{2, "-tpo", []string{"classify", video, "--tpo", "2"}},
		{2, "--top must be", []string{"classify", video, "--top", "0"}},
		{2, "--model needs a value", []string{"classify", video, "--model"}},
		{2, `no command "clasify"`, []string{"clasify", video}},
		{2, "with -o", []string{"train", clips}},
		{1, video + ": not an actionrec model", []string{"classify", "--model", video, video}},
		{1, "HF_HUB_OFFLINE", []string{"classify", video, video}},
		{1, "no/my.model: cannot be written", []string{"train", clips, "-o", "no/my.model"}},
		{1, "no videos in it", []string{"train", clips, "-o", "my.model", "--negatives", t.TempDir()}},
		{1, `no network "resnet"`, []string{"models", "pull", "resnet"}},
		{2, "label 2 is empty", []string{"classify", video, "--labels", "a,,b"}},
		{2, `"A" is repeated`, []string{"classify", video, "--labels", "a, A"}},
		{2, "choose one of", []string{"classify", video, "--labels", "a", "--vocabulary", "kinetics400"}},
		{2, "no vocabulary", []string{"classify", video, "--vocabulary", "ucf101"}},
		{1, "empty.txt: there are 0 labels", []string{"classify", video, "--labels-file", put("empty.txt", []byte("\n"))}},
		{1, "models pull xclip", []string{"classify", video, "--labels", "a"}},
		{3, "missing.mp4", []string{"classify", "missing.mp4"}},
	} {
		if out, errOut := command(t, c.code, c.arguments...); out != "" || len(lines(errOut)) != 1 || !strings.Contains(errOut, c.want) {
			t.Errorf("%q:\n%s%s", c.arguments, out, errOut)
		}
	}
}

func TestImportedNetworksAreListed(t *testing.T) {
	out, _ := command(t, 0, "models", "pull", "resnet18")
	_, weights, _ := strings.Cut(strings.TrimSpace(out), ": ")
	dir := t.TempDir()
	command(t, 0, "models", "import", "mine", weights, "--mean", "1, 2, 3", "--layer", "pool5", "--models-dir", dir)
	out, _ = command(t, 0, "models", "list", "--models-dir", dir)
	if table := strings.Join(strings.Fields(out), " "); !strings.Contains(table, "resnet18 no 3") || !strings.Contains(table, "mine yes 3 pool5 imported") {
		t.Errorf("output:\n%s", out)
	}
}

func TestHelpAndTheGuideNameTheBundledActions(t *testing.T) {
	want := strings.Join(must(actionrec.Bundled()).Classes(), ", ")
	help, _ := command(t, 0, "classify", "a.mp4", "--help")
	for _, text := range []string{help, string(must(os.ReadFile("../../docs/classify.md")))} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("the list is not in:\n%s", text)
		}
	}
}

func TestLabelsComeFromTheFlagAFileOrKinetics(t *testing.T) {
	t.Chdir(t.TempDir())
	classify := func(flags ...string) string {
		out, _ := command(t, 0, append([]string{"classify", "--json", "--no-reject", "--top", "999", filepath.Join(testdata, "leftwards.mp4")}, flags...)...)
		return out
	}
	want := classify("--labels", "a grey pattern, a horse", "--labels", "café")
	saved := put("labels.txt", []byte("\ufeffa grey pattern \r\n\r\n\"a horse\"\r\ncafé"))
	if got := classify("--labels-file", saved); got != want || !strings.Contains(got, `"label":"a grey pattern","score"`) {
		t.Errorf("%s%s", got, want)
	}
	if got := strings.Count(classify("--vocabulary", "kinetics400"), "probability"); got != 400 {
		t.Errorf("%d classes", got)
	}
}
