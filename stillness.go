package actionrec

import (
	"slices"

	"actionrec/decode"
)

const (
	// Blocks average out sensor and compression noise.
	stillBlock = 6
	// Blocks whose grey levels differ by no more than this are the same. Compression
	// errs more on a sharp picture, so between frames it grows with the contrast.
	leastTolerance, mostTolerance = 8, 20
)

// A stillness watches a video's frames for any sign that it is neither blank nor frozen.
type stillness struct {
	first           []int
	detail, changed bool
}

func (s *stillness) still() bool { return !s.detail || !s.changed }

func (s *stillness) see(sample decode.Sample) {
	// Sizes differ between colour and grey frames, so only one kind is compared.
	if len(sample.Stack) == 0 {
		frame := sample.Colour[0]
		s.compare(frame.Pix, frame.Width, frame.Height, 3)
	}
	for _, frame := range sample.Stack {
		s.compare(frame.Pix, frame.Rect.Dx(), frame.Rect.Dy(), 1)
	}
}

func (s *stillness) compare(pixels []uint8, width, height, channels int) {
	if !s.still() {
		return
	}
	across, down, span := width/stillBlock, height/stillBlock, stillBlock*channels
	sums := make([]int, across*down)
	for y := range down * stillBlock {
		for x, value := range pixels[y*width*channels:][:across*span] {
			sums[y/stillBlock*across+x/span] += int(value)
		}
	}
	if s.first == nil {
		s.first = sums
	}
	level, contrast := stillBlock*span, slices.Max(sums)-slices.Min(sums)
	s.detail = s.detail || contrast > leastTolerance*level
	tolerance := min(max(contrast/8, leastTolerance*level), mostTolerance*level)
	for i, sum := range sums {
		s.changed = s.changed || max(sum-s.first[i], s.first[i]-sum) > tolerance
	}
}
