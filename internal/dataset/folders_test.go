package dataset

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"actionrec"
)

func TestClassesAndGroups(t *testing.T) {
	t.Chdir(t.TempDir())
	want := []actionrec.Clip{
		{Path: "d/jump/#1.MOV", Label: "jump"},
		{Path: "d/jump/day1/person07_d1.avi", Label: "jump", Group: "person07"},
		{Path: "d/jump/kitchen/deep/a.mp4", Label: "jump", Group: "kitchen"},
		{Path: "d/jump/v_Jump_g08_c01.avi", Label: "jump", Group: "g08"},
		{Path: "d/linked/b.webm", Label: "linked"},
	}
	for _, path := range []string{
		want[0].Path, want[1].Path, want[2].Path, want[3].Path, "elsewhere/b.webm",
		"d/jump/._a.mp4", "d/.DS_Store", "d/__MACOSX/jump/a.mp4", "d/jump/notes.txt", "d/loose.mp4",
	} {
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil || os.WriteFile(path, nil, 0o666) != nil {
			t.Fatal(path, err)
		}
	}
	if os.Symlink("../elsewhere", "d/linked") != nil || os.Symlink("..", "d/jump/loop") != nil {
		t.Fatal("cannot link")
	}
	clips, ignored, err := Classes("d/")
	if err != nil || !slices.Equal(clips, want) || !slices.Equal(ignored, []string{"d/jump/notes.txt", "d/loose.mp4"}) {
		t.Errorf("clips %v, ignored %v, error %v", clips, ignored, err)
	}
	if _, _, err := Classes("elsewhere"); err == nil {
		t.Error("a folder with no classes passes")
	}
}
