package flow

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"actionrec/internal/reference"
)

// A bench hands out random buffers with guard values round them, the same ones for the same seed.
type bench struct {
	*rand.Rand
	buffers [][]float32
}

func (b *bench) floats(n int, low, high float32) []float32 {
	const guard = 2 * lanes
	buffer := make([]float32, n+2*guard)
	for i := range buffer {
		buffer[i] = low + (high-low)*b.Float32()
	}
	b.buffers = append(b.buffers, buffer)
	return buffer[guard : guard+n]
}

func (b *bench) lines(n int) (lines [5][]float32) {
	for i := range lines {
		lines[i] = b.floats(lanes+n+slack, -9, 9)
	}
	return lines
}

func (b *bench) report(values ...float32) { b.buffers = append(b.buffers, values) }

func sampleCase(pick func(*kernels) func(dst, texels []float32, offsets []int32, fractions []float32, pitch int)) func(*kernels, *bench, int) {
	return func(k *kernels, b *bench, n int) {
		const pitch = 20
		offsets := make([]int32, n)
		for i := range offsets {
			offsets[i] = int32(((1+b.IntN(5))*pitch + 1 + b.IntN(pitch-3)) * texelSize)
		}
		pick(k)(b.floats(texelSize*n, 0, 1), b.floats(8*pitch*texelSize, -9, 9), offsets, b.floats(2*n, 0, 1), pitch)
	}
}

func medianCase(pick func(*kernels) func(dst []float32, window, sorted *[5][]float32)) func(*kernels, *bench, int) {
	return func(k *kernels, b *bench, n int) {
		window, scratch := b.lines(n), (&bench{Rand: b.Rand}).lines(n)
		pick(k)(b.floats(n, 0, 1), &window, &scratch)
	}
}

var kernelCases = map[string]func(k *kernels, b *bench, n int){
	"widen": func(k *kernels, b *bench, n int) {
		pixels := make([]uint8, n)
		for i := range pixels {
			pixels[i] = uint8(b.Uint32())
		}
		k.widen(b.floats(n, 0, 1), pixels)
	},
	"resample": func(k *kernels, b *bench, n int) {
		for _, ratio := range []float64{0.5, 0.8, 1.25, 2} {
			source := int(float64(n) * ratio)
			columns := newTaps(n, source, ratio)
			k.resample(b.floats(n, 0, 1), b.floats(source+slack, -9, 9), b.floats(source+slack, -9, 9), columns.index, columns.fraction, 0.5, 1.5)
		}
	},
	"texels": func(k *kernels, b *bench, n int) {
		k.texels(b.floats(texelSize*n, 0, 1), b.floats(n+2, 0, 9), b.floats(n, 0, 9), b.floats(n, 0, 9))
	},
	"locate": func(k *kernels, b *bench, n int) {
		offsets := make([]int32, n+1)
		k.locate(offsets[:n], b.floats(2*n, 0, 1), b.floats(2*n, -20, 20), 9, float32(n+5), 21, n+8)
		for _, offset := range offsets {
			b.report(float32(offset))
		}
	},
	"bilinear": sampleCase(func(k *kernels) func(_, _ []float32, _ []int32, _ []float32, _ int) { return k.bilinear }),
	"bicubic":  sampleCase(func(k *kernels) func(_, _ []float32, _ []int32, _ []float32, _ int) { return k.bicubic }),
	"linearise": func(k *kernels, b *bench, n int) {
		k.linearise(b.floats(planeCount*n, -3, 3), b.floats(texelSize*n, -3, 3), b.floats(n, 0, 9))
	},
	"median3": medianCase(func(k *kernels) func(_ []float32, _, _ *[5][]float32) { return k.median3 }),
	"median5": medianCase(func(k *kernels) func(_ []float32, _, _ *[5][]float32) { return k.median5 }),
	"iterate": func(k *kernels, b *bench, n int) {
		hasRight := slices.Repeat([]float32{1}, n)
		clear(hasRight[n-1-b.IntN(lanes):])
		b.report(k.iterate(b.floats(planeCount*n, -1, 1), b.floats(planeCount*n, -1, 1), hasRight, 0.4, 0.3, 0.8) / float32(n))
	},
	"bracket": func(k *kernels, b *bench, n int) {
		dst, src := b.floats(n, 0, 1), b.floats(n, -1, 1)
		below, within := k.bracket(dst, src, min(src[0], src[1]), max(src[0], src[1]))
		clear(dst[within:])
		b.report(float32(below), float32(within))
	},
	"accumulate": func(k *kernels, b *bench, n int) {
		for _, limit := range []float32{5, 1e9} {
			c := correction{scale: 1.2, medianX: 1, medianY: -2, bound: 5, limit: limit, weight: 0.2}
			k.accumulate(b.floats(n, 0, 1), b.floats(n, 0, 1), b.floats(n, 0, 1), b.floats(n, -9, 9), b.floats(n, -9, 9), &c)
		}
	},
}

func TestKernelsEqualTheirPortableTwins(t *testing.T) {
	paths := supported()
	if len(paths) == 1 {
		t.Skip("this CPU has only the portable path")
	}
	for _, k := range paths[:len(paths)-1] {
		for _, name := range slices.Sorted(maps.Keys(kernelCases)) {
			tolerance := 2e-5
			if name == "iterate" {
				tolerance = 2e-3 // approximate reciprocals
			}
			for seed := range uint64(30) {
				run := func(k *kernels) []float32 {
					b := &bench{Rand: rand.New(rand.NewPCG(seed, 0))}
					kernelCases[name](k, b, lanes*(1+int(seed%5*4)))
					return slices.Concat(b.buffers...)
				}
				if d := reference.Distance(run(k), run(portable)); d > tolerance {
					t.Fatalf("%s %s, seed %d: off by %g", k.name, name, seed, d)
				}
			}
		}
	}
}

func TestMedianFiltersEqualSorting(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 0))
		for _, side := range []int{3, 5} {
			for _, distinct := range []int{2, 1000} {
				const w, h = 61, 150
				params := Fast()
				params.Median = side
				s, _ := NewSolver(params, w, h)
				p, before := newPlane(w, h), newPlane(w, h)
				for i := range w * h {
					p.row(i / w)[i%w] = float32(random.IntN(distinct))
				}
				copy(before.pix, p.pix)
				s.filterPlane(p)
				for i := range w * h {
					var window []float32
					for j := range side * side {
						x, y := i%w+j%side-side/2, i/w+j/side-side/2
						window = append(window, before.row(min(max(y, 0), h-1))[min(max(x, 0), w-1)])
					}
					if slices.Sort(window); p.row(i / w)[i%w] != window[len(window)/2] {
						t.Fatalf("side %d: pixel (%d, %d) is not the median", side, i%w, i/w)
					}
				}
			}
		}
	})
}
