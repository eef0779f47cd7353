package flow

import (
	"cmp"
	"image"
	"math/bits"
	"slices"
	"unsafe"

	"actionrec/internal/batch"
	"actionrec/internal/cuda"
)

// A gpuBatch is the [device] that solves many pairs of one size on a stream.
type gpuBatch struct {
	gpuProblem
	kernels *gpuKernels
	stream  *cuda.Stream
	pairs   int
	levels  []gpuScale
	work    gpuWork
	err     error

	// The parts of the stream's memory. Those before the fields are uploaded, and the host has no copy of the planes.
	progress, cubicWeights, pixels, fields, planes span
}

type gpuScale struct {
	scale
	gpuLevel
	shrinkTaps, growTaps [2]gpuTaps
}

// A span is a range of bytes.
type span struct{ from, to int }

// then returns the next n bytes that start on one of the GPU's cache lines.
func (s span) then(n int) span {
	from := (s.to + 127) &^ 127
	return span{from, from + n}
}

// shared returns the host's copy of a span.
func shared[T any](stream *cuda.Stream, s span) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(&stream.Shared[s.from])), (s.to-s.from)/int(unsafe.Sizeof(*new(T))))
}

func solveBatch(kernels *gpuKernels, stream *cuda.Stream, jobs batch.Batch[gpuJob]) error {
	b := &gpuBatch{gpuProblem: jobs.Jobs[0].gpuProblem, kernels: kernels, stream: stream, pairs: len(jobs.Jobs)}
	if err := b.layOut(); err != nil {
		return err
	}
	area, pixels := b.size.X*b.size.Y, shared[uint8](stream, b.pixels)
	for _, job := range jobs.Jobs {
		for _, frame := range [...]*image.Gray{job.From, job.To} {
			for y := range b.size.Y {
				pixels = pixels[copy(pixels, frame.Pix[y*frame.Stride:][:b.size.X]):]
			}
		}
	}
	stream.Upload(0, b.pixels.to)
	b.eachPixel(kernels.widen, 0, 1)
	for i := 1; i < len(b.levels); i++ {
		b.work.source, b.work.taps, b.work.gain = b.levels[i-1].gpuLevel, b.levels[i].shrinkTaps, 1
		b.eachPixel(kernels.shrink, i, 1)
	}
	b.params.run(b, len(b.levels))
	b.eachPixel(kernels.gather, 0, 1)
	if b.download(b.fields); b.err != nil {
		return b.err
	}
	fields := shared[float32](stream, b.fields)
	for i, job := range jobs.Jobs {
		copy(job.Field.X, fields[2*i*area:][:area])
		copy(job.Field.Y, fields[(2*i+1)*area:][:area])
	}
	return nil
}

// layOut reserves the stream's memory, and fills in all that is uploaded but the frames.
func (b *gpuBatch) layOut() error {
	w, tapBytes := &b.work, 0
	w.planeFloats = int64(padded(b.size.X) * b.size.Y)
	w.pairFloats = gpuPlanes * w.planeFloats
	for _, s := range b.params.scales(b.size.X, b.size.Y) {
		b.levels = append(b.levels, gpuScale{scale: s, gpuLevel: gpuLevel{int32(s.w), int32(s.h), int32(padded(s.w)), w.pairFloats}})
		w.pairFloats += int64(2 * padded(s.w) * s.h)
		tapBytes += 2 * 2 * 4 * (padded(s.w) + padded(s.h)) // to shrink and to grow, an index and a fraction
	}
	area := b.size.X * b.size.Y
	b.progress = span{}.then(b.pairs * int(unsafe.Sizeof(gpuProgress{})))
	b.cubicWeights = b.progress.then(4 * 4 * len(cubicWeights))
	tables := b.cubicWeights.then(tapBytes)
	b.pixels = tables.then(b.pairs * 2 * area)
	b.fields = b.pixels.then(b.pairs * 2 * area * 4)
	b.planes = b.fields.then(b.pairs * int(w.pairFloats) * 4)
	if err := b.stream.Reserve(roomFor(b.planes.to), roomFor(b.fields.to)); err != nil {
		return err
	}

	at := func(s span) cuda.Address { return b.stream.Memory + cuda.Address(s.from) }
	w.progress, w.cubicWeights, w.pixels, w.fields, w.memory = at(b.progress), at(b.cubicWeights), at(b.pixels), at(b.fields), at(b.planes)
	w.median, w.bicubic, w.steps = int32(b.params.Median), int32(count(b.params.Bicubic)), b.params.stepSizes()
	clear(shared[gpuProgress](b.stream, b.progress))
	for i, weights := 0, shared[float32](b.stream, b.cubicWeights); i < len(weights); i++ {
		weights[i] = cubicWeights[i/4][i%4*texelSize]
	}
	put := func(t taps) (placed gpuTaps) {
		placed.index, tables.from = at(tables), tables.from+4*copy(shared[int32](b.stream, tables), t.index)
		placed.fraction, tables.from = at(tables), tables.from+4*copy(shared[float32](b.stream, tables), t.fraction)
		return placed
	}
	for i := range b.levels {
		l := &b.levels[i]
		l.shrinkTaps, l.growTaps = [2]gpuTaps{put(l.shrink.columns), put(l.shrink.rows)}, [2]gpuTaps{put(l.grow.columns), put(l.grow.rows)}
	}
	return nil
}

