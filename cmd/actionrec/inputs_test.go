package main

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"actionrec"
	"actionrec/internal/npy"
	"actionrec/internal/testclip"
)

func TestTrainAndEvalFollowADividedFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	random := rand.New(rand.NewPCG(1, 0))
	for part, clips := range map[string]int{"Train": 12, "valid": 4, "test": 6} {
		for i := range clips {
			name, values := fmt.Sprintf("d/%s/c%d/%d.npy", part, i%2, i), make([]float32, 4*8)
			for j := range values {
				if values[j] = random.Float32(); j%8 == i%2 {
					values[j] += 3
				}
			}
			must(0, os.MkdirAll(filepath.Dir(name), 0o777))
			must(0, npy.Save(name, values, 4, 8))
		}
	}
	out, errOut := command(t, 0, "train", "d", "-o", "my.model")
	classes := must(actionrec.LoadModel("my.model")).Classes()
	if !slices.Equal(classes, []string{"c0", "c1"}) || !strings.Contains(out, "from 12 clips") || !strings.Contains(errOut, "using the train part") {
		t.Error(classes, out, errOut)
	}
	for arguments, clips := range map[string]int{"d -m my.model": 6, "d/valid -m my.model": 4, "d": 6, "d --pooling max": 6, "d --train d": 6, "d --folds": 16} {
		if r := evaluate(t, strings.Fields(arguments)...); r.Top1 != 1 || r.Splits[0].Clips != clips {
			t.Errorf("%s: %+v", arguments, r)
		}
	}
}

func TestAnUnreadableVideoCostsOnlyItsOwnRows(t *testing.T) {
	t.Chdir(t.TempDir())
	testclip.FFmpeg(t, "a.mp4", "-f", "lavfi", "-i", "testsrc2=s=160x120:r=10:d=3")
	put("bad.mp4", []byte("no video"))
	must(0, os.Mkdir("two", 0o777))
	for _, side := range []string{"left", "right"} {
		testclip.FFmpeg(t, "two/"+side+"%d.jpg", "-i", "a.mp4", "-frames:v", "3")
	}
	list := put("list.csv", []byte("path,label,start_frame,end_frame\nbad.mp4,x,0,10\na.mp4,y,10,25\ntwo,z,,\n"))
	_, errOut := command(t, 3, "extract", list, "-o", "out", "--frames", "none", "--samples", "2")
	if !strings.Contains(errOut, "bad.mp4: not a video") || !strings.Contains(errOut, "two: not a video: it holds 2 series") {
		t.Error(errOut)
	}
	must(os.Stat("out/a.mp4@1-2.5"))

	out, _ := command(t, 3, "classify", "--json", "-m", "ucf20", put("list.csv", []byte("path,start_frame,end_frame\nbad.mp4,0,10\na.mp4,10,25\n")))
	var stretch struct{ Start, End float64 }
	if must(0, json.Unmarshal([]byte(out), &stretch)); stretch.Start != 1 || stretch.End != 2.5 {
		t.Error(out)
	}
}
