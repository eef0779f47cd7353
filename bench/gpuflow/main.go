// Command gpuflow times TV-L1 on a GPU, with transfers, and compares its fields with the CPU's.
//
// It reads pairs of raw 8-bit frames on standard input. It builds without cgo, so it can be copied to a GPU's machine alone.
package main

import (
	"flag"
	"fmt"
	"image"
	"io"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"actionrec/flow"
	"actionrec/internal/parallel"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	width, height := flag.Int("width", 340, "frame width"), flag.Int("height", 256, "frame height")
	presets := flag.String("presets", "fast,opencv,denseflow", "presets to run")
	flag.Parse()

	pixels, size := must(io.ReadAll(os.Stdin)), *width**height
	frame := func(i int) *image.Gray {
		return &image.Gray{Pix: pixels[i*size:][:size], Stride: *width, Rect: image.Rect(0, 0, *width, *height)}
	}
	pairs := len(pixels) / size / 2
	// The pairs repeat until they are 1,000 of 340x256, so that the GPU's cache cannot hold them.
	jobs := make([]flow.Job, max(pairs, 1000*340*256/size))
	for i := range jobs {
		jobs[i] = flow.NewJob(frame(i%pairs*2), frame(i%pairs*2+1))
	}
	gpu := must(flow.OpenGPU())
	defer gpu.Close()
	fmt.Printf("%s, %d pairs of %dx%d\n", gpu.Name(), pairs, *width, *height)
	for name := range strings.SplitSeq(*presets, ",") {
		params := must(flow.Preset(name))
		rates := make([]float64, 6)
		for i := range rates {
			start := time.Now()
			must(0, gpu.Solve(params, jobs...))
			rates[i] = float64(len(jobs)) / time.Since(start).Seconds()
		}
		rates = slices.Sorted(slices.Values(rates[1:])) // the first pass allocates
		shares, mean := make([]float64, pairs), 0.0
		parallel.For(pairs, runtime.GOMAXPROCS(0), func(i int) { shares[i] = shareLikeTheCPU(params, jobs[i]) })
		for _, share := range shares {
			mean += share / float64(pairs)
		}
		fmt.Printf("%-9s %6.0f pairs/s (%.0f to %.0f); within 0.1 px of the CPU: %.3f%% of pixels, %.2f%% in the worst pair\n",
			name, rates[len(rates)/2], rates[0], rates[len(rates)-1], 100*mean, 100*slices.Min(shares))
	}
}

// shareLikeTheCPU returns the share of a solved job's pixels that are within 0.1 px of the CPU's.
func shareLikeTheCPU(params flow.Params, got flow.Job) (share float64) {
	want, solver := flow.NewJob(got.From, got.To).Field, must(flow.NewSolver(params, got.Field.Width, got.Field.Height))
	solver.Solve(want, got.From, got.To)
	for i := range want.X {
		if math.Hypot(float64(got.Field.X[i]-want.X[i]), float64(got.Field.Y[i]-want.Y[i])) <= 0.1 {
			share++
		}
	}
	return share / float64(len(want.X))
}