// roomFor rounds a size up by at most a quarter, since batches vary and allocating stalls the whole GPU.
func roomFor(size int) int { return size | (1<<max(bits.Len(uint(size))-3, 0) - 1) }

func blocks(n, each int) int { return (n + each - 1) / each }

// eachPixel launches a kernel whose threads each take some rows of one of a level's columns.
func (b *gpuBatch) eachPixel(k cuda.Kernel, level, rows int) {
	block, l := [3]int{32, 8, 1}, b.levels[level]
	b.work.level = l.gpuLevel
	cuda.Launch(b.stream, k, [3]int{blocks(l.w, block[0]), blocks(l.h, block[1]*rows), b.pairs}, block, &b.work)
}

func (b *gpuBatch) download(s span) {
	b.stream.Download(s.from, s.to)
	b.err = cmp.Or(b.err, b.stream.Wait())
}

func (b *gpuBatch) start(level int) {
	if b.work.gain = 0; level+1 < len(b.levels) {
		b.work.source, b.work.taps, b.work.gain = b.levels[level+1].gpuLevel, b.levels[level].growTaps, b.params.growth()
	}
	b.eachPixel(b.kernels.start, level, 1)
}

func (b *gpuBatch) warp(level int) { b.eachPixel(b.kernels.warp, level, 1) }

func (b *gpuBatch) filter(level int) { b.eachPixel(b.kernels.filter, level, filterRows) }

// round reports whether every pair has converged. Kernels pass over those that have, so it need look only now and then.
func (b *gpuBatch) round(level, iterations int) bool {
	const iterationsBetweenLooks = 30
	l, halo := b.levels[level], blocks(iterations, blocks(iterations, iterationsAtOnce))
	tiles := func(size, tile int) int { return max(blocks(size-2*halo, tile-2*halo), 1) }
	iterate := func(n int) {
		b.work.iterations, b.work.halo, b.work.enough = int32(n), int32(halo), b.params.enough(l.scale)
		cuda.Launch(b.stream, b.kernels.iterate, [3]int{tiles(l.w, tileWidth), tiles(l.h, tileHeight), b.pairs}, [3]int{32, tileWarps, 1}, &b.work)
	}
	for left, unseen := iterations, 0; left > 0; {
		iterate(min(halo, left))
		left, unseen = left-halo, unseen+halo
		if b.params.Epsilon == 0 || (left > 0 && unseen < iterationsBetweenLooks) {
			continue
		}
		iterate(0) // for pairs that have iterations to repeat
		b.download(b.progress)
		if unseen = 0; b.err != nil || !slices.ContainsFunc(shared[gpuProgress](b.stream, b.progress), func(p gpuProgress) bool { return p.converged == 0 }) {
			return true
		}
	}
	return false
}
