package decode

import (
	"fmt"
	"image"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/testclip"
)

var testPlan = Plan{Samples: 25, Colour: []Size{{ShortSide: 48}}, Pairs: 5, Interval: 0.04, Grey: Size{ShortSide: 48}}

const counterBits = 16

// counter paints each frame's number in stripes.
func counter(rate float64, frames int, options string) testclip.Clip {
	paint := func(x, _, seconds float64) float64 {
		return float64(48 + 160*(int(math.Round(seconds*rate))>>int(x*counterBits)&1))
	}
	return testclip.Clip{Width: 128, Height: 48, Rate: rate, Frames: frames, Paint: paint, Options: options}
}

func numberOf(frame *Frame) (number int) {
	for bit := range counterBits {
		number |= int(frame.GrayAt((2*bit+1)*frame.Rect.Dx()/(2*counterBits), 24).Y) / 128 << bit
	}
	return number
}

func sampleAll(t testing.TB, path string, plan Plan) (samples []Sample, grabbed int, err error) {
	v, err := Open(Source{Path: path}, 2)
	if err != nil {
		return nil, 0, err
	}
	defer v.Close()
	err = v.Sample(t.Context(), []Plan{plan}, func(s Sample) error {
		samples = append(samples, s)
		return nil
	})
	return samples, int(v.decoded.Load()), err
}

func mustSample(t *testing.T, path string, plan Plan) ([]Sample, int) {
	t.Helper()
	samples, grabbed, err := sampleAll(t, path, plan)
	if err != nil || len(samples) != plan.Samples {
		t.Fatalf("%d samples, error %v", len(samples), err)
	}
	return samples, grabbed
}

func TestSamplesAreEvenAndPairsNearestTheInterval(t *testing.T) {
	for _, c := range []struct {
		name, options string
		rate          float64
		frames, step  int
		seeks         bool
	}{
		{"10.mp4", "", 10, 100, 1, false},
		{"30.mp4", "", 30, 120, 1, false},
		{"50.mkv", "", 50, 200, 2, false},
		{"60.mov", "", 60, 240, 2, false},
		{"240.mp4", "", 240, 960, 10, false},
		{"b-frames.avi", "-c:v libx264", 25, 100, 1, false},
		{"mpeg4.avi", "-c:v mpeg4 -bf 2 -q:v 2", 25, 100, 1, false},
		{"no-duration.webm", "-live 1 -deadline realtime", 25, 700, 1, false},
		{"raw.h264", "", 50, 200, 2, false},
		{"offset.ts", "-c:v libx264 -output_ts_offset 1000", 25, 100, 1, false},
		{"program.mpg", "-q:v 2 -vf noise=alls=30:allf=t", 25, 100, 1, false},
		{"flash.flv", "-q:v 2", 25, 100, 1, false},
		{"windows.wmv", "-c:v wmv2 -q:v 2 -g 1", 25, 100, 1, false},
		{"fragments.mp4", "-movflags frag_keyframe+empty_moov -g 25", 25, 100, 1, false},
		{"long.mp4", "-g 50", 25, 9000, 1, true},
		{"long.mkv", "-g 50", 30, 9000, 1, true},
		{"long.avi", "-c:v libx264 -g 50", 25, 9000, 1, true},
		{"long.ts", "-c:v libx264 -g 50", 25, 9000, 1, true},
		{"long.mpg", "-q:v 2 -bf 2 -vf noise=alls=30:allf=t", 25, 9000, 1, true},
		{"one-key-frame.mp4", "-g 9000 -sc_threshold 0", 25, 4000, 1, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			samples, grabbed := mustSample(t, counter(c.rate, c.frames, c.options).Write(t, filepath.Join(t.TempDir(), c.name)), testPlan)
			if c.seeks && grabbed > c.frames/3 {
				t.Errorf("decoded %d of %d frames", grabbed, c.frames)
			}
			for i, s := range samples {
				centre := (float64(i) + 0.5) / 25 * float64(c.frames)
				if math.Abs(s.Time*c.rate-centre) > 1.1 || len(s.Stack) != 1+min(5, int(c.rate/5)) {
					t.Fatalf("sample %d is at frame %.1f, not %.1f, with %d frames", i, s.Time*c.rate, centre, len(s.Stack))
				}
				for j, frame := range s.Stack {
					number := numberOf(frame)
					if number != numberOf(s.Stack[0])+j*c.step || math.Abs(frame.Time*c.rate-float64(number)) > 0.1 {
						t.Fatalf("sample %d: place %d holds frame %d, timed as frame %.1f", i, j, number, frame.Time*c.rate)
					}
				}
				if s.Time < s.Stack[0].Time-0.04 || s.Time > s.Stack[len(s.Stack)-1].Time+0.04 {
					t.Fatalf("sample %d lies outside its stack", i)
				}
			}
		})
	}
}

