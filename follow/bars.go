package follow

import "image"

// bars are the dark lines at both ends of one axis of a frame.
type bars struct {
	lines int // at each end
	// sharp means that a picture starts right after them, as it does not round a lit figure in the dark.
	sharp bool
}

func barsOf(frame *image.Gray) [2]bars {
	width, height := frame.Rect.Dx(), frame.Rect.Dy()
	return [2]bars{barsAlong(frame.Pix, width, 1, height, frame.Stride), barsAlong(frame.Pix, height, frame.Stride, width, 1)}
}

// barsAlong reads lines that start lineStep apart, each of whose pixels are pixelStep apart.
func barsAlong(pixels []uint8, lines, lineStep, length, pixelStep int) bars {
	// A bar may hold a clock or a logo. The blur spreads its edge over a line on each side.
	const darkest, mostLit, leastLit, blurred = 14, 0.25, 0.5, 2
	lit := func(line int) float64 {
		count := 0
		for i := range length {
			if pixels[line*lineStep+i*pixelStep] > darkest {
				count++
			}
		}
		return float64(count) / float64(length)
	}
	dark, most := 0, lines*2/5
	for dark < most && max(lit(dark), lit(lines-1-dark)) < mostLit {
		dark++
	}
	if dark == 0 || dark == most {
		return bars{lines: dark}
	}
	return bars{dark + 1, max(lit(dark+blurred), lit(lines-1-dark-blurred)) > leastLit}
}

// withinBars returns the picture without the bars that every glance has.
func withinBars(glances []Glance) image.Rectangle {
	var inset [2]int
	for axis := range inset {
		least := glances[0].bars[axis]
		for _, g := range glances {
			if b := g.bars[axis]; b.lines < least.lines || (b.lines == least.lines && b.sharp) {
				least = b
			}
		}
		if least.sharp && least.lines > 0 {
			inset[axis] = least.lines
		}
	}
	size := glances[0].size
	return image.Rect(inset[0], inset[1], size.X-inset[0], size.Y-inset[1])
}
