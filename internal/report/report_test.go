package report

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"actionrec/learn"

	"actionrec"
)

func prediction(path, group, label, best string, rank int) learn.Prediction {
	return learn.Prediction{Clip: actionrec.Clip{Path: path, Label: label, Group: group}, Best: actionrec.Guess{Label: best, Probability: 0.5}, Rank: rank}
}

func TestFiguresAndFiles(t *testing.T) {
	s := Score("", actionrec.Predictions{
		prediction("=1+1", "", "a", "a", 1), prediction("2", "", "a", "a", 1), prediction("3", "", "a", "a", 1),
		prediction("4", "", "a", "c", 6), prediction("-5", "", "@b", "a", 5),
	})
	if s.Top1.Value != 0.6 || s.Top5.Value != 0.8 || s.MeanClass.Value != 0.375 || len(s.Confusions) != 2 ||
		!reflect.DeepEqual(s.Matrix, [][]int{{0, 1, 0}, {0, 3, 1}, {0, 0, 0}}) {
		t.Errorf("%+v", s)
	}
	dir := t.TempDir()
	if err := New([]Scores{s}).Save(dir); err != nil {
		t.Fatal(err)
	}
	table, _ := os.ReadFile(filepath.Join(dir, "videos.csv"))
	picture, _ := os.ReadFile(filepath.Join(dir, "confusion.png"))
	if _, err := png.Decode(bytes.NewReader(picture)); err != nil || !strings.Contains(string(table), "\n'=1+1,a,") || !strings.Contains(string(table), "\n'-5,'@b,") {
		t.Errorf("%v\n%s", err, table)
	}
}

func TestIntervalsWidenWhenClipsShareTheirFate(t *testing.T) {
	halfWidth := func(groupSize int) float64 {
		var all actionrec.Predictions
		for i := range 400 {
			group := i / groupSize
			all = append(all, prediction(fmt.Sprint(i), fmt.Sprint(group), "a", []string{"a", "b"}[group%2], 1+group%2))
		}
		share := Score("", all).Top1
		return (share.High - share.Low) / 2
	}
	// 1.96·√(¼/n) for n independent groups.
	if alone, together := halfWidth(1), halfWidth(10); math.Abs(alone-0.049) > 0.006 || math.Abs(together-0.155) > 0.025 {
		t.Errorf("±%.3f and ±%.3f", alone, together)
	}
}