func TestVariableRateKeepsItsTimes(t *testing.T) {
	// 50 frames a second, then 5.
	const options = `-vf settb=1/1000,setpts=if(lt(N\,3000)\,N*20\,60000+(N-3000)*200) -fps_mode passthrough -enc_time_base 1/1000 -g 40`
	for _, name := range []string{"a.mp4", "a.mkv"} {
		samples, _ := mustSample(t, counter(50, 4500, options).Write(t, filepath.Join(t.TempDir(), name)), testPlan)
		for i, s := range samples {
			if want := (float64(i) + 0.5) / 25 * 359.8; math.Abs(s.Time-want) > 0.25 {
				t.Errorf("%s: sample %d is at %.2f s, not %.2f", name, i, s.Time, want)
			}
			for _, frame := range s.Stack {
				n := float64(numberOf(frame))
				if want := min(n, 3000)*0.02 + max(n-3000, 0)*0.2; math.Abs(frame.Time-want) > 0.002 {
					t.Fatalf("%s: frame %g is timed at %.3f s, not %.3f", name, n, frame.Time, want)
				}
			}
		}
	}
}

func TestJoinedStreamsAreSampledToTheEnd(t *testing.T) {
	for _, offsets := range [][2]int{{0, 0}, {5000, 0}} {
		var joined []byte
		for _, offset := range offsets {
			part := counter(25, 100, fmt.Sprint("-c:v libx264 -output_ts_offset ", offset)).Write(t, filepath.Join(t.TempDir(), "a.ts"))
			rewrite(t, part, func(b []byte) []byte { joined = append(joined, b...); return b })
		}
		samples, _ := mustSample(t, write(t, filepath.Join(t.TempDir(), "a.ts"), string(joined)), testPlan)
		if last := samples[24]; math.Abs(last.Time-7.84) > 0.1 || numberOf(last.Stack[5]) < 95 {
			t.Errorf("clocks %v: the last sample is at %.1f s, frame %d", offsets, last.Time, numberOf(last.Stack[5]))
		}
	}
}

func TestTimesInDecodingOrderAreCounted(t *testing.T) {
	options := "-x264-params b-adapt=0:bframes=3:scenecut=0 -bsf:v setts=pts=DTS"
	samples, _ := mustSample(t, counter(30, 300, options+" -use_editlist 0").Write(t, filepath.Join(t.TempDir(), "a.mp4")), testPlan)
	for _, s := range samples {
		for i, frame := range s.Stack[1:] {
			if numberOf(frame) != numberOf(s.Stack[i])+1 || math.Abs(30*(frame.Time-s.Stack[i].Time)-1) > 0.05 {
				t.Fatalf("sample %d: frames %d and %d are %.3f s apart", s.Index, numberOf(s.Stack[i]), numberOf(frame), frame.Time-s.Stack[i].Time)
			}
		}
	}
}

func TestAPauseShowsItsFrameWithNoMotion(t *testing.T) {
	for _, frames := range []int{100, 1500} {
		// The middle frame stays for as long as all the others take.
		options := fmt.Sprintf(`-vf setpts=N+if(gte(N\,%d)\,%d\,0) -fps_mode passthrough`, frames/2, frames)
		samples, _ := mustSample(t, counter(25, frames, options).Write(t, filepath.Join(t.TempDir(), "a.mp4")), testPlan)
		for _, s := range samples[7:18] {
			if numberOf(s.Stack[0]) != frames/2-1 || s.Stack[0].Gray != s.Stack[len(s.Stack)-1].Gray {
				t.Fatalf("%d frames: sample %d starts at frame %d", frames, s.Index, numberOf(s.Stack[0]))
			}
		}
	}
}

