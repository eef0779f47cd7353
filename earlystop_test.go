package actionrec

import (
	"reflect"
	"testing"

	"actionrec/recipe"
)

func TestAnEarlyStopOnlyLeavesSamplesOut(t *testing.T) {
	r := must(Choices{Frames: "resnet18", Flow: NoStream, Motion: "histograms", Samples: 8}.Recipe(t.Context(), Options{}.Store))
	e := newExtractor(t, r, Options{})
	whole := must(e.Extract(t.Context(), sampleClip))
	first := *whole
	if first.Bags = r.Stop.First(whole.Bags); len(first.Bags[0]) != 4 {
		t.Fatalf("%+v", r.Stop)
	}
	for enough, want := range map[bool]*recipe.Features{true: &first, false: whole} {
		got := must(e.streams.ExtractUntil(t.Context(), Clip{Path: sampleClip}, 2, func(f *Features) bool {
			if !reflect.DeepEqual(f, &first) {
				t.Error("the first look is not at the first samples")
			}
			return enough
		}))
		if !reflect.DeepEqual(got, want) {
			t.Errorf("with enough %v, the features differ", enough)
		}
	}
}
