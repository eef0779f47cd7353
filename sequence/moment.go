// Package sequence learns what happens when from annotated recordings, and labels others. It needs no native library.
//
// A recording is a series of moments. A classifier scores each from the features before, round and after it. A grammar knows how long
// each label lasts and what follows it, and picks the likeliest series of events.
package sequence

import (
	"math"
	"slices"

	"actionrec/internal/vec"
)

// Rate is how many moments make a second.
const Rate = 5

// A Moment is one sample of a recording.
type Moment struct {
	_    struct{} `cbor:",toarray"`
	Time float64
	// Gap is the start and end of a stretch with no footage just before it, or zeros.
	Gap [2]float64
	// Features are by stream, as [Pack] gives them. They are nil where nothing has changed since the moment before.
	Features [][]byte
	// Cues are a few more numbers, which need no projection.
	Cues []float32
}

// Footage is all the moments of a recording, and when it starts and ends.
type Footage struct {
	Start, End float64
	Moments    []Moment
}

// Pack returns the signed square roots of a feature in 8 bits, so that days of footage fit in memory.
func Pack(feature []float32) []byte {
	roots := slices.Clone(feature)
	vec.RootUnit(roots)
	packed, scale := make([]byte, len(roots)), 127/float64(max(slices.Max(roots), -slices.Min(roots), 1e-9))
	for i, root := range roots {
		packed[i] = byte(int8(math.Round(scale * float64(root))))
	}
	return packed
}

// unpack gives a packed feature unit length.
func unpack(dst []float32, packed []byte) {
	for i, value := range packed {
		dst[i] = float32(int8(value))
	}
	vec.Unit(dst)
}
