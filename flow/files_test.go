package flow

import (
	"slices"
	"testing"
)

func TestFileForms(t *testing.T) {
	f := &Field{4, 1, []float32{0, 20, -30, 1}, []float32{0, 0, 0, -10}}
	if x, y := f.Grey(20); !slices.Equal(x.Pix, []uint8{128, 255, 0, 134}) || y.Pix[3] != 64 {
		t.Errorf("grey levels %v and %v", x.Pix, y.Pix)
	}
	if flo := f.Flo(); len(flo) != 44 || string(flo[:12]) != "PIEH\x04\x00\x00\x00\x01\x00\x00\x00" || string(flo[20:24]) != "\x00\x00\xa0\x41" {
		t.Errorf(".flo is %q", flo)
	}
	if wheel := f.Wheel(20); !slices.Equal(wheel[:9], []uint8{255, 255, 255, 255, 0, 0, 0, 255, 255}) {
		t.Errorf("still, right and left are %v", wheel[:9])
	}
}

func TestPackedHoldsEachAxisWithItsOwnBound(t *testing.T) {
	// x needs a bound of 8, which denseflow raises to 12, and y is held to the frame's height.
	f := &Field{8, 3, make([]float32, 24), make([]float32, 24)}
	f.X[0], f.X[8], f.Y[0], f.Y[16] = 6, -3, 1, -9
	p := f.Packed()
	if got := slices.Concat(p[:3], p[24:27], p[48:51]); !slices.Equal(got, []uint8{3, 160, 192, 3, 128, 96, 1, 0, 128}) {
		t.Errorf("the first pixel of each row is %v", got)
	}
}
