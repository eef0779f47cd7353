package dataset

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"actionrec/internal/testclip"
	"actionrec/video"
)

func put(t testing.TB, path, text string) string {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	return path
}

func touch(t *testing.T, paths ...string) {
	t.Chdir(t.TempDir())
	for _, path := range paths {
		put(t, path, "")
	}
}

// describe gives each clip as name|label|group.
func describe(set Set) (all []string) {
	for _, c := range set.Clips {
		all = append(all, fmt.Sprint(c.Name, c.Stretch(), "|", c.Label, "|", c.Group))
	}
	return all
}

func expect(t *testing.T, inputs []string, options Options, want ...string) Set {
	t.Helper()
	set, err := Read(inputs, options)
	if got := describe(set); err != nil || !slices.Equal(got, want) {
		t.Errorf("%q:\n got %q, %v\nwant %q", inputs, got, err, want)
	}
	return set
}

func TestFolders(t *testing.T) {
	touch(t, "d/jump/#1.MOV", "d/jump/day1/person07_d1.avi", "d/jump/kitchen/deep/a.mp4", "d/jump/v_Jump_g08_c01.avi", "d/jump/frames/1.jpg",
		"d/jump/frames/2.jpg", "d/jump/a.npy", "d/jump/._a.mp4", "d/.DS_Store", "d/__MACOSX/jump/a.mp4", "d/jump/notes.txt", "d/loose.mp4",
		"d/out/x/1.jpg", "d/out/x/2.jpg", "elsewhere/b.webm")
	if errors.Join(os.Symlink("../elsewhere", "d/linked"), os.Symlink("..", "d/jump/loop"), os.Mkdir("d/empty", 0o777)) != nil {
		t.Fatal("cannot link")
	}
	set := expect(t, []string{"d/"}, Options{Except: "d/out"}, "jump/#1.MOV|jump|", "jump/day1/person07_d1.avi|jump|person07", "jump/frames|jump|",
		"jump/kitchen/deep/a.mp4|jump|kitchen", "jump/v_Jump_g08_c01.avi|jump|g08", "linked/b.webm|linked|", "loose.mp4||")
	if !slices.Equal(set.Ignored, []string{"d/empty", "d/jump/notes.txt"}) {
		t.Errorf("ignored %q", set.Ignored)
	}
	expect(t, []string{"d/jump/frames"}, Options{}, "frames||")
	expect(t, []string{"d/loose.mp4", "elsewhere", "./d/loose.mp4"}, Options{}, "d/loose.mp4||", "elsewhere/b.webm||")
	put(t, "docs/a.pdf", "")
	if _, err := Read([]string{"docs"}, Options{}); err == nil || !strings.Contains(err.Error(), "docs/a.pdf") {
		t.Errorf("got %v", err)
	}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	touch(t, "v/#a b.mp4", "v/-café.avi", "v/f 1/1.jpg")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("path\tlabel\r\nv/#a b.mp4\tjump up\r\nv/-café.avi\té\r\n")
	for i, text := range []string{
		"v/#a b.mp4 jump up\nv/-café.avi é",
		"\ufeffv\\#a b.mp4\tjump up \r\n\r\nv\\-cafe\u0301.avi\te\u0301\r\n",
		"\"v/#a b.mp4\",jump up\rv/-café.avi;é\r",
		"path,label\nv/#a b.mp4,jump\u00a0up\n,\nv/-café.avi,é\n",
		"Video list, 2026\n\n\"Label\" ; Notes; File name\njump up;\"a;\nb\"; v/#a b.mp4\né;;v/-café.avi\n",
		"sep=;\npath;label\nv/#a b.mp4;jump up;\npath;label\nv/-café.avi;é\n",
		utf16,
	} {
		expect(t, []string{put(t, fmt.Sprint(i, ".csv"), text)}, Options{}, "v/#a b.mp4|jump up|", "v/-café.avi|é|")
	}
	expect(t, []string{put(t, "v/paths.txt", "#a b.mp4\nf 1\n")}, Options{}, "#a b.mp4||", "f 1||")
	expect(t, []string{put(t, "lists/tsn.txt", "f 1 250 7\n")}, Options{Root: "v"}, "f 1|7|")
	expect(t, []string{put(t, "times.csv", "path;label;group;start (s);end\nv/-café.avi;a;Ann;1,5;0:01:02.5\nv/-café.avi;b;;7E+01;\n")}, Options{},
		"v/-café.avi@1.5-62.5|a|ann", "v/-café.avi@70-0|b|")
}

