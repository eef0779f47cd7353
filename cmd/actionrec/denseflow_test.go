package main

import (
	"fmt"
	"image"
	"maps"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/testclip"
)

// The first commands have the forms that mmaction2's build_rawframes.py gives to the shell.
func TestScriptsCallDenseflowThroughALink(t *testing.T) {
	t.Chdir(t.TempDir())
	testclip.Clip{Frames: 3, Paint: testclip.Shape(1, 9, 0.5, 0.5, 2.0*25/160, 0), Options: "-qp 0"}.Write(t, "in/Pan right/a.mp4")
	must(0, os.Symlink(must(os.Executable()), "denseflow"))
	shell := func(wantCode int, line string) string {
		t.Helper()
		c := exec.Command("sh", "-c", "./denseflow "+line)
		out, _ := c.CombinedOutput()
		if c.ProcessState.ExitCode() != wantCode {
			t.Fatalf("%s: %v\n%s", line, c.ProcessState, out)
		}
		return string(out)
	}
	frames := []string{"img_00000.jpg", "img_00001.jpg", "img_00002.jpg"}
	flows := []string{"flow_x_00000.jpg", "flow_x_00001.jpg", "flow_y_00000.jpg", "flow_y_00001.jpg"}
	for _, c := range []struct {
		line, dir string
		files     []string
		size      image.Point
		grey      float64 // of x in the middle
	}{
		{"'in/Pan right/a.mp4' -b=20 -s=0 -o='raw/Pan right' -nw=0 -nh=0 -v", "raw/Pan right/a", frames, image.Pt(160, 120), 0},
		{"'raw/Pan right/a' -a=tvl1 -b=20 -s=1 -o='raw/Pan right' -nw=80 --nh=64 -v --if", "raw/Pan right/a", append(flows, frames...), image.Pt(80, 64), 134},
		{"'in/Pan right/a.mp4' -a=tvl1 -b=20 -s=1 -o='short' -ns=60 -v", "short/a", flows, image.Pt(80, 60), 134},
		{"'in/Pan right/a.mp4' -st=png", "a", frames, image.Pt(160, 120), 0},
		{"'in/Pan right/a.mp4' --step=2 --outputDir=wide --newShort=60 -d=0", "wide/a", []string{"flow_x_p2_00000.jpg", "flow_y_p2_00000.jpg"}, image.Pt(80, 60), 135.5},
		{"'in/Pan right/a.mp4' -s=1 -o=png -ns=60 -st=png", "png/a", []string{"flow_00000.png", "flow_00001.png"}, image.Pt(80, 60), 160},
	} {
		out := shell(0, c.line)
		if got := slices.Sorted(maps.Keys(results(c.dir))); !slices.Equal(got, c.files) || strings.Contains(out, "done: ") != strings.Contains(c.line, " -v") {
			t.Fatalf("%s: %q\n%s", c.line, got, out)
		}
		m := picture(c.dir + "/" + c.files[0])
		if _, _, blue, _ := m.At(40, 30).RGBA(); m.Bounds().Size() != c.size || (c.grey > 0 && math.Abs(float64(blue>>8)-c.grey) > 3) {
			t.Errorf("%s: size %v, level %d", c.line, m.Bounds().Size(), blue>>8)
		}
	}
	if settings := must(os.ReadFile("short/.actionrec/flow1jpg/settings.json")); !strings.Contains(string(settings), `"Iterations":300`) {
		t.Errorf("the solver is %s", settings)
	}
	for flags, want := range map[string]string{"-st=h5": "--format npy", "-a=brox": "-a=tvl1"} {
		if out := shell(2, "in -s=1 "+flags); !strings.Contains(out, want) {
			t.Errorf("%s: %s", flags, out)
		}
	}
	before := fmt.Sprint(results("short"))
	if out := shell(1, "in -s=1 -o=short -ns=30 -f"); !strings.Contains(out, "other settings") || fmt.Sprint(results("short")) != before {
		t.Errorf("-f removed results: %s", out)
	}
}
