package flow

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/draw"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"actionrec/internal/reference"
	"actionrec/internal/testclip"
)

// onEveryPath runs a test once for each vector path that this CPU has.
func onEveryPath(t *testing.T, test func(*testing.T)) {
	defer func(original *kernels) { chosen = original }(chosen)
	for _, chosen = range supported() {
		t.Run(chosen.name, test)
	}
}

func solve(t testing.TB, params Params, from, to *image.Gray) *Field {
	t.Helper()
	s, err := NewSolver(params, from.Rect.Dx(), from.Rect.Dy())
	if err != nil {
		t.Fatal(err)
	}
	field := NewField(from.Rect.Dx(), from.Rect.Dy())
	s.Solve(field, from, to)
	return field
}

func shifted(w, h int, dx, dy float64) *image.Gray {
	frame, coarse, fine := image.NewGray(image.Rect(0, 0, w, h)), testclip.Texture(1), testclip.Texture(2)
	for i := range frame.Pix {
		x, y := float64(i%w)-dx, float64(i/w)-dy
		frame.Pix[i] = uint8(128.5 + 50*coarse(x/700, y/700) + 30*fine(x/130, y/130))
	}
	return frame
}

func shareWithin(f *Field, tolerance float64, want func(i int) (x, y float32)) float64 {
	near := 0
	for i := range f.X {
		x, y := want(i)
		near += count(math.Hypot(float64(f.X[i]-x), float64(f.Y[i]-y)) <= tolerance)
	}
	return float64(near) / float64(len(f.X))
}

func TestOpenCVPresetMatchesOpenCV(t *testing.T) {
	want := reference.Load(t, "testdata/opencv.safetensors")
	grey := func(a reference.Array) *image.Gray {
		frame := image.NewGray(image.Rect(0, 0, a.Width, len(a.Values)/a.Width))
		for i, value := range a.Values {
			frame.Pix[i] = uint8(value)
		}
		return frame
	}
	short := OpenCV()
	short.Finest, short.Coarse = Schedule{1, 2, 5}, Schedule{1, 2, 5}
	onEveryPath(t, func(t *testing.T) {
		for _, c := range []struct {
			name             string
			params           Params
			tolerance, share float64
		}{{"default", OpenCV(), 0.1, 0.98}, {"short", short, 0.01, 0.99}} {
			got, x, y := solve(t, c.params, grey(want["from"]), grey(want["to"])), want[c.name+" x"].Values, want[c.name+" y"].Values
			if share := shareWithin(got, c.tolerance, func(i int) (_, _ float32) { return x[i], y[i] }); share < c.share {
				t.Errorf("%s: %.2f%% of pixels are within %g px of OpenCV's", c.name, 100*share, c.tolerance)
			}
		}
	})
}

func TestFastFindsSmallAndLargeShifts(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		for _, size := range []image.Point{{256, 192}, {171, 299}} {
			for _, d := range [][2]float32{{0, 0}, {0.4, -0.3}, {-3, 2}, {14.5, 9}} {
				got := solve(t, Fast(), shifted(size.X, size.Y, 0, 0), shifted(size.X, size.Y, float64(d[0]), float64(d[1])))
				if share := shareWithin(got, 0.2, func(int) (_, _ float32) { return d[0], d[1] }); share < 0.9 {
					t.Errorf("%v, shift %v: %.0f%% of pixels are within 0.2 px", size, d, 100*share)
				}
			}
		}
	})
}

func TestPathsAgreeAtEverySize(t *testing.T) {
	for _, params := range []Params{Fast(), OpenCV()} {
		for _, size := range []image.Point{{1, 1}, {2, 40}, {40, 1}, {15, 17}, {16, 16}, {32, 33}, {47, 35}, {65, 64}} {
			from, to := shifted(size.X, size.Y, 0, 0), shifted(size.X, size.Y, 0.7, 0.4)
			var fields []*Field
			onEveryPath(t, func(t *testing.T) { fields = append(fields, solve(t, params, from, to)) })
			want := fields[len(fields)-1]
			for _, got := range fields {
				if share := shareWithin(got, 0.1, func(i int) (_, _ float32) { return want.X[i], want.Y[i] }); share < 0.98 {
					t.Errorf("%v, median %d: %.0f%% of pixels agree with the portable path", size, params.Median, 100*share)
				}
			}
		}
	}
}

