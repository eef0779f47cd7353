package dataset

import (
	"maps"
	"strings"
	"testing"

	"actionrec/video"
)

// lasting gives every video 25 frames a second, for as long as a part of its name says.
func lasting(seconds map[string]int) func(video.Source) ([]float64, error) {
	return func(s video.Source) (times []float64, _ error) {
		for name, length := range seconds {
			for i := 0; strings.Contains(s.Path, name) && i <= 25*length; i++ {
				times = append(times, float64(i)/25)
			}
		}
		return times, nil
	}
}

func refuses(t *testing.T, list string, options Options, want string) {
	t.Helper()
	if _, err := Read([]string{list}, options); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %q", list, err, want)
	}
}

func TestKineticsClipsAreFoundAndNotTrimmedAgain(t *testing.T) {
	touch(t, "k/train/air drumming/-a_B_000059_000069.mp4", "k/train/cD_000000_000010.mp4.webm", "k/frames/cD_000000_000010/1.jpg", "k/train/short.mp4",
		"k/train/whole.mkv", "k/features/cD_000000_000010.mp4/timestamps.npy")
	list := put(t, "k/annotations/train.csv", "label,youtube_id,time_start,time_end,split,is_cc\n\"air drumming\",-a_B,59,69,train,0\n"+
		"zumba,cD,0,10.0,train,0\nzumba,short,3,13,train,0\nyoga,whole,20,30,train,1\n")
	options := Options{FrameTimes: lasting(map[string]int{"short": 10, "whole": 60})}
	expect(t, []string{list}, options, "train/air drumming/-a_B_000059_000069.mp4|air drumming|", "train/cD_000000_000010.mp4.webm|zumba|",
		"train/short.mp4|zumba|", "train/whole.mkv@20-30|yoga|")
	expect(t, []string{put(t, "test.csv", "youtube_id,time_start,time_end,split\ncD,0,10,test\n")}, Options{Root: "k/frames"}, "cD_000000_000010||")
	refuses(t, put(t, "gone.csv", "label,youtube_id,time_start,time_end,split\nx,cd,0,10,val\n"), options, "line 2: cd_000000_000010: absent")
	refuses(t, put(t, "bad.csv", "label,youtube_id,time_start,time_end,split\nx,cD,10,0,val\n"), options, "line 2: it needs")
	put(t, "k/again/short.mp4", "")
	refuses(t, list, options, "--root")
}

func TestSomethingSomething(t *testing.T) {
	touch(t, "v2/videos/78687.webm", "v2/videos/42.webm", "v1/frames/7/00001.jpg", "v1/frames/8/00001.jpg")
	list := put(t, "v2/labels/train.json", `[{"id":"78687","label":"holding potato next to bottle","template":"Holding [something] next to [something]",
		"placeholders":["potato","bottle"]}, {"id":"42"}]`)
	expect(t, []string{list}, Options{}, "videos/78687.webm|Holding something next to something|", "videos/42.webm||")
	list = put(t, "v1/train.csv", "7;Pretending to pour something out of something, but something is empty\r\n\"8\";\"Folding something\"\r\n")
	expect(t, []string{list}, Options{}, "frames/7|Pretending to pour something out of something, but something is empty|", "frames/8|Folding something|")
	refuses(t, put(t, "labels.json", `{"Folding something": "0"}`), Options{}, "must be Something-Something's")
	refuses(t, put(t, "cut.json", `[{"id": "4`), Options{}, "not valid JSON")
}

func TestFoldersWithOffsetsAndALabelMap(t *testing.T) {
	touch(t, "day one/img_00001.jpg", "take 2/img_00001.jpg")
	options := Options{FrameTimes: lasting(map[string]int{"day": 8})}
	expect(t, []string{put(t, "counted.txt", "take 2 100 1\n")}, options, "take 2|1|")
	refuses(t, put(t, "several.txt", "day one 200 1 3\n"), options, "several labels")
	var err error
	if options.LabelMap, err = ReadLabelMap(put(t, "map.txt", "sit\nstand up\n")); err != nil {
		t.Fatal(err)
	}
	expect(t, []string{put(t, "list.txt", "day one 0 25 1\nday one 150 50 0\n")}, options, "day one@0-1|stand up|", "day one@6-8|sit|")
	refuses(t, put(t, "beyond.txt", "day one 0 25 2\n"), options, "map.txt: has no name for 2")
}

var labelMaps = []string{"sit\n3 point shot, long\n", "0 sit\n1 3 point shot, long", "id,name\n0,sit\n\n1,\"3 point shot, long\"", "sit\t0\n3 point shot, long\t1",
	`{"sit": "0", "3 point shot, long": 1}`, `{"0": "sit", "1": "3 point shot, long"}`, `["sit", "3 point shot, long"]`}

func TestLabelMaps(t *testing.T) {
	for _, text := range labelMaps {
		if names, err := namesIn(strings.Split(text, "\n")); err != nil || !maps.Equal(names, map[int]string{0: "sit", 1: "3 point shot, long"}) {
			t.Errorf("%q: %v, %v", text, names, err)
		}
	}
	for _, text := range []string{"", "sit\n\nstand", "label\nsit", "0 sit\n0 stand", `{"sit": "stand"}`} {
		if names, err := namesIn(strings.Split(text, "\n")); err == nil {
			t.Errorf("%q gave %v", text, names)
		}
	}
}

func FuzzIDListsAndLabelMaps(f *testing.F) {
	for _, text := range append(labelMaps, "label,youtube_id,time_start,time_end\na,b,1,2", "1;a", `[{"id":"1"}]`) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(text, "\n")
		if names, err := namesIn(lines); err == nil && len(names) > len(text) {
			t.Errorf("%d names", len(names))
		}
		for _, extension := range []string{".csv", ".json"} {
			rows, _, _ := idRows(lines, extension)
			for _, r := range rows {
				if r.Path == "" || r.line > len(lines) {
					t.Errorf("%+v", r)
				}
			}
		}
	})
}
