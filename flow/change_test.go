package flow

import (
	"image"
	"math/rand/v2"
	"slices"
	"testing"
)

// noisyFrame has a dark square with its left side at x, on a plain wall.
func noisyFrame(random *rand.Rand, x int, wall, noise float64) *image.Gray {
	frame := image.NewGray(image.Rect(0, 0, 161, 121))
	for i := range frame.Pix {
		if frame.Pix[i] = uint8(wall + noise*random.NormFloat64()); image.Pt(i%161, i/161).In(image.Rect(x, 40, x+20, 80)) {
			frame.Pix[i] -= 70
		}
	}
	return frame
}

func TestFlowIsKeptOnlyRoundWhatChanged(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, noise := range []float64{0, 2, 6} {
		from := noisyFrame(random, 30, 140, noise)
		if c := NewChange(from, noisyFrame(random, 30, 150, noise)); c.Blocks > 0 {
			t.Errorf("noise of %g and a change of exposure alter %d blocks", noise, c.Blocks)
		}
		change := NewChange(from, noisyFrame(random, 34, 140, noise))
		for _, pan := range []float32{0, 2} {
			field := NewField(161, 121)
			for i := range field.X {
				field.X[i] = pan + random.Float32() - 0.5
			}
			before, pair := slices.Clone(field.X), NewPair(field, 1)
			pair.Quieten(change)
			inside, far := 60*161+42, 60*161+100
			if field.X[inside] != before[inside] || (field.X[far] == pair.medianX) != (pan == 0) || (field.X[far] == before[far]) != (pan > 0) {
				t.Errorf("noise %g, pan %g: the square's flow is %g and the wall's %g", noise, pan, field.X[inside], field.X[far])
			}
		}
	}
}
