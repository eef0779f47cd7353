package track

import (
	"image"
	"math"
	"slices"
	"testing"

	"actionrec/flow"
	"actionrec/internal/testclip"
	"actionrec/internal/vec"
)

// follow returns the descriptors of 24 frames, at 25 a second.
func follow(t *testing.T, width, height int, paint testclip.Painter) (descriptors [][]float32) {
	t.Helper()
	solver, err := flow.NewSolver(flow.Fast(), width, height)
	if err != nil {
		t.Fatal(err)
	}
	var tracker Tracker
	var last *Frame
	for n := range 24 {
		grey := image.NewGray(image.Rect(0, 0, width, height))
		for i := range grey.Pix {
			grey.Pix[i] = uint8(min(max(paint(float64(i%width)/float64(width), float64(i/width)/float64(height), float64(n)/25), 0), 255))
		}
		frame := NewFrame(grey)
		if last != nil {
			step, err := Analyse(func(jobs ...flow.Job) error {
				solver.Solve(jobs[0].Field, jobs[0].From, jobs[0].To)
				return nil
			}, last, frame)
			if err != nil {
				t.Fatal(err)
			}
			descriptors = append(descriptors, tracker.Advance(step)...)
		}
		last = frame
	}
	return descriptors
}

func TestTheCameraAloneMakesAlmostNoTrajectories(t *testing.T) {
	scene := testclip.Shape(1, 0.3, 0.5, 0.5, 0, 0)
	moving := len(follow(t, 320, 240, testclip.Shape(1, 0.3, 0.5, 0.5, 0.2, 0)))
	for name, camera := range map[string]testclip.Painter{
		"still":    scene,
		"pan":      func(x, y, s float64) float64 { return scene(x+0.25*s, y, 0) },
		"fast pan": func(x, y, s float64) float64 { return scene(x-0.6*s, y+0.3*s, 0) },
		"zoom":     func(x, y, s float64) float64 { return scene(0.5+(x-0.5)/(1+0.4*s), 0.5+(y-0.5)/(1+0.4*s), 0) },
	} {
		if got := len(follow(t, 320, 240, camera)); got > moving/50 || moving < 400 {
			t.Errorf("%s: %d trajectories, against %d for a moving square", name, got, moving)
		}
	}
}

func TestMotionIsDescribedWithoutTheCameras(t *testing.T) {
	// The square moves down in the scene, while the camera pans.
	scene := testclip.Shape(2, 0.3, 0.6, 0.5, 0, 0.25)
	descriptors := follow(t, 320, 240, func(x, y, s float64) float64 { return scene(x+0.25*s, y, s) })
	if len(descriptors) < 300 {
		t.Fatalf("%d trajectories", len(descriptors))
	}
	mean := vec.Mean(descriptors)
	if down := slices.Repeat([]float32{0, 1.0 / Length}, Length); len(mean) != 426 || vec.Cosine(mean[:2*Length], down) < 0.97 {
		t.Errorf("%d values, and a mean path of %v", len(mean), mean[:2*Length])
	}
	layout := Layout()
	if flowBins := mean[layout[0]+layout[1]:][:directions]; !slices.Equal(layout, []int{30, 96, 108, 96, 96}) || vec.Largest(flowBins) != 2 {
		t.Errorf("layout %v, and HOF %v", layout, flowBins)
	}
	for _, d := range descriptors {
		// Each stretch is a mean of unit vectors that are much alike.
		if hog := d[layout[0]:][:layout[1]]; !(math.Abs(float64(vec.Dot(hog, hog))-stretches) < 0.5) {
			t.Fatalf("HOG is %v", hog)
		}
	}
}

func TestTinyAndBlankFramesHaveNoTrajectories(t *testing.T) {
	moving, blank := testclip.Shape(1, 0.5, 0.5, 0.5, 1, 0), func(_, _, _ float64) float64 { return 0 }
	if got := slices.Concat(follow(t, 2, 2, moving), follow(t, 200, 16, moving), follow(t, 33, 47, blank)); got != nil {
		t.Errorf("%d trajectories", len(got))
	}
}

func TestAnActorOnAPlainGroundIsNotTakenForTheCamera(t *testing.T) {
	shape := testclip.Shape(3, 0.4, 0.5, 0.5, 0.3, 0)
	if got := follow(t, 160, 120, func(x, y, s float64) float64 { return max(shape(x, y, s), 130) }); len(got) < 100 {
		t.Errorf("%d trajectories", len(got))
	}
}
