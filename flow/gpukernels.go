package flow

import (
	_ "embed"
	"sync"

	"actionrec/internal/cuda"
)

//go:embed kernels.ptx
var ptx string

type gpuKernels struct{ widen, shrink, start, warp, filter, iterate, gather cuda.Kernel }

var loadKernels = sync.OnceValues(func() (*gpuKernels, error) {
	device, err := cuda.Open()
	if err != nil {
		return nil, err
	}
	k := &gpuKernels{}
	return k, device.Load(ptx, map[string]*cuda.Kernel{
		"widen": &k.widen, "shrink": &k.shrink, "start": &k.start, "warp": &k.warp, "filter": &k.filter, "iterate": &k.iterate, "gather": &k.gather,
	})
})

// iterationsAtOnce balances passes over memory against the tiles' overlap. It was tuned on an H100.
const iterationsAtOnce = 8

// All that follows is laid out as in kernels.cu, which explains it.

const (
	tileWarps  = 16
	tileWidth  = 64
	tileHeight = 64
	filterRows = 4
	mostAtOnce = 10
	gpuPlanes  = 2*planeGX + 3 + texelSize
)

type gpuProgress struct {
	_, converged, _, _ int32
	_                  [mostAtOnce]uint64
}

type gpuTaps struct{ index, fraction cuda.Address }

type gpuLevel struct {
	width, height, pitch int32
	frames               int64
}

type gpuWork struct {
	pixels, fields, memory, progress, cubicWeights cuda.Address
	taps                                           [2]gpuTaps
	pairFloats, planeFloats                        int64
	level, source                                  gpuLevel
	iterations, halo, median, bicubic              int32
	gain                                           float32
	steps                                          stepSizes
	enough                                         float32
}
