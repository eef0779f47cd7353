package main

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"actionrec/internal/testclip"
)

// quickRecipe needs no network.
const quickRecipe = " --frames none --flow none --motion histograms --samples 3"

func inFolderOfClips(t *testing.T) {
	t.Chdir(t.TempDir())
	must(0, os.CopyFS("clips", os.DirFS(filepath.Join(testdata, "clips"))))
	put("one.mp4", must(os.ReadFile(filepath.Join(testdata, "leftwards.mp4"))))
}

func unmarkedPNG(picture image.Image) []byte {
	var file bytes.Buffer
	must(0, png.Encode(&file, picture))
	return file.Bytes()
}

func TestNoCommandReplacesAStrangersFile(t *testing.T) {
	inFolderOfClips(t)
	command(t, 0, strings.Fields("train clips -o quick.model --features kept"+quickRecipe)...)
	strangers := map[string][]byte{
		".png": unmarkedPNG(image.NewRGBA(image.Rect(0, 0, 395, 395))), ".mp4": must(os.ReadFile("clips/right/1.mp4")),
		".csv": []byte("\ufeffpath,label\na.mp4,left\n"), ".json": []byte(`{"top1":0.5,"clips":3}`), ".jsonl": []byte(`{"name":"a","format":1}`),
	}
	for line, outputs := range map[string]string{
		"train clips -o OUT/my.model --features kept" + quickRecipe: "my.model",
		"eval clips --folds -o OUT --features kept" + quickRecipe:   "report.json videos.csv confusion.png",
		"ablate clips -o OUT": "ablation.html ablation.json",
		"classify one.mp4 -m quick.model --explain OUT/photo.png":    "photo.png",
		"classify one.mp4 -m quick.model --annotate OUT/holiday.mp4": "holiday.mp4",
		"extract one.mp4 -o OUT --force --samples 1":                 "manifest.jsonl one.mp4 one.mp4/timestamps.npy one.mp4/frames.pool5.npy one.mp4/flow.pool5.descriptor.npy",
		"flow one.mp4 -o OUT --force --preset fast":                  "one/flow_x_00000.jpg one/flow_y_00010.jpg",
		"flow one.mp4 -o OUT --force -s 0 --format png":              "one/img_00003.png",
		"flow one.mp4 -o OUT --force -s -2 --format npy":             "one/flow_m2_00003.npy",
		"flow one.mp4 -o OUT --force --format flo":                   "one/flow_00000.flo",
		"flow one.mp4 -o OUT --force --format video":                 "one/flow.mp4",
	} {
		for name := range strings.FieldsSeq(outputs) {
			dir, content := t.TempDir(), strangers[filepath.Ext(name)]
			if content == nil {
				content = []byte("years of work")
			}
			path, code := filepath.Join(dir, name), 1
			if strings.HasPrefix(name, "one") {
				code = 3 // it costs only that video
			}
			must(0, os.MkdirAll(filepath.Dir(path), 0o777))
			put(path, content)
			out, errOut := command(t, code, strings.Fields(strings.Replace(line, "OUT", dir, 1))...)
			left := results(dir)
			if code == 3 {
				out = ""
				delete(left, "manifest.jsonl")
			}
			if !maps.Equal(left, map[string]string{name: string(content)}) || !strings.Contains(errOut, path+": is there already") || out != "" {
				t.Errorf("%s, against %s:\n%s%s", line, name, out, errOut)
			}
		}
	}
}

func TestOurOwnOutputIsReplacedUnlessItIsAnInput(t *testing.T) {
	inFolderOfClips(t)
	for _, line := range []string{"train clips -o my.model --features kept" + quickRecipe, "eval clips --folds -o . --features kept" + quickRecipe, "classify one.mp4 -m my.model --explain why.png"} {
		command(t, 0, strings.Fields(line)...)
		command(t, 0, strings.Fields(line)...)
		// Release 0.3.0 drew the same pictures, with no mark.
		for _, name := range must(filepath.Glob("*.png")) {
			put(name, unmarkedPNG(must(png.Decode(bytes.NewReader(must(os.ReadFile(name)))))))
		}
		command(t, 0, strings.Fields(line)...)
	}
	must(0, os.Symlink("my.model", "link.model"))
	command(t, 0, strings.Fields("train clips -o link.model --features kept"+quickRecipe)...)
	must(os.Readlink("link.model"))
	if _, errOut := command(t, 1, strings.Fields("eval videos.csv --folds -o ."+quickRecipe)...); !strings.Contains(errOut, "videos.csv: is an input too") {
		t.Error(errOut)
	}
}

