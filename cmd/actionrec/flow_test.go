package main

import (
	"bytes"
	"fmt"
	"image"
	_ "image/jpeg"
	_ "image/png"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"actionrec/decode"
	"actionrec/internal/npy"
	"actionrec/internal/testclip"
	"actionrec/video"
)

func picture(path string) image.Image {
	m, _, err := image.Decode(bytes.NewReader(must(os.ReadFile(path))))
	return must(m, err)
}

func TestFlowWritesDenseflowsLayout(t *testing.T) {
	t.Chdir(t.TempDir())
	// Everything moves 2 px to the right, which a median subtraction would remove.
	pan := testclip.Clip{Frames: 4, Paint: testclip.Shape(1, 9, 0.5, 0.5, 2.0*25/160, 0), Options: "-qp 0"}
	pan.Write(t, "in/Pan/a.b.mp4")
	numbered := func(pattern string, from, to int) (names []string) {
		for i := from; i <= to; i++ {
			names = append(names, fmt.Sprintf(pattern, i))
		}
		return names
	}
	both := func(dir, rest string, from, to int) []string {
		return append(numbered(dir+"flow_x"+rest, from, to), numbered(dir+"flow_y"+rest, from, to)...)
	}
	for i, c := range []struct {
		flags       string
		files       []string
		width, grey int
	}{
		{"-a=tvl1 -s=1", both("a.b/", "_%05d.jpg", 0, 2), 160, 140},
		{"-cf -b 8 --start-number 1 --format png --preset fast", both("Pan/a.b/", "_%05d.png", 1, 3), 160, 159},
		{"-s 2 -nw 80", both("a.b/", "_p2_%05d.jpg", 0, 1), 80, 140},
		{"-s -1 -ns 256", both("a.b/", "_m1_%05d.jpg", 1, 3), 160, 115},
		{"-s 0 -ns 60", numbered("a.b/img_%05d.jpg", 0, 3), 80, 0},
		{"--format flo", numbered("a.b/flow_%05d.flo", 0, 2), 0, 0},
		{"--format npy", numbered("a.b/flow_%05d.npy", 0, 2), 0, 0},
		{"--format video", []string{"a.b/flow.mp4"}, 0, 0},
	} {
		dir := fmt.Sprint(i)
		command(t, 0, append([]string{"flow", "in", "-o=" + dir}, strings.Fields(c.flags)...)...)
		if got := slices.Sorted(maps.Keys(results(dir))); !slices.Equal(got, c.files) {
			t.Fatalf("%s: %q", c.flags, got)
		}
		if c.width > 0 {
			m := picture(dir + "/" + c.files[0])
			grey, _, _, _ := m.At(c.width/2, c.width*3/8).RGBA()
			if m.Bounds().Size() != image.Pt(c.width, c.width*3/4) || (c.grey > 0 && math.Abs(float64(int(grey>>8)-c.grey)) > 2) {
				t.Errorf("%s: size %v, grey level %d", c.flags, m.Bounds().Size(), grey>>8)
			}
		}
	}
	if centre := must(npy.SavedValues[float32]("6/a.b/flow_00001.npy"))[2*(60*160+80):]; math.Hypot(float64(centre[0]-2), float64(centre[1])) > 0.15 {
		t.Errorf("flow %v", centre[:2])
	}
	film := must(decode.Open(video.Source{Path: "7/a.b/flow.mp4"}, 1))
	defer film.Close()
	if math.Abs(film.Duration()-3.0/25) > 0.005 {
		t.Errorf("the colour wheel lasts %g s", film.Duration())
	}
	if _, errOut := command(t, 2, "flow", "in", "-o", "x", "-a", "farn"); !strings.Contains(errOut, `"farn"`) {
		t.Error(errOut)
	}
}

func TestFlowSharesAFolderWithFramesAndHarmsNothing(t *testing.T) {
	videos(t, 2)
	command(t, 0, "flow", "in", "-o", "out", "-cf", "--frames-only")
	// The frames are an input too, and their flow lands beside them.
	command(t, 0, "flow", "out", "-o", "out", "-cf", "--preset", "fast")
	if out, _ := command(t, 0, "flow", "out", "-o", "out", "-cf", "--preset", "fast"); !strings.Contains(out, "2 already done") ||
		matches("out/a/x.mp4/*") != 12+2*11 || matches("out/a/x.avi/*") != 12+2*11 {
		t.Errorf("%s%v", out, slices.Sorted(maps.Keys(results("out"))))
	}

	must(0, os.MkdirAll("theirs/x", 0o777))
	put("theirs/x/img_00003.jpg", []byte("not ours"))
	if _, errOut := command(t, 3, "flow", "in/a/x.mp4", "-o", "theirs", "-s", "0"); len(results("theirs")) != 1 || !strings.Contains(errOut, "did not write it") {
		t.Error(errOut)
	}

	// A shorter video leaves none of the longer one's files.
	testclip.Clip{Frames: 3, Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 1, 0)}.Write(t, "in/a/x.mp4")
	if command(t, 0, "flow", "in", "-o", "out", "-cf", "--frames-only"); matches("out/a/x.mp4/img*") != 3 {
		t.Error("old frames remain")
	}
}
