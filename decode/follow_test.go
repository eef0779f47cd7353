package decode

import (
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/video"
)

func samplesWithin(t *testing.T, path string, region video.Box, plan Plan) (samples []Sample, err error) {
	err = InProcess(t.Context(), Source{Path: path, Region: region}, []Plan{plan}, Threads{Most: 1}, func(s Sample) error {
		samples = append(samples, s)
		return nil
	})
	return samples, err
}

func TestARegionIsWhatFFmpegCrops(t *testing.T) {
	dir, region := t.TempDir(), video.Box{X: 16, Y: 40, Width: 64, Height: 48}
	plain := testclip.Clip{Frames: 4, Paint: testclip.Shape(1, 0.3, 0.4, 0.5, 0.3, 0), Options: "-qp 0"}.Write(t, filepath.Join(dir, "plain.mp4"))
	plan := Plan{Samples: 1, Colour: []Size{{}}, Mirror: true}
	for _, turn := range []string{"0", "90", "180", "270"} {
		turned := testclip.FFmpeg(t, filepath.Join(dir, "turned.mp4"), "-display_rotation", turn, "-i", plain, "-c", "copy")
		cropped := testclip.FFmpeg(t, filepath.Join(dir, "cropped.mp4"), "-i", turned, "-vf", "crop=64:48:16:40", "-qp", "0")
		got, err := samplesWithin(t, turned, region, plan)
		want, _ := samplesWithin(t, cropped, video.Box{}, plan)
		if err != nil || !slices.Equal(got[0].Colour[0].Pix, want[0].Colour[0].Pix) {
			t.Errorf("turned by %s: other pixels, or %v", turn, err)
		}
	}
	if _, err := samplesWithin(t, plain, video.Box{X: 100, Width: 64, Height: 48}, plan); err == nil || !strings.Contains(err.Error(), "160x120") {
		t.Errorf("a region past the edge: %v", err)
	}
}

func TestTheBoxIsCutFromTheFullSizeFrames(t *testing.T) {
	dir, region := t.TempDir(), video.Box{X: 400, Y: 100, Width: 800, Height: 600}
	small := testclip.Clip{Frames: 10, Paint: testclip.Shape(1, 0.5, 0.5, 0.5, 0.5, 0)}.Write(t, filepath.Join(dir, "small.mp4"))
	wide := testclip.FFmpeg(t, filepath.Join(dir, "wide.mp4"), "-i", small, "-vf", "pad=1280:720:900:400:gray", "-preset", "ultrafast")
	// So many samples are held at half their size, and then decoded again.
	for _, plan := range []Plan{{Samples: 2}, {Samples: 64}, {Rate: 5}} {
		plan.Follow, plan.Pairs, plan.Interval, plan.Grey, plan.Overview = true, 3, 0.04, Size{Area: 160 * 160}, Size{Width: 80}
		got, err := samplesWithin(t, wide, region, plan)
		if err != nil {
			t.Fatal(err)
		}
		last := got[len(got)-1]
		if !image.Pt(965, 460).In(last.Box.Rect()) || last.Box.Height > 150 || last.Picture != region || last.Overview.Height != 60 {
			t.Errorf("%+v: the box is %v of %v", plan, last.Box, last.Picture)
		}
		plan.Follow = false
		want, _ := samplesWithin(t, wide, last.Box, plan)
		if difference := meanDifference(last.Stack[1].Pix, want[last.Index].Stack[1].Pix); difference > 0.1 || len(got) != len(want) {
			t.Errorf("%+v: it differs by %.2f from the box as a region", plan, difference)
		}
	}
}
