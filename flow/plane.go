package flow

import (
	"math"
	"unsafe"
)

const (
	// lanes is the widest vector, in floats. Rows are padded to a multiple of it.
	lanes = 16
	// slack is how far past a row's padding a kernel may read.
	slack = 3 * lanes
)

func padded(width int) int { return (width + lanes - 1) &^ (lanes - 1) }

// aligned returns n zeros that start on a cache line.
func aligned(n int) []float32 {
	buffer := make([]float32, n+lanes)
	skip := int(-uintptr(unsafe.Pointer(&buffer[0])) % (4 * lanes) / 4)
	return buffer[skip : skip+n]
}

// A plane is a view of an image whose pixel (x, y) is pix[y*pitch+x].
type plane struct {
	pix         []float32
	w, h, pitch int
}

func newPlane(w, h int) plane {
	return plane{aligned(padded(w)*h + slack), w, h, padded(w)}
}

// from returns row y and all that follows it.
func (p plane) from(y int) []float32 { return p.pix[y*p.pitch:] }

// row returns row y with its padding.
func (p plane) row(y int) []float32 { return p.from(y)[:padded(p.w)] }

// A resampler resizes planes bilinearly, with OpenCV's pixel centres.
type resampler struct {
	columns, rows taps
}

// taps mix source samples index[i] and index[i]+1, the second by fraction[i].
type taps struct {
	index    []int32
	fraction []float32
}

// newTaps spaces n outputs, and their padding, by ratio source samples. The ratio is at most 2.
func newTaps(n, source int, ratio float64) taps {
	t := taps{make([]int32, padded(n)), make([]float32, padded(n))}
	for i := range t.index {
		whole, fraction := math.Modf(min(max((float64(i)+0.5)*ratio-0.5, 0), float64(source-1)))
		t.index[i], t.fraction[i] = int32(whole), float32(fraction)
	}
	return t
}

// apply writes gain times the resized src to dst, and zeros to dst's padding.
func (r resampler) apply(k *kernels, dst, src plane, gain float32) {
	for y := range dst.h {
		top, down := int(r.rows.index[y]), r.rows.fraction[y]
		row := dst.row(y)
		k.resample(row, src.from(top), src.from(min(top+1, src.h-1)),
			r.columns.index, r.columns.fraction, gain*(1-down), gain*down)
		clear(row[dst.w:])
	}
}
