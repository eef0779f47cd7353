package flow

import (
	"math"
	"slices"
)

// medianOf returns the median of values, or the upper of the middle two.
// It overwrites scratch, which is twice as long as values.
//
// Like Floyd and Rivest's selection, it brackets the median between two values of
// a small sample and keeps what lies between them, until few enough are left to sort.
func medianOf(values, scratch []float32) float32 {
	const sampleSize, margin = 63, 8
	rank := len(values) / 2
	kept, spare := scratch[:len(values)], scratch[len(values):]
	for len(values) > 2*sampleSize {
		var sample [sampleSize]float32
		for i := range sample {
			// Golden-ratio steps do not fall into one column of an image.
			_, position := math.Modf(float64(i+1) * math.Phi)
			sample[i] = values[int(position*float64(len(values)))]
		}
		slices.Sort(sample[:])
		guess := rank * sampleSize / len(values)
		low, high := sample[max(guess-margin, 0)], sample[min(guess+margin, sampleSize-1)]
		below, within := keepBetween(kept, values, low, high)
		if within == len(values) && low < high {
			// Few distinct values: split off the lowest.
			high = low
			below, within = keepBetween(kept, values, low, high)
		}
		inf := float32(math.Inf(1))
		switch {
		case rank < below:
			below, within = keepBetween(kept, values, -inf, math.Nextafter32(low, -inf))
		case rank >= below+within:
			below, within = keepBetween(kept, values, math.Nextafter32(high, inf), inf)
		case low == high:
			return low
		}
		if rank < below || rank >= below+within || within == len(values) {
			break // only NaN gets here
		}
		rank, values = rank-below, kept[:within]
		kept, spare = spare, kept
	}
	kept = kept[:copy(kept, values)]
	slices.Sort(kept)
	return kept[rank]
}

func keepBetween(dst, src []float32, low, high float32) (below, within int) {
	whole := len(src) &^ (lanes - 1)
	below, within = chosen.bracket(dst, src[:whole], low, high)
	tailBelow, tailWithin := bracket(dst[within:], src[whole:], low, high)
	return below + tailBelow, within + tailWithin
}
