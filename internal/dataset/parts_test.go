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
		"train/a/1.mp4 val/a/2.mp4 test/a/3.mp4":                       {"1a", "3a", "1a 2a", true},
		"Training/a/1.mp4 VALIDATION/a/2.mp4 demo/3.mp4":               {"1a", "2a", "1a 2a", true},
		"train/train/a/1.mp4 valid/a/2.mp4 test/3.mp4":                 {"1a", "2a", "1a 2a", true},
		"train_set/a/1.npy testing/b/2.npy":                            {"1a", "2b", "1a", true},
		"train/1.mp4 test/2.mp4":                                       {"1", "2", "1", true},
		"train/a/1.mp4 train/b/2.mp4":                                  {"1a 2b", "1a 2b", "1a 2b", false},
		"test/a/1.mp4":                                                 {"no train part", "1a", "no train part", false},
		"train/a/2.mp4 eval/a/1.mp4":                                   {"2a", "1a", "1a 2a", true},
		"train/a/1.mp4 hold-out/a/2.mp4":                               {"1a", "2a", "1a", true},
		"ucf_train/ucf_train/a/1.mp4 ucf_test/a/2.mp4":                 {"1a", "2a", "1a", true},
		"train_1/a/1.mp4 test_1/a/2.mp4":                               {"1a", "2a", "1a", true},
		"a/train/1.mp4 a/test/2.mp4 b/train/park/3.mp4":                {"1a 3b", "2a", "1a 3b", true},
		"car/test/1.mp4 train/train/park/2.mp4 train/test/3.mp4":       {"2train", "1car 3train", "2train", true},
		"gym/beep_test/1.mp4 gym/weight_training/2.mp4 gym/yoga/3.mp4": {"1gym 2gym 3gym", "1gym 2gym 3gym", "1gym 2gym 3gym", false},
		"car/1.mp4 train/2.mp4":                                        {"1car 2train", "1car 2train", "1car 2train", false},
		"eye_test/1.mp4 training/2.mp4":                                {"1eye_test 2training", "1eye_test 2training", "1eye_test 2training", false},
		"bus/1.mp4 train/day/2.mp4":                                    {"1bus 2train", "1bus 2train", "1bus 2train", false},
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

func TestFoldersThatMayBePartsAreNotLearnedAsClasses(t *testing.T) {
	for folders, refused := range map[string]bool{
		"train unseen": true, "trainval test": true, "train_1 test_1 train_2 test_2": true, "car bus boat train": false, "car bus": false,
	} {
		touch(t)
		for folder := range strings.FieldsSeq(folders) {
			put(t, folder+"/a/1.mp4", "")
			put(t, folder+"/b/1.mp4", "")
		}
		if _, err := Read([]string{"."}, Options{Use: Training}); (err != nil) != refused || (refused && !strings.Contains(err.Error(), `both hold "a" and "b"`)) {
			t.Errorf("%s: %v", folders, err)
		}
		if _, err := Read([]string{"."}, Options{}); err != nil {
			t.Errorf("%s: %v", folders, err)
		}
	}
	touch(t, "car/person1/1.mp4", "car/person2/1.mp4", "train/person1/1.mp4", "train/person2/1.mp4")
	expect(t, []string{"."}, Options{Use: Training},
		"car/person1/1.mp4|car|person1", "car/person2/1.mp4|car|person2", "train/person1/1.mp4|train|person1", "train/person2/1.mp4|train|person2")
}

func TestASplitColumnIsFollowed(t *testing.T) {
	touch(t, "a.mp4", "b.mp4")
	for train, other := range map[string]string{"train": "eval", "Train_1": "Test_1", "training": "unseen"} {
		list := []string{put(t, "list.csv", "path,label,split\na.mp4,x,"+train+"\nb.mp4,y,"+other)}
		expect(t, list, Options{Use: Training}, "a.mp4|x|")
		if other != "unseen" {
			expect(t, list, Options{Use: Testing}, "b.mp4|y|")
		} else if _, err := Read(list, Options{Use: Testing}); err == nil || !strings.Contains(err.Error(), "in no known part") {
			t.Error(err)
		}
	}
}

func TestARecordingIsNotHiddenByItsSnapshots(t *testing.T) {
	touch(t, "a/camera.dav", "a/1.jpg", "a/2.jpg", "b/1.jpg", "b/2.jpg", "c/1.jpg", "c/2.jpg", "c/index.dat")
	put(t, "b/camera.xyz", "more than the pictures")
	put(t, "c/frames.zip", "more than the pictures")
	expect(t, []string{"."}, Options{}, "a/camera.dav|a|", "b/camera.xyz|b|", "c||")
}
