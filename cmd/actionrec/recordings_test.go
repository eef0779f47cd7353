package main

import (
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"actionrec"
	"actionrec/internal/testclip"
)

// recordingOf writes a video of a figure's poses, two seconds each, and returns its rows of a table. The pose "empty" is an empty room.
func recordingOf(t *testing.T, name string, seed uint64, poses ...string) (rows string) {
	figure := acts(seed, 2, strings.Split(strings.ReplaceAll(strings.Join(poses, ","), "empty", "standing"), ",")...)
	testclip.Clip{Width: 96, Height: 72, Frames: figure.Frames, Paint: func(x, y, seconds float64) float64 {
		if poses[int(seconds/2)] == "empty" {
			x /= 4
		}
		return figure.Paint(x, y, seconds)
	}}.Write(t, name)
	for i, pose := range poses {
		if pose != "empty" {
			rows += fmt.Sprintf("%s,%s,%d,%d\n", name, pose, 2*i, 2*i+2)
		}
	}
	return rows
}

func TestRecordingsTeachATimeline(t *testing.T) {
	t.Chdir(t.TempDir())
	const header = "path,label,start,end\n"
	// Each pose comes early and late, and after each other pose, since the order of events is learnt too.
	put("events.csv", []byte(header+recordingOf(t, "a.mp4", 1, "squats", "empty", "squats", "standing", "empty", "standing")+
		recordingOf(t, "b.mp4", 2, "empty", "standing", "squats", "empty", "standing", "squats")))
	put("test.csv", []byte(header+recordingOf(t, "c.mp4", 3, "squats", "empty", "standing")))
	out, _ := command(t, 0, strings.Fields("train events.csv --recordings -o my.model --frames resnet18 --flow none --features kept")...)
	if !strings.Contains(out, "Cross-validated in 2 folds of 2 groups: 2 recordings, with 8 annotated events") || !strings.Contains(out, "2 classes from 2 recordings") {
		t.Error(out)
	}

	got := segmentsOf(t, "c.mp4", "-m", "my.model")
	if len(got) != 3 || got[2].End != 6 {
		t.Fatalf("%+v", got)
	}
	for i, label := range []string{"squats", actionrec.Unknown, "standing"} {
		if s := got[i]; s.Label != label || math.Abs(s.Start-2*float64(i)) > 0.5 {
			t.Errorf("segment %d: %+v", i, s)
		}
	}
	if out, _ := command(t, 0, "classify", put("end.csv", []byte("path,start\nc.mp4,3\n")), "-m", "my.model"); !strings.Contains(out, ": standing\n") {
		t.Error(out)
	}

	startServer(t, "-m", "my.model").expect(200, "c.mp4,standing,", "POST", "/v1/timeline?name=c.mp4&format=csv", must(os.ReadFile("c.mp4")))
	checkLiveEvents(t, "c.mp4", "my.model", "squats", "standing")

	out, _ = command(t, 0, strings.Fields("eval test.csv --recordings -m my.model -o scores --features kept")...)
	if _, err := os.Stat("scores/timelines.png"); err != nil || !strings.Contains(out, "F1 of events: 100.0 at overlap 0.25, and 100.0 at 0.5") {
		t.Error(out, err)
	}
	for arguments, want := range map[string]string{
		"eval events.csv --recordings -m my.model":                                             "a.mp4 is in both",
		"train events.csv --recordings -o x.model --motion histograms":                         "take no motion stream",
		"train late.csv --recordings -o x.model --frames resnet18 --flow none --features kept": "starts at 4000 s, and the video ends at 12.0 s",
	} {
		put("late.csv", []byte(header+"a.mp4,squats,4000,6000\n"))
		if _, errOut := command(t, 1, strings.Fields(arguments)...); !strings.Contains(errOut, want) {
			t.Errorf("%s: %s", arguments, errOut)
		}
	}
}
