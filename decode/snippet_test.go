package decode

import (
	"context"
	"image"
	"image/color"
	"io"
	"path/filepath"
	"reflect"
	"testing"

	"actionrec/video"
)

func numbersOf(snippet []*RGB) (numbers []int) {
	for _, frame := range snippet {
		grey := image.NewGray(image.Rect(0, 0, frame.Width, frame.Height))
		for x := range frame.Width {
			grey.SetGray(x, 24, color.Gray{Y: frame.Pix[3*(24*frame.Width+x)]})
		}
		numbers = append(numbers, numberOf(&Frame{Gray: grey}))
	}
	return numbers
}

func TestSnippetsAreStridedRoundTheirSamplesAndChangeNothingElse(t *testing.T) {
	plain := testPlan
	plain.Samples = 4
	plan := plain
	plan.Snippet = video.Snippet{Length: 8, Stride: 3, Size: Size{ShortSide: 48}}
	for _, c := range []struct {
		rate                 float64
		frames, step, length int
	}{{12, 40, 3, 8}, {30, 400, 3, 8}, {60, 100, 6, 8}, {25, 10, 3, 4}} {
		path := counter(c.rate, c.frames, "-g 20").Write(t, filepath.Join(t.TempDir(), "a.mp4"))
		samples, _ := mustSample(t, path, plan)
		without, _ := mustSample(t, path, plain)
		for i, s := range samples {
			numbers := numbersOf(s.Snippet)
			first := max(min(int(s.Time*c.rate+0.5)-7*c.step/2, c.frames-1-7*c.step), 0)
			for n, number := range numbers {
				if len(numbers) != c.length || number != numbers[0]+n*c.step || max(numbers[0]-first, first-numbers[0]) > 1 {
					t.Fatalf("%v a second, sample at %.2f s: frames %v", c.rate, s.Time, numbers)
				}
			}
			if s.Snippet = nil; len(numbers) == 0 || !reflect.DeepEqual(s, without[i]) {
				t.Errorf("%v a second: sample %d differs, or has no snippet", c.rate, i)
			}
		}
	}
}

func TestALiveSnippetIsTheLatestFrames(t *testing.T) {
	shown, got := 0, []uint8(nil)
	feed := Pictures(func(context.Context) (*RGB, float64, error) {
		if shown++; shown > 26 {
			return nil, 0, io.EOF
		}
		picture := &RGB{Width: 16, Height: 16, Pix: make([]uint8, 16*16*3)}
		picture.Pix[0] = uint8(shown - 1)
		return picture, float64(shown-1) / 25, nil
	})
	size := Size{Width: 16, Height: 16}
	_ = feed(t.Context(), []Plan{{Rate: 1, Snippet: video.Snippet{Length: 3, Stride: 4, Size: size}}}, Threads{}, func(s Sample) error {
		for _, frame := range s.Snippet {
			got = append(got, frame.Pix[0])
		}
		return nil
	})
	if !reflect.DeepEqual(got, []uint8{16, 20, 24}) {
		t.Errorf("frames %v", got)
	}
}
