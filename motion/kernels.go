package motion

import "math"

//go:generate go run -C ../internal/asmgen . -out ../../motion/kernels_amd64.s -stubs ../../motion/stubs_amd64.go -pkg motion

// A voter is [vote], or its assembly twin, which needs a multiple of lanes.
type voter func(sums, right, left, below, above []float32, stride int, stillSquared float32)

const lanes = 16

var chosen = supported()[0]

// vote adds each vector (right − left, below − above) to its column of nine rows of sums. It is split, as a
// sum, between the two nearest of eight directions; or, if it is no longer than the limit, counts 1 in the last row.
func vote(sums, right, left, below, above []float32, stride int, stillSquared float32) {
	for i := range right {
		x, y := right[i]-left[i], below[i]-above[i]
		if !(x*x+y*y > stillSquared) {
			sums[Directions*stride+i]++
			continue
		}
		for quarter := range 4 {
			sums[2*quarter*stride+i] += max(x-max(y, -y), 0)
			sums[(2*quarter+1)*stride+i] += max(min(x, y), 0) * math.Sqrt2
			x, y = y, -x
		}
	}
}
