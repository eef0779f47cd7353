package decode

import (
	"math"
	"path/filepath"
	"strings"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/video"
)

func TestFrameTimesAreThoseThatWereEncoded(t *testing.T) {
	steady := func(i float64) float64 { return i * 1001 / 30000 }
	for name, c := range map[string]struct {
		options string
		time    func(frame float64) float64
	}{
		"reordered.mp4": {"-bf 2", steady},
		"rounded.mkv":   {"", steady},
		"late.ts":       {"", steady},
		"counted.avi":   {"", steady},
		"reordered.avi": {"-bf 2", steady},
		"slows.mp4":     {"-vf setpts=PTS+max(PTS-20\\,0) -fps_mode vfr", func(i float64) float64 { return steady(i + max(i-20, 0)) }},
	} {
		path := testclip.FFmpeg(t, filepath.Join(t.TempDir(), name), strings.Fields("-f lavfi -i testsrc2=s=64x48:r=30000/1001 -frames:v 40 "+c.options)...)
		frames := 0
		err := FrameTimes(t.Context(), video.Source{Path: path}, func(s video.Sample) error {
			if want := c.time(float64(frames)); math.Abs(s.Time-want) > 0.001 || s.End <= s.Time {
				t.Errorf("%s: frame %d is at %g of %g, want %g", name, frames, s.Time, s.End, want)
			}
			frames++
			return nil
		})
		if err != nil || frames != 40 {
			t.Errorf("%s: %d frames, %v", name, frames, err)
		}
	}
}