func TestResultDoesNotDependOnEarlierPairs(t *testing.T) {
	for _, params := range []Params{Fast(), OpenCV()} {
		a, b := shifted(70, 50, 0, 0), shifted(70, 50, 9, -4)
		c := shifted(90, 60, 2, 1).SubImage(image.Rect(5, 5, 75, 55)).(*image.Gray)
		s, _ := NewSolver(params, 70, 50)
		got := NewField(70, 50)
		s.Solve(got, a, b)
		s.Next(got, c)
		if want := solve(t, params, b, c); !slices.Equal(got.X, want.X) || !slices.Equal(got.Y, want.Y) {
			t.Error("Next differs from a new solver's Solve")
		}
		if n := testing.AllocsPerRun(2, func() { s.Solve(got, a, b) }); n > 0 {
			t.Errorf("Solve allocates %v times", n)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for i, change := range []func(*Params){
		func(p *Params) { p.Step = 0.4 }, func(p *Params) { p.Median = 4 }, func(p *Params) { p.Levels = 0 },
		func(p *Params) { p.Theta = float32(math.NaN()) }, func(p *Params) { p.Coarse.Warps = 0 },
	} {
		params := Fast()
		change(&params)
		if _, err := NewSolver(params, 32, 32); err == nil {
			t.Errorf("change %d passes", i)
		}
	}
}

func TestFastOnMiddlebury(t *testing.T) {
	read := func(path string) *image.Gray {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		picture, err := png.Decode(file)
		if err != nil {
			t.Fatal(err)
		}
		grey := image.NewGray(picture.Bounds())
		draw.Draw(grey, grey.Rect, picture, image.Point{}, draw.Src)
		return grey
	}
	// OpenCV's end-point errors, from `make bench`.
	for scene, peer := range map[string]float64{"Grove2": 0.16, "RubberWhale": 0.16, "Urban2": 3.57, "Venus": 0.30} {
		dir := testclip.Data(t, "middlebury/"+scene)
		got := solve(t, Fast(), read(filepath.Join(dir, "frame10.png")), read(filepath.Join(dir, "frame11.png")))
		data, err := os.ReadFile(filepath.Join(dir, "flow10.flo"))
		if err != nil {
			t.Fatal(err)
		}
		truth := make([][2]float32, len(got.X))
		if _, err := binary.Decode(data[12:], binary.LittleEndian, truth); err != nil {
			t.Fatal(err)
		}
		var sum, known float64
		for i, want := range truth {
			if want[0] < 1e9 {
				sum, known = sum+math.Hypot(float64(got.X[i]-want[0]), float64(got.Y[i]-want[1])), known+1
			}
		}
		if sum/known > min(peer+0.2, 0.7) {
			t.Errorf("%s: end-point error %.2f, against OpenCV's %.2f", scene, sum/known, peer)
		}
	}
}

func BenchmarkSolve(b *testing.B) {
	from, to, field := shifted(340, 256, 0, 0), shifted(340, 256, 2, 1), NewField(340, 256)
	for _, name := range []string{"fast", "opencv"} {
		params, _ := Preset(name)
		s, _ := NewSolver(params, 340, 256)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.Solve(field, from, to)
			}
		})
	}
}

func ExampleSolver() {
	from, to := shifted(128, 96, 0, 0), shifted(128, 96, 3, -2)
	solver, err := NewSolver(Fast(), 128, 96)
	if err != nil {
		panic(err)
	}
	field := NewField(128, 96)
	solver.Solve(field, from, to)
	fmt.Printf("%.0f %.0f\n", field.X[48*128+64], field.Y[48*128+64])
	// Output: 3 -2
}
