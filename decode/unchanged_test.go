package decode

import (
	"math/rand/v2"
	"path/filepath"
	"testing"

	"actionrec/internal/testclip"
)

func TestSamplesOfANoisyLullHaveNoFrames(t *testing.T) {
	for name, contrast := range map[string]float64{"bright": 1, "dim": 0.12} {
		random, room := rand.New(rand.NewPCG(1, 1)), testclip.Texture(1)
		// Something small crosses the room from 2 s to 3 s, and stays.
		path := testclip.Clip{Width: 320, Height: 240, Rate: 10, Frames: 50, Paint: func(x, y, seconds float64) float64 {
			value := 100 + 40*room(x, y)
			if left := 0.2 + 0.2*min(max(seconds-2, 0), 1); x > left && x < left+0.04 && y > 0.5 && y < 0.55 {
				value = 220
			}
			return contrast * (value + 4*random.NormFloat64())
		}}.Write(t, filepath.Join(t.TempDir(), "room.mp4"))
		samples, _, err := sampleAll(t, path, Plan{Rate: 5, SkipUnchanged: true, Colour: []Size{{ShortSide: 48}}, Pairs: 1, Interval: 0.1, Grey: Size{ShortSide: 48}})
		got := ""
		for i, s := range samples {
			if got += map[bool]string{false: "#", true: "."}[s.Unchanged]; s.Unchanged != (s.Colour == nil) || (i > 0 && s.Time <= samples[i-1].Time) {
				t.Errorf("%s: sample %d at %g s", name, i, s.Time)
			}
		}
		if want := "###........#######......."; err != nil || got != want {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}