func TestAMistypedInputRemovesNoResults(t *testing.T) {
	inFolderOfClips(t)
	put("notes.md", []byte("not a video"))
	for first, other := range map[string]string{"extract" + quickRecipe: "--samples 2", "flow --preset fast": "-b 10"} {
		dir := t.TempDir()
		command(t, 0, strings.Fields(first+" one.mp4 -o "+dir)...)
		before := results(dir)
		for _, inputs := range []string{"onr.mp4", "one.mp4 clisp", "notes.md"} {
			_, errOut := command(t, 1, strings.Fields(fmt.Sprint(first, " ", inputs, " -o ", dir, " --force ", other))...)
			if !maps.Equal(results(dir), before) || !strings.Contains(errOut, "left as they were") {
				t.Errorf("%s %s: %s", first, inputs, errOut)
			}
		}
	}
}

func TestACorrectedLabelReachesTheManifest(t *testing.T) {
	inFolderOfClips(t)
	for _, label := range []string{"rihgt", "left"} {
		out, _ := command(t, 0, strings.Fields("extract -o out "+put("list.txt", []byte("one.mp4 "+label))+quickRecipe)...)
		if manifest := results("out")["manifest.jsonl"]; !strings.Contains(manifest, `"label":"`+label+`"`) || strings.Contains(out, "1 already") != (label == "left") {
			t.Errorf("%s%s", out, manifest)
		}
	}
}

func TestAKillOrAClosedTerminalLeavesNoPartOfAVideo(t *testing.T) {
	inFolderOfClips(t)
	command(t, 0, strings.Fields("train clips -o quick.model --features kept"+quickRecipe)...)
	testclip.FFmpeg(t, "long.mp4", "-f", "lavfi", "-i", "testsrc2=s=1280x720:d=3", "-preset", "ultrafast")
	for signal, wantCode := range map[syscall.Signal]int{syscall.SIGKILL: -1, syscall.SIGHUP: 130} {
		dir := t.TempDir()
		p := launch(t, "classify", "long.mp4", "-m", "quick.model", "--annotate", filepath.Join(dir, "out.mp4"))
		await(t, "the first frames", func() bool {
			for _, fd := range must(filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", p.Process.Pid))) {
				target, _ := os.Readlink(fd)
				if info, err := os.Stat(fd); strings.HasPrefix(target, dir) && err == nil && info.Size() > 0 {
					return true
				}
			}
			return false
		})
		must(0, p.Process.Signal(signal))
		if code := p.exitCode(); code != wantCode || len(must(os.ReadDir(dir))) > 0 {
			t.Errorf("%v: exit code %d, and %v is left", signal, code, must(os.ReadDir(dir)))
		}
	}
}

func TestTrainReportsEachClassAndRefusesACopyInTwo(t *testing.T) {
	inFolderOfClips(t)
	train := strings.Fields("train clips -o my.model --features kept" + quickRecipe)
	put("clips/left/copy.mp4", must(os.ReadFile("clips/left/1.mp4")))
	if out, _ := command(t, 0, train...); !strings.Contains(out, "of 4 groups") || !strings.Contains(out, "      3    100.0%  left\n      2    100.0%  right\n") {
		t.Error(out)
	}
	put("clips/right/copy.mp4", must(os.ReadFile("clips/left/2.mp4")))
	if _, errOut := command(t, 1, train...); !strings.Contains(errOut, "clips/right/copy.mp4 is a copy of clips/left/2.mp4") {
		t.Error(errOut)
	}
}
