package flow

import "image"

const (
	// A texel is a pixel's brightness, x gradient, y gradient and data weight, side
	// by side so that a warp reads all four with one load.
	texelSize = 4
	// border is the margin of texels round a level, wide enough for a bicubic footprint.
	border = 4
)

// A pyramid is one frame at every level, finest first.
type pyramid []pyramidLevel

type pyramidLevel struct {
	plane
	texels []float32 // pixel (x, y) starts at ((y+border)*texelPitch(w) + x+border) * texelSize
}

func texelPitch(width int) int { return padded(width) + 2*border }

func (s *Solver) newPyramid() pyramid {
	p := make(pyramid, len(s.levels))
	for i, l := range s.levels {
		p[i] = pyramidLevel{newPlane(l.w, l.h), aligned(texelPitch(l.w) * (l.h + 2*border) * texelSize)}
		if s.params.Bicubic {
			// Black outside the frame counts as data.
			for j := texelSize - 1; j < len(p[i].texels); j += texelSize {
				p[i].texels[j] = 1
			}
		}
	}
	return p
}

// load fills p from a frame of the solver's size.
func (s *Solver) load(p pyramid, frame *image.Gray) {
	finest := p[0]
	whole := finest.w &^ (lanes - 1)
	for y := range finest.h {
		row, pixels := finest.row(y), frame.Pix[y*frame.Stride:][:finest.w]
		s.kernels.widen(row[:whole], pixels)
		widen(row[whole:finest.w], pixels[whole:])
	}
	for i := 1; i < len(p); i++ {
		s.levels[i].shrink.apply(s.kernels, p[i].plane, p[i-1].plane, 1)
	}
}

// differentiate fills the texels of p, which only the second frame of a pair needs.
func (s *Solver) differentiate(p pyramid) {
	for _, l := range p {
		pitch := texelPitch(l.w) * texelSize
		outside := l.texels[:padded(l.w)*texelSize]
		for y := range l.h {
			centre := s.lines[0]
			extend(centre, l.row(y), l.w)
			row := l.texels[(y+border)*pitch+border*texelSize:][:len(outside)]
			s.kernels.texels(row, centre[lanes-1:], l.row(max(y-1, 0)), l.row(min(y+1, l.h-1)))
			copy(row[l.w*texelSize:], outside)
		}
	}
}

// extend copies a row to line[lanes:], and repeats each end pixel twice.
func extend(line, row []float32, width int) {
	copy(line[lanes:], row)
	line[lanes-2], line[lanes-1] = row[0], row[0]
	line[lanes+width], line[lanes+width+1] = row[width-1], row[width-1]
}