func TestBadListsNameTheLineAndTheCause(t *testing.T) {
	touch(t, "a.mp4")
	for text, want := range map[string]string{
		"a.mp4 x\n\nb.mp4 y\nc.mp4 y":            "line 3: b.mp4: absent, as are 2 of the 3 clips listed; add --skip-missing",
		"b.mp4":                                  "--root",
		"\n":                                     "names none",
		"a.mp4 x\ncaf\xe9.mp4 y":                 "line 2: it is not UTF-8",
		"a.mp4,x,g1":                             "line 1: more than two columns",
		"a.mp4 x\na.mp4 y":                       `labelled both "x" and "y"`,
		"Title\npath,label\na.mp4,sit, stand":    "line 3: it has more cells",
		"path,label\n,x":                         "line 2: it has no path",
		"path,label\na.mp4,\"x\na.mp4,y":         "line 2: a quote is left open",
		"path,start\na.mp4,soon":                 `line 2: "soon" is not a time`,
		"path;start\na.mp4;1,234":                `line 2: "1,234" could be`,
		"path,start,end\na.mp4,0,1\na.mp4,5,4\n": "line 3: its end",
		"class,action,path\na,b,a.mp4":           "line 1: two columns",
	} {
		if _, err := Read([]string{put(t, "list.txt", text)}, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if set := expect(t, []string{put(t, "list.txt", "a.mp4\nb.mp4")}, Options{SkipMissing: true}, "a.mp4||"); set.Missing != 1 {
		t.Errorf("%d missing", set.Missing)
	}
}

func TestOfficialSplits(t *testing.T) {
	touch(t, "v/Push/v_PUSH_g01_c01.avi", "v/Push/v_PUSH_g08_c01.avi", "v/run/#a;b.avi", "v/run/-c.avi", "v/run/d.avi")
	put(t, "ucf/trainlist01.txt", "Push/v_PUSH_g08_c01.avi 38\r\n")
	put(t, "ucf/testlist01.txt", "Push/v_PUSH_g01_c01.avi\r\n")
	put(t, "hmdb/run_test_split2.txt", "#a;b.avi 1 \n-c.avi 2 \nd.avi 0 \n")
	for dir, want := range map[string][2]string{
		"ucf": {"Push/v_PUSH_g08_c01.avi|Push|g08", "Push/v_PUSH_g01_c01.avi|Push|g01"}, "hmdb": {"run/#a;b.avi|run|", "run/-c.avi|run|"},
	} {
		splits, err := FindSplits(dir)
		if err != nil || len(splits) != 1 {
			t.Fatal(splits, err)
		}
		expect(t, splits[0].Train, Options{Root: "v", Use: Training}, want[0])
		expect(t, splits[0].Test, Options{Root: "v", Use: Testing}, want[1])
	}
}

func TestTheRealSplitFilesHaveTheirPublishedSizes(t *testing.T) {
	for name, want := range map[string][2]int{"ucf101": {9537, 3783}, "hmdb51": {3570, 1530}} {
		splits, err := FindSplits(testclip.Data(t, "splits/"+name))
		if err != nil || len(splits) != 3 {
			t.Fatal(len(splits), err)
		}
		train, _ := Read(splits[0].Train, Options{Root: t.TempDir(), Use: Training})
		test, _ := Read(splits[0].Test, Options{Root: t.TempDir(), Use: Testing})
		if got := [2]int{train.Missing, test.Missing}; got != want {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func FuzzList(f *testing.F) {
	f.Add("title\npath;label;start;end\n\"a b.mp4\";x;1,5;0:02\n")
	f.Add("clip,Activity,onset_frame,Duration (ms),fps,split\na.mp4,x,10,4 ms,25,train\n")
	f.Add("a.mp4 x\r\nf 10 3\n")
	f.Fuzz(func(t *testing.T, text string) {
		lines := strings.Split(strings.ReplaceAll(text, "\r", ""), "\n")
		rows, _, _ := listRows(lines, func(name string) bool { return len(name)%2 == 1 })
		for _, r := range rows {
			if r.line < 1 || r.line > len(lines) || r.Start < 0 || (r.End != 0 && r.End <= r.Start) || r.Clip == (video.Clip{}) {
				t.Errorf("%+v", r)
			}
		}
	})
}

func TestFilesOfOneNameInSeparateInputsAreNamedApart(t *testing.T) {
	clips := []video.Clip{{Path: "day1/cam.mp4", Name: "cam.mp4"}, {Path: "day2/cam.mp4", Name: "cam.mp4"}}
	if NameApart(clips); clips[0].Name != "day1/cam.mp4" || clips[1].Name != "day2/cam.mp4" {
		t.Errorf("%+v", clips)
	}
}

func TestRecordingsTakeALabelMapAndNoVideoOfALikeName(t *testing.T) {
	touch(t, "videos/cam11_1.mp4")
	names, _ := ReadLabelMap(put(t, "map.txt", "sit\n"))
	if found, _, err := ReadRecordings([]string{put(t, "a.csv", "path,label,start,end\nvideos/cam11_1.mp4,0,1,2\n")}, Options{LabelMap: names}); err != nil || found[0].Events[0].Label != "sit" {
		t.Errorf("%v, %v", found, err)
	}
	export := put(t, "b.json", `{"database": {"cam1_11": {"annotations": [{"label": "sit", "segment": [1, 2]}]}}}`)
	if found, _, err := ReadRecordings([]string{export}, Options{}); !errors.Is(err, ErrAbsent) {
		t.Errorf("%v, %v", found, err)
	}
}
