package flow

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"image"
	"os"
	"slices"
	"strings"
	"testing"

	"actionrec/internal/batch"
	"actionrec/internal/cuda"
)

// openGPU skips the test where there is none, unless ACTIONREC_NEED_GPU is set.
func openGPU(t *testing.T) *GPU {
	gpu, err := OpenGPU()
	if errors.Is(err, cuda.ErrUnavailable) && os.Getenv("ACTIONREC_NEED_GPU") == "" {
		t.Skip(err)
	} else if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(gpu.Close)
	return gpu
}

// scene returns a pair whose middle moves against its surround, so that the flow has edges and converges slowly.
func scene(w, h int, speed float64) Job {
	from, to, inner := shifted(w+3, h, 0, 0), shifted(w+3, h, speed, -speed/2), shifted(w+3, h, -speed, speed/3)
	for y := h / 4; y < h*3/4; y++ {
		copy(to.Pix[y*to.Stride+w/3:][:w/3], inner.Pix[y*to.Stride+w/3:])
	}
	part := image.Rect(2, 0, w+2, h)
	return NewJob(from.SubImage(part).(*image.Gray), to.SubImage(part).(*image.Gray))
}

func sameField(a, b *Field) bool { return slices.Equal(a.X, b.X) && slices.Equal(a.Y, b.Y) }

func TestThePTXIsOfTheCurrentSource(t *testing.T) {
	source, err := os.ReadFile("kernels.cu")
	if err != nil || !strings.Contains(ptx, fmt.Sprintf("%x", sha256.Sum256(source))) {
		t.Errorf("run `make ptx` (%v)", err)
	}
}

func TestGPUAgreesWithTheCPU(t *testing.T) {
	gpu := openGPU(t)
	// So few iterations leave rounding no time to grow, and the early stop makes each one count.
	short, early := OpenCV(), Denseflow()
	short.Finest, short.Coarse, short.Levels = Schedule{1, 2, 7}, Schedule{1, 1, 1}, 2
	early.Finest, early.Levels, early.Epsilon = Schedule{2, 1, 100}, 1, 0.02
	for name, c := range map[string]struct {
		params    Params
		tolerance float64
	}{"fast": {Fast(), 0.1}, "opencv": {OpenCV(), 0.1}, "denseflow": {Denseflow(), 0.1}, "short": {short, 0.002}, "early": {early, 0.002}} {
		var jobs []Job
		for _, size := range []image.Point{{1, 1}, {2, 40}, {40, 1}, {15, 17}, {64, 64}, {65, 63}, {117, 119}, {171, 299}, {340, 256}, {643, 361}} {
			for _, speed := range []float64{0, 0.7, 3} {
				jobs = append(jobs, scene(size.X, size.Y, speed))
			}
		}
		if err := gpu.Solve(c.params, jobs...); err != nil {
			t.Fatal(err)
		}
		var near, pixels float64
		for _, job := range jobs {
			want := solve(t, c.params, job.From, job.To)
			share := shareWithin(job.Field, c.tolerance, func(i int) (_, _ float32) { return want.X[i], want.Y[i] })
			near, pixels = near+share*float64(len(want.X)), pixels+float64(len(want.X))
			// Long runs amplify rounding at the flow's edges, which fill a small frame. The CPU's own vector paths differ as much there.
			if share < 0.98 && name == "short" {
				t.Errorf("%s, %v: %.1f%% of pixels are within %g px", name, job.From.Rect.Size(), 100*share, c.tolerance)
			}
		}
		if near < 0.98*pixels {
			t.Errorf("%s: %.1f%% of all pixels are within %g px", name, 100*near/pixels, c.tolerance)
		}
	}
}

func TestGPUResultDoesNotDependOnItsBatch(t *testing.T) {
	gpu := openGPU(t)
	for _, params := range []Params{Fast(), OpenCV()} {
		var jobs []Job
		for i := range 150 {
			jobs = append(jobs, scene(201, 150, float64(i%10)/2))
		}
		if err := gpu.Solve(params, jobs...); err != nil {
			t.Fatal(err)
		}
		for i, job := range jobs {
			alone := NewJob(job.From, job.To)
			if err := gpu.Solve(params, alone); err != nil || !sameField(alone.Field, job.Field) {
				t.Fatalf("pair %d differs when it is alone (%v)", i, err)
			}
		}
	}
}

func TestGPUShrinksItsBatchWhenMemoryRunsOut(t *testing.T) {
	if os.Getenv("ACTIONREC_NEED_GPU") == "" {
		t.Skip("it takes all the memory of a GPU that others may be using")
	}
	gpu, want := openGPU(t), scene(340, 256, 2)
	if err := gpu.Solve(Fast(), want); err != nil {
		t.Fatal(err)
	}
	gpu.Close()
	// Take all the memory, but for one block that can be given back.
	taken := make([]cuda.Stream, 1, 1000)
	free := func(streams []cuda.Stream) {
		_ = gpu.device.Use(func() error {
			for i := range streams {
				streams[i].Close()
			}
			return nil
		})
	}
	defer func() { free(taken) }()
	err := gpu.device.Use(func() error {
		err := taken[0].Reserve(40<<20, 1)
		for size := 64 << 30; size >= 1<<20; size /= 2 {
			for taken[len(taken)-1].Memory != 0 {
				taken = append(taken, cuda.Stream{})
				_ = taken[len(taken)-1].Reserve(size, 1)
			}
			taken = taken[:len(taken)-1]
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if err := openGPU(t).Solve(Fast(), NewJob(want.From, want.To)); !errors.Is(err, batch.ErrOutOfMemory) {
		t.Errorf("on a full GPU: %v", err)
	}
	free(taken[:1])
	jobs := make([]Job, 100)
	for i := range jobs {
		jobs[i] = NewJob(want.From, want.To)
	}
	if err := gpu.Solve(Fast(), jobs...); err != nil || slices.ContainsFunc(jobs, func(j Job) bool { return !sameField(j.Field, want.Field) }) {
		t.Errorf("with 40 MB free, the fields differ or fail: %v", err)
	}
}
