package stream

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"actionrec/recipe"
	"actionrec/video"
)

const (
	// Blocks average out sensor and compression noise.
	stillBlock = 6
	// Blocks whose grey levels differ by no more than this are the same. Compression
	// errs more on a sharp picture, so between frames it grows with the contrast.
	leastTolerance, mostTolerance = 8, 20
)

// A thumbnail is a frame's brightness, summed over blocks.
type thumbnail struct {
	sums  []float64
	level float64 // what one grey level adds to a sum
}

func thumbnailOf(pixels []uint8, width, height, channels int) thumbnail {
	across, down, span := width/stillBlock, height/stillBlock, stillBlock*channels
	sums := make([]float64, across*down)
	for y := range down * stillBlock {
		row := pixels[y*width*channels:]
		for x, blocks := 0, sums[y/stillBlock*across:][:across]; x < len(blocks); x++ {
			sum := 0
			for _, value := range row[x*span:][:span] {
				sum += int(value)
			}
			blocks[x] += float64(sum)
		}
	}
	return thumbnail{sums, float64(stillBlock * span)}
}

// watchThumbnails gives each observation those of its stack, or else of its frame. Sizes differ between
// the two, so only one kind is compared. Each is made once, and only if it is asked for.
func (s *Series) watchThumbnails() func(*Observation) {
	if s.plan.Pairs == 0 {
		if s.plan.Colour == nil {
			s.needColour(video.Size{Area: recipe.UsualSide * recipe.UsualSide})
		}
		return func(o *Observation) {
			frame := o.Colour[0]
			o.thumbnails = []func() thumbnail{sync.OnceValue(func() thumbnail { return thumbnailOf(frame.Pix, frame.Width, frame.Height, 3) })}
		}
	}
	previous := new(Observation)
	return func(o *Observation) {
		for _, frame := range o.Stack {
			if at := slices.Index(previous.Stack, frame); at >= 0 {
				o.thumbnails = append(o.thumbnails, previous.thumbnails[at])
			} else {
				grey := cmp.Or(frame.Whole, frame.Gray) // a box that moves is neither motion nor a cut
				o.thumbnails = append(o.thumbnails, sync.OnceValue(func() thumbnail { return thumbnailOf(grey.Pix, grey.Rect.Dx(), grey.Rect.Dy(), 1) }))
			}
		}
		previous = o
	}
}

// A Stillness watches samples for any sign that they are neither blank nor frozen. Its zero value is ready.
type Stillness struct {
	first           []float64
	detail, changed bool
}

// Still reports that there has been none.
func (s *Stillness) Still() bool { return !s.detail || !s.changed }

// Add takes the next sample.
func (s *Stillness) Add(o *Observation) {
	for i := 0; s.Still() && i < len(o.thumbnails); i++ {
		s.compare(o.thumbnails[i]())
	}
}

func (s *Stillness) compare(t thumbnail) {
	if s.first == nil {
		s.first = t.sums
	}
	contrast := slices.Max(t.sums) - slices.Min(t.sums)
	s.detail = s.detail || contrast > leastTolerance*t.level
	tolerance := min(max(math.Floor(contrast/8), leastTolerance*t.level), mostTolerance*t.level)
	for i, sum := range t.sums {
		s.changed = s.changed || math.Abs(sum-s.first[i]) > tolerance
	}
}
