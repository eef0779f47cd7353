package cnn

import (
	"slices"
	"testing"
)

func TestCropAndStretch(t *testing.T) {
	src := &Image{2, 2, 4, []float32{0, 4, 8, 12, 16, 20, 24, 28, 1, 1, 1, 1, 1, 1, 1, 9}}
	var got Image
	if got.Crop(src, 2); !slices.Equal(got.Values, []float32{4, 8, 20, 24, 1, 1, 1, 1}) {
		t.Errorf("crop gives %v", got.Values)
	}
	if got.Stretch(src, 4, 2); !slices.Equal(got.Values, []float32{2, 10, 6, 14, 14, 22, 18, 26, 1, 1, 1, 2, 1, 4, 1, 5}) {
		t.Errorf("stretch gives %v", got.Values)
	}
}
