package flow

import (
	"fmt"
	"image"

	"actionrec/internal/batch"
	"actionrec/internal/cuda"
)

const (
	// While one batch is copied or waits for its slowest pair, the others fill the GPU.
	gpuLanes = 8
	// batchPixels is 16 pairs of 340x256, which take about 150 MB.
	batchPixels = 16 * 340 * 256
)

// A GPU solves flow on the first visible NVIDIA GPU, as a [Solver] does but for rounding. It needs only the driver.
// It is safe for concurrent use, and quick when it has a hundred pairs or so, from one call or from many.
// A pair's result does not depend on the others.
type GPU struct {
	device  *cuda.Device
	kernels *gpuKernels
	queue   *batch.Queue[gpuJob]
	lanes   [gpuLanes]cuda.Stream
}

type gpuJob struct {
	Job
	gpuProblem
}

// A gpuProblem is what the pairs of a batch share.
type gpuProblem struct {
	params Params
	size   image.Point
}

// OpenGPU says why if there is no GPU to use. It takes none of the GPU's memory for pairs until there are some.
func OpenGPU() (*GPU, error) {
	device, err := cuda.Open()
	if err != nil {
		return nil, err
	}
	kernels, err := loadKernels()
	if err != nil {
		return nil, err
	}
	g := &GPU{device: device, kernels: kernels}
	g.queue = batch.NewQueue(gpuLanes, batchPixels, func(j gpuJob) (any, int) {
		return j.gpuProblem, max(j.size.X*j.size.Y, tileWidth*tileHeight)
	}, g.run)
	return g, nil
}

// Name is the GPU's model.
func (g *GPU) Name() string { return g.device.Name }

// Solve fills each job's field. The jobs may differ in size.
func (g *GPU) Solve(params Params, jobs ...Job) error {
	queued := make([]gpuJob, len(jobs))
	for i, job := range jobs {
		size := image.Pt(job.Field.Width, job.Field.Height)
		if err := params.check(size.X, size.Y); err != nil {
			return err
		}
		if job.From.Rect.Size() != size || job.To.Rect.Size() != size {
			return fmt.Errorf("flow: frames of %v and %v, and a field of %v", job.From.Rect.Size(), job.To.Rect.Size(), size)
		}
		queued[i] = gpuJob{job, gpuProblem{params, size}}
	}
	return g.queue.Do(queued...)
}

func (g *GPU) run(b batch.Batch[gpuJob]) error {
	err := g.device.Use(func() error { return solveBatch(g.kernels, &g.lanes[b.Lane], b) })
	if size := b.Jobs[0].size; err != nil {
		return fmt.Errorf("flow of %dx%d: %w", size.X, size.Y, err)
	}
	return nil
}

// Close frees the GPU's memory. No work may be under way.
func (g *GPU) Close() {
	_ = g.device.Use(func() error { // a GPU that is lost has nothing to free
		for i := range g.lanes {
			g.lanes[i].Close()
		}
		return nil
	})
}
