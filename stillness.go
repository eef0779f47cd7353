package actionrec

import (
	"slices"

	"actionrec/video"
)

const (
	// Blocks average out sensor and compression noise.
	stillBlock = 6
	// Blocks whose grey levels differ by no more than this are the same. Compression
	// errs more on a sharp picture, so between frames it grows with the contrast.
	leastTolerance, mostTolerance = 8, 20
)

// A look is a frame's brightness, summed over blocks.
type look struct {
	sums  []int
	level int // what one grey level adds to a sum
}

func lookOf(pixels []uint8, width, height, channels int) look {
	across, down, span := width/stillBlock, height/stillBlock, stillBlock*channels
	sums := make([]int, across*down)
	for y := range down * stillBlock {
		row := pixels[y*width*channels:]
		for x, blocks := 0, sums[y/stillBlock*across:][:across]; x < len(blocks); x++ {
			for _, value := range row[x*span:][:span] {
				blocks[x] += int(value)
			}
		}
	}
	return look{sums, stillBlock * span}
}

func greyLook(frame *video.Frame) look {
	return lookOf(frame.Pix, frame.Rect.Dx(), frame.Rect.Dy(), 1)
}

// A stillness watches a video's frames for any sign that it is neither blank nor frozen.
type stillness struct {
	first           []int
	detail, changed bool
}

func (s *stillness) still() bool { return !s.detail || !s.changed }

func (s *stillness) see(sample video.Sample) {
	// Sizes differ between colour and grey frames, so only one kind is compared.
	if len(sample.Stack) == 0 && s.still() {
		frame := sample.Colour[0]
		s.compare(lookOf(frame.Pix, frame.Width, frame.Height, 3))
	}
	for _, frame := range sample.Stack {
		if s.still() {
			s.compare(greyLook(frame))
		}
	}
}

func (s *stillness) compare(l look) {
	if s.first == nil {
		s.first = l.sums
	}
	contrast := slices.Max(l.sums) - slices.Min(l.sums)
	s.detail = s.detail || contrast > leastTolerance*l.level
	tolerance := min(max(contrast/8, leastTolerance*l.level), mostTolerance*l.level)
	for i, sum := range l.sums {
		s.changed = s.changed || max(sum-s.first[i], s.first[i]-sum) > tolerance
	}
}
