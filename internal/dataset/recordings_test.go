package dataset

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"actionrec/events"
	"actionrec/internal/testclip"
	"actionrec/video"
)

// tenSeconds stands for videos of that length, at 10 frames a second.
func tenSeconds(video.Source) (times []float64, _ error) {
	for frame := range 101 {
		times = append(times, float64(frame)/10)
	}
	return times, nil
}

func outline(recordings []events.Recording) string {
	var all []string
	for _, r := range recordings {
		all = append(all, fmt.Sprint(r.Path, r.Events))
	}
	return strings.Join(all, " ")
}

const (
	borisAggregated = "Observation id\tMedia file\tTotal length\tSubject\tBehavior\tBehavior type\tStart (s)\tStop (s)\n"
	borisTabular    = "Observation id,o,,\nPlayer #1,C:\\lab\\a.mp4,,\nTime offset (s),1.0,,\n\nTime,Media file path,Subject,Behavior,Status\n"
	borisRecent     = "Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,Behavior type,Time,Media file name\n"
	studioRanges    = `{"ranges":[{"start":11,"end":30}],"timelinelabels":["run"]}`
)

var annotationCases = map[string]struct{ text, want string }{
	"ours":        {"path,label,start,end\na.mp4,run,1,3\na.mp4,Unknown,3,4\na.mp4,jump,5,5\nsub/b c.mp4,,,\n", "a.mp4[{1 3 run} {4.5 5.5 jump}] sub/b c.mp4[]"},
	"no label":    {"path,label,start,end\na.mp4,,1,3\n", "line 2: the event has no label"},
	"no start":    {"path,label,start,end\na.mp4,run,,3\n", "line 2: the event has an end and no start"},
	"interrupted": {"path,label,start,end\na.mp4,sit,0,9\na.mp4,cough,4,5\n", "a.mp4[{0 9 sit} {4 5 cough}]"},
	"side by side": {
		borisAggregated + "o\ta.mp4\t10\tcat\trun\tSTATE\t0.000\t5.000\no\ta.mp4\t10\tdog\tsit\tSTATE\t1.000\t5.000\n", `"sit" overlaps "run" from 1 to 5 s of a.mp4`,
	},
	"two videos on one clock": {
		borisAggregated + "o\ta.mp4\t20\tcat\trun\tSTATE\t8.000\t12.000\no\t/old/sub/b c.mp4\t20\tcat\tjump\tPOINT\t15.000\t15.000\n",
		"a.mp4[{8 10 run}] sub/b c.mp4[{0 2 run} {4.5 5.5 jump}]",
	},
	"a video left out": {borisAggregated + "o\ta.mp4\t30\tcat\trun\tSTATE\t22.000\t23.000\n", "may count from a video with no events"},
	"two subjects": {
		borisTabular + "2.000,a.mp4,cat,run,START\n3.000,a.mp4,dog,run,START\n4.000,a.mp4,cat,run,STOP\n6.000,a.mp4,dog,run,STOP\n", "a.mp4[{1 3 run} {2 5 run}]",
	},
	"unpaired": {borisTabular + "2.000,a.mp4,cat,run,START\n", `line 6: "run" starts, and never stops`},
	"BORIS 8": {
		borisRecent + "o,player #1:a.mp4;b c.mp4|player #2:x.mp4,0,4.000;6.000|9.000,cat,jump,POINT,7.000,b c.mp4\n", "a.mp4[] sub/b c.mp4[{2.5 3.5 jump}]",
	},
	"ActivityNet": {`{"version":"1.3","database":{"v_a":{"subset":"training","annotations":[{"segment":[1,"2.5"],"label":"run"}]}}}`, "a.mp4[{1 2.5 run}]"},
	"backwards":   {`{"a":{"annotations":[{"segment":[3,2],"label":"run"}]}}`, "a later end"},
	"Label Studio": {
		`[{"data":{"video":"/data/upload/1/0a1b2c3d-b_c.mp4"},"annotations":[{"was_cancelled":true},{"result":[{"value":` + studioRanges + `}]}]}]`, "sub/b c.mp4[{1 3 run}]",
	},
	"JSON-MIN with a rate": {`[{"clip":"s3://bucket/a.mp4","fps":20,"labels":[` + studioRanges + `]}]`, "a.mp4[{0.5 1.5 run}]"},
	"one name twice":       {`{"twin":{"annotations":[]}}`, "could be x/twin.mp4 or y/twin.mp4"},
	"broken":               {"{\n\"a\":", "line 2: it is not valid JSON"},
}

func TestAnnotationsOfEachTool(t *testing.T) {
	touch(t, "a.mp4", "sub/b c.mp4", "x/twin.mp4", "y/twin.mp4")
	for name, c := range annotationCases {
		recordings, _, err := ReadRecordings([]string{put(t, "events.txt", c.text)}, Options{FrameTimes: tenSeconds})
		if got := outline(recordings); (err == nil && got != c.want) || (err != nil && !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s:\n got %s, %v\nwant %s", name, got, err, c.want)
		}
	}
}

func TestAWrittenTableReadsBack(t *testing.T) {
	want := []events.Recording{
		{Clip: video.Clip{Path: `=a, "b".mp4`, Group: "ann"}, Events: []events.Event{{Start: 1.234, End: 2, Label: "-é"}, {Start: 3, End: math.Inf(1), Label: "run"}}},
		{Clip: video.Clip{Path: "empty.mp4", Group: "bo"}},
	}
	var table strings.Builder
	if err := events.WriteTable(&table, want); err != nil {
		t.Fatal(err)
	}
	if got, _, err := ParseRecordings("t", strings.NewReader(table.String()), Options{}); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%s gives %v, %v", &table, got, err)
	}
}

func TestRealExports(t *testing.T) {
	dir := testclip.Data(t, "annotations")
	lengthInName := func(s video.Source) ([]float64, error) {
		return []float64{map[bool]float64{true: 180, false: 360}[strings.Contains(s.Path, "180s")]}, nil
	}
	for file, want := range map[string]string{
		"activitynet.json":     "v_hDPLy21Yyuk[{21.392480499219968 76.161 Cleaning shoes}]",
		"boris-tabular.csv":    "video_test_25fps_360s.mp4[{3.3 7.75 s} {9.9 16.2 s} {18.35 24.475 s} {38.425 46.1 s}]",
		"boris-aggregated.tsv": "video_test_25fps_360s.mp4[{47.765 73.49 s}",
	} {
		lines, _ := readLines(filepath.Join(dir, file))
		recordings, _, err := ParseRecordings(file, strings.NewReader(strings.Join(lines, "\n")), Options{FrameTimes: lengthInName})
		if got := outline(recordings); err != nil || !strings.Contains(got, want) {
			t.Errorf("%s: %s, %v", file, got, err)
		}
	}
}

func FuzzAnnotations(f *testing.F) {
	for _, c := range annotationCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		recordings, _, _ := ParseRecordings("t", strings.NewReader(text), Options{FrameTimes: tenSeconds})
		for _, r := range recordings {
			for _, e := range r.Events {
				if !(e.Start >= 0 && e.End > e.Start) || e.Label == "" {
					t.Errorf("event %v", e)
				}
			}
		}
	})
}
