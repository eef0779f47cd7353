// Package testclip generates the videos that tests use.
package testclip

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A Painter gives the brightness, from 0 to 255, at a time in seconds and a
// position from 0 to 1 across and down the frame.
type Painter func(x, y, seconds float64) float64

// A Clip describes a grey video. Zero fields mean 160x120, 25 frames a second, and one second.
type Clip struct {
	Width, Height int
	Rate          float64
	Frames        int
	Paint         Painter
	Options       string // FFmpeg's output options, split at spaces
}

// Write encodes the clip to path, and returns the path.
func (c Clip) Write(t testing.TB, path string) string {
	t.Helper()
	if err := c.Encode(path); err != nil {
		t.Fatal(err)
	}
	return path
}

// Encode is [Clip.Write] for code that has no test at hand.
func (c Clip) Encode(path string) error {
	width, height, rate := cmp.Or(c.Width, 160), cmp.Or(c.Height, 120), cmp.Or(c.Rate, 25)
	var pixels []byte
	for i := range cmp.Or(c.Frames, int(rate)) {
		for y := range height {
			for x := range width {
				value := c.Paint((float64(x)+0.5)/float64(width), (float64(y)+0.5)/float64(height), float64(i)/rate)
				pixels = append(pixels, uint8(min(max(value+0.5, 0), 255)))
			}
		}
	}
	input := fmt.Sprintf("-f rawvideo -pix_fmt gray -s %dx%d -r %g -i - -pix_fmt yuv420p ", width, height, rate)
	return run(pixels, path, strings.Fields(input+c.Options))
}

// FFmpeg writes path with the given arguments, and returns the path.
func FFmpeg(t testing.TB, path string, arguments ...string) string {
	t.Helper()
	if err := run(nil, path, arguments); err != nil {
		t.Fatal(err)
	}
	return path
}

func run(input []byte, path string, arguments []string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	arguments = append(append([]string{"-v", "error", "-y"}, arguments...), "file:"+path)
	command := exec.Command(cmp.Or(os.Getenv("FFMPEG"), "ffmpeg"), arguments...)
	command.Stdin = bytes.NewReader(input)
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("ffmpeg %q: %w\n%s", arguments, err, output)
	}
	return nil
}

// Texture returns a smooth random pattern, from about -1 to 1, with detail in every direction.
func Texture(seed uint64) func(x, y float64) float64 {
	random := rand.New(rand.NewPCG(seed, 1))
	var waves [6]struct{ across, down, phase float64 }
	for i := range waves {
		sin, cos := math.Sincos((float64(i) + random.Float64()) * math.Pi / float64(len(waves)))
		frequency := 15 + 60*random.Float64()
		waves[i].across, waves[i].down, waves[i].phase = frequency*cos, frequency*sin, 2*math.Pi*random.Float64()
	}
	return func(x, y float64) (sum float64) {
		for _, wave := range waves {
			sum += math.Sin(wave.across*x+wave.down*y+wave.phase) / 4
		}
		return sum
	}
}

// Shape paints a bright textured square of the given side on a still background.
// It passes (x, y) at half a second, moving by (dx, dy) frames' sides a second.
func Shape(seed uint64, side, x, y, dx, dy float64) Painter {
	background, surface := Texture(seed), Texture(seed+1000)
	return func(px, py, seconds float64) float64 {
		u, v := px-x-dx*(seconds-0.5), py-y-dy*(seconds-0.5)
		if max(math.Abs(u), math.Abs(v)) < side/2 {
			return 180 + 50*surface(u, v)
		}
		return 80 + 40*background(px, py)
	}
}

// Data returns a path in the folder of real data that ACTIONREC_DATA names, or skips the test.
func Data(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(os.Getenv("ACTIONREC_DATA"), name)
	if _, err := os.Stat(path); err != nil {
		t.Skipf("no real data: set ACTIONREC_DATA to a folder that holds %s", name)
	}
	return path
}