func TestShortClips(t *testing.T) {
	for _, name := range []string{"a.mp4", "a.avi", "a.mkv", "a.gif"} {
		for _, c := range []struct {
			rate   float64
			frames int
		}{{25, 2}, {25, 3}, {25, 7}, {100, 2}, {100, 3}, {1, 2}} {
			t.Run(fmt.Sprint(name, c), func(t *testing.T) {
				t.Parallel()
				samples, _ := mustSample(t, counter(c.rate, c.frames, "").Write(t, filepath.Join(t.TempDir(), name)), testPlan)
				for _, s := range samples {
					if len(s.Stack) < 2 || numberOf(s.Stack[1]) <= numberOf(s.Stack[0]) || s.Stack[1].Time <= s.Stack[0].Time || len(s.Colour) != 1 {
						t.Fatalf("sample %d has no usable pair or frame: %+v", s.Index, s)
					}
				}
			})
		}
	}
}

// FFmpeg's own player logic is the reference for what upright means.
func TestOrientationAndPixelShapeMatchFFmpeg(t *testing.T) {
	dir := t.TempDir()
	plain := testclip.Clip{Paint: testclip.Shape(1, 0.3, 0.2, 0.3, 0, 0), Frames: 3, Options: "-vf setsar=2"}.Write(t, filepath.Join(dir, "plain.mp4"))
	for tags, want := range map[string]image.Point{
		"-display_rotation 0": {128, 48}, "-display_rotation 90": {48, 128}, "-display_rotation 180": {128, 48},
		"-display_rotation 270": {48, 128}, "-display_hflip": {128, 48}, "-display_rotation 90 -display_hflip": {48, 128},
	} {
		tagged := testclip.FFmpeg(t, filepath.Join(dir, "tagged.mp4"), append(strings.Fields(tags), "-i", plain, "-c", "copy")...)
		for _, mirror := range []string{"null", "hflip"} {
			reference, err := os.ReadFile(testclip.FFmpeg(t, filepath.Join(dir, "reference.rgb"), "-i", tagged, "-frames:v", "1",
				"-vf", fmt.Sprintf("scale=%d:%d,%s", want.X, want.Y, mirror), "-pix_fmt", "rgb24"))
			if err != nil {
				t.Fatal(err)
			}
			plan := testPlan
			plan.Mirror = mirror == "hflip"
			samples, _ := mustSample(t, tagged, plan)
			got := samples[0].Colour[0]
			if image.Pt(got.Width, got.Height) != want || samples[0].Stack[0].Rect.Size() != want {
				t.Fatalf("%s: frames are %dx%d, not %v", tags, got.Width, got.Height, want)
			}
			if difference := meanDifference(reference, got.Pix); difference > 4 {
				t.Errorf("%s, %s: pixels differ from FFmpeg's by %.1f", tags, mirror, difference)
			}
		}
	}
}

func TestColourIsRGB(t *testing.T) {
	samples, _ := mustSample(t, testclip.FFmpeg(t, filepath.Join(t.TempDir(), "red.mp4"), "-f", "lavfi", "-i", "color=red:d=1"), testPlan)
	if pixel := samples[0].Colour[0].Pix[:3]; pixel[0] < 240 || slices.Max(pixel[1:]) > 15 {
		t.Errorf("red is %v", pixel)
	}
}

func TestSizes(t *testing.T) {
	for _, c := range []struct {
		size   Size
		aspect float64
		want   image.Point
	}{
		{Size{Area: 224 * 224}, 4. / 3, image.Pt(256, 192)},
		{Size{Area: 224 * 224}, 9. / 16, image.Pt(168, 296)},
		{Size{ShortSide: 256}, 4. / 3, image.Pt(341, 256)},
		{Size{Width: 224, Height: 112}, 0.1, image.Pt(224, 112)},
	} {
		if got := c.size.For(c.aspect); got != c.want || c.size.Validate() != nil {
			t.Errorf("%+v at %.2f is %v, not %v (%v)", c.size, c.aspect, got, c.want, c.size.Validate())
		}
	}
	for _, size := range []Size{{}, {Area: -1}, {Area: 9999, ShortSide: 99}, {Width: 224}, {ShortSide: 1 << 20}} {
		if size.Validate() == nil {
			t.Errorf("%+v passes", size)
		}
	}
}

func TestRealFormats(t *testing.T) {
	for _, folder := range []string{"formats", "other", "originals"} {
		paths, _ := filepath.Glob(filepath.Join(testclip.Data(t, folder), "*"))
		for _, path := range paths {
			t.Run(filepath.Base(path), func(t *testing.T) {
				samples, _ := mustSample(t, path, testPlan)
				if first, last := samples[0].Time, samples[24].Time; last < 0.9 || first > last/20 {
					t.Errorf("samples run from %.2f to %.2f s", first, last)
				}
			})
		}
	}
}
