package decode

import (
	"errors"
	"image"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/video"
)

func collect(t *testing.T, source Source, plan Plan) (samples []Sample, err error) {
	err = InProcess(t.Context(), source, []Plan{plan}, Threads{Most: 2}, func(s Sample) error {
		samples = append(samples, s)
		return nil
	})
	return samples, err
}

var everyFrame = Plan{EveryFrame: true, Colour: []Size{{}}, Pairs: 2, Interval: 0.04, Grey: Size{ShortSide: 48}}

func TestEveryFrameComesOnce(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a.mp4", "a.avi", "frames/%d.png"} {
		path := counter(25, 30, "-q:v 2").Write(t, filepath.Join(dir, name))
		write(t, filepath.Join(filepath.Dir(path), "flow_x_1.png"), "not a frame")
		samples, err := collect(t, Source{Path: strings.TrimSuffix(path, "/%d.png")}, everyFrame)
		if err != nil || len(samples) != 30 {
			t.Fatalf("%s: %d samples, %v", name, len(samples), err)
		}
		for i, s := range samples {
			if size := image.Pt(s.Colour[0].Width, s.Colour[0].Height); numberOf(s.Stack[0]) != min(i, 28) || math.Abs(s.Time*25-float64(i)) > 0.01 || size != image.Pt(128, 48) {
				t.Fatalf("%s: sample %d has frame %d, time %g, size %v", name, i, numberOf(s.Stack[0]), s.Time, size)
			}
		}
	}
}

func TestStretchesAndRates(t *testing.T) {
	path := counter(25, 3000, "-g 50").Write(t, filepath.Join(t.TempDir(), "a.mp4"))
	source, twice := Source{Path: path, Start: 100, End: 104}, testPlan
	twice.Samples, twice.Rate = 0, 2
	for count, plan := range map[int]Plan{25: testPlan, 8: twice, 100: everyFrame} {
		samples, err := collect(t, source, plan)
		if err != nil || len(samples) != count {
			t.Fatalf("%d samples, not %d: %v", len(samples), count, err)
		}
		for i, s := range samples {
			first, last := numberOf(s.Stack[0]), numberOf(s.Stack[len(s.Stack)-1])
			if want := 100 + (float64(i)+0.5)*4/float64(count); math.Abs(s.Time-want) > 0.041 || first < 2500 || last >= 2600 {
				t.Fatalf("sample %d of %d is at %.2f s, with frames %d to %d", i, count, s.Time, first, last)
			}
		}
	}
	for _, bad := range []Source{{Path: path, Start: 130}, {Path: path, Start: 110, End: 130}, {Path: path, Start: 5, End: 4}} {
		if _, err := collect(t, bad, testPlan); err == nil || !strings.Contains(err.Error(), "lasts 120.0 s") {
			t.Errorf("%+v: got %v", bad, err)
		}
	}
}

func TestLostFramesAreReported(t *testing.T) {
	path := generate(t, filepath.Join(t.TempDir(), "a.mp4"), pattern+"-g 10")
	rewrite(t, path, func(b []byte) []byte { clear(b[len(b)*4/10 : len(b)*6/10]); return b })
	for _, plan := range []Plan{testPlan, everyFrame} {
		if _, err := collect(t, Source{Path: path}, plan); !errors.Is(err, video.ErrDamaged) || !strings.Contains(err.Error(), "only part") {
			t.Errorf("got %v", err)
		}
	}
}

func TestBadFramesAreNamed(t *testing.T) {
	dir := filepath.Dir(counter(25, 5, "").Write(t, filepath.Join(t.TempDir(), "%d.jpg")))
	other := testclip.FFmpeg(t, filepath.Join(t.TempDir(), "a.jpg"), "-f", "lavfi", "-i", "testsrc2", "-frames:v", "1")
	for _, spoil := range []func(path string){
		func(path string) { write(t, path, "not a picture") },
		func(path string) { _ = os.Rename(other, path) },
	} {
		spoil(filepath.Join(dir, "3.jpg"))
		if _, err := collect(t, Source{Path: dir}, everyFrame); err == nil || !strings.Contains(err.Error(), "frame 3.jpg") {
			t.Errorf("got %v", err)
		}
	}
}

func TestEachPlanGetsWhatItWouldAlone(t *testing.T) {
	source := Source{Path: counter(30, 900, "-g 20").Write(t, filepath.Join(t.TempDir(), "a.mp4"))}
	few, tracked := testPlan, Plan{EveryFrame: true, Pairs: 1, Interval: 0.04, Grey: Size{ShortSide: 32}, Mirror: true}
	few.Samples = 3
	plans := []Plan{few, perSecond, tracked}
	together := make([][]Sample, len(plans))
	err := InProcess(t.Context(), source, plans, Threads{Most: 2}, func(s Sample) error {
		plan := s.Plan
		s.Plan = 0
		together[plan] = append(together[plan], s)
		return nil
	})
	for i, plan := range plans {
		if alone, _ := collect(t, source, plan); err != nil || len(alone) == 0 || !reflect.DeepEqual(alone, together[i]) {
			t.Errorf("plan %d: %d samples alone, and %d with others, or they differ: %v", i, len(alone), len(together[i]), err)
		}
	}
}
