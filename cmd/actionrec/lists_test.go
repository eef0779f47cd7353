package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"actionrec/internal/testclip"
)

func TestPublishedListsRunThroughExtractAndEval(t *testing.T) {
	t.Chdir(t.TempDir())
	lists := map[string]string{"k/annotations/train.csv": "label,youtube_id,time_start,time_end,split\n", "mm/map.txt": "going left\ngoing right\n"}
	var templates []string
	for i := range 4 {
		way := [...]string{"left", "right"}[i%2]
		clip := testclip.Clip{Width: 64, Height: 48, Frames: 10, Paint: testclip.Shape(uint64(i), 0.4, 0.5, 0.5, float64(i%2)-0.5, 0)}.
			Write(t, fmt.Sprintf("k/train/-id%d_000030_000040.mp4", i))
		for _, frames := range []string{fmt.Sprintf("v1/videos/%d/%%05d.jpg", i), fmt.Sprintf("mm/take%d/img_%%05d.jpg", i), fmt.Sprintf("v2/videos/%d.webm", i)} {
			must(0, os.MkdirAll(filepath.Dir(frames), 0o777))
			testclip.FFmpeg(t, frames, "-i", clip)
		}
		lists["k/annotations/train.csv"] += fmt.Sprintf("going %s,-id%d,30,40,train\n", way, i)
		lists["v1/train.csv"] += fmt.Sprintf("%d;going %s\n", i, way)
		lists["mm/list.txt"] += fmt.Sprintf("take%d 2 8 %d\n", i, i%2)
		templates = append(templates, fmt.Sprintf(`{"id":"%d","label":"going %d","template":"going [%s]"}`, i, i, way))
	}
	lists["v2/labels/train.json"] = "[" + strings.Join(templates, ",") + "]"
	for name, text := range lists {
		must(0, os.MkdirAll(filepath.Dir(name), 0o777))
		put(name, []byte(text))
	}
	for _, input := range []string{"k/annotations/train.csv", "v1/train.csv", "v2/labels/train.json", "mm/list.txt --label-map mm/map.txt"} {
		flags := strings.Fields(input + " --frames none --flow none --motion histograms --samples 2")
		if out, _ := command(t, 0, append([]string{"extract", "-o", "features"}, flags...)...); !strings.Contains(out, "4 written") {
			t.Errorf("%s: %s", input, out)
		}
		if r := evaluate(t, append(flags, "--folds")...); r.Top1 != 1 || r.Splits[0].Clips != 4 || r.Splits[0].Classes[1] != "going right" {
			t.Errorf("%s: %+v", input, r)
		}
	}
}
