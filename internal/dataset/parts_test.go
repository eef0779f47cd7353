package dataset

import (
	"strings"
	"testing"
)

func TestPartsServeTheirUses(t *testing.T) {
	for files, want := range map[string]struct {
		training, testing, folding string
		divided                    bool
	}{
		"train/a/1.mp4 val/a/2.mp4 test/a/3.mp4":         {"1a", "3a", "1a 2a", true},
		"Training/a/1.mp4 VALIDATION/a/2.mp4 demo/3.mp4": {"1a", "2a", "1a 2a", true},
		"train/train/a/1.mp4 valid/a/2.mp4 test/3.mp4":   {"1a", "2a", "1a 2a", true},
		"train_set/a/1.npy testing/b/2.npy":              {"1a", "2b", "1a", true},
		"train/1.mp4 test/2.mp4":                         {"1", "2", "1", true},
		"train/a/1.mp4 train/b/2.mp4":                    {"1a 2b", "1a 2b", "1a 2b", false},
		"test/a/1.mp4":                                   {"no train part", "1a", "no train part", false},
		"bus/1.mp4 train/day/2.mp4":                      {"1bus 2train", "1bus 2train", "1bus 2train", false},
	} {
		touch(t, strings.Fields(files)...)
		for use, want := range map[Use]string{Training: want.training, Testing: want.testing, Folding: want.folding} {
			set, err := Read([]string{"."}, Options{Use: use})
			var got []string
			for _, clip := range set.Clips {
				got = append(got, clip.Path[len(clip.Path)-5:][:1]+clip.Label)
			}
			if strings.Join(got, " ") != want && (err == nil || !strings.Contains(err.Error(), "has "+want)) {
				t.Errorf("%s, use %d: got %q, %v; want %s", files, use, got, err, want)
			}
		}
		if IsDivided([]string{"."}, Options{}) != want.divided {
			t.Errorf("%s: want divided to be %v", files, want.divided)
		}
	}
}

func TestPartsKeepTheirNamesAndAreNoted(t *testing.T) {
	touch(t, "d/train/a/park/1.mp4", "d/test/a/1.mp4")
	expect(t, []string{"d"}, Options{}, "test/a/1.mp4|a|", "train/a/park/1.mp4|a|park")
	list := put(t, "d/list.csv", "path,label,split\ntrain/a/park/1.mp4,a,train\ntest/a/1.mp4,a,Test")
	for _, input := range []string{"d", list} {
		set := expect(t, []string{input}, Options{Use: Testing}, "test/a/1.mp4|a|")
		if want := input + ": using the test part (1 clip) for testing, and not the train part (1 clip)."; strings.Join(set.Notes, "") != want {
			t.Error(set.Notes)
		}
	}
}

func TestARecordingIsNotHiddenByItsSnapshots(t *testing.T) {
	touch(t, "a/camera.dav", "a/1.jpg", "a/2.jpg", "b/1.jpg", "b/2.jpg", "c/1.jpg", "c/2.jpg", "c/index.dat")
	put(t, "b/camera.xyz", "more than the pictures")
	put(t, "c/frames.zip", "more than the pictures")
	expect(t, []string{"."}, Options{}, "a/camera.dav|a|", "b/camera.xyz|b|", "c||")
}
