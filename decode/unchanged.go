package decode

import (
	"image"
	"slices"
)

// A lull notices, from one small copy of each sample's first frame, that nothing has changed for a while.
type lull struct {
	first   *image.Gray // of the lull, so that a slow change adds up
	latest  *image.Gray
	part    span // of the footage that it is in
	samples int
}

// lullSize has pixels of 18x18 at 720p, which averages most noise away and keeps a hand.
var lullSize = Size{Area: 72 * 40}

// lullStart is how many samples of a lull are still taken, so that the last of them shows no motion.
const lullStart = 3

// goesOn takes the samples in order. Those that start on one frame count as one, unless the video pauses there.
func (l *lull) goesOn(picture *image.Gray, part span, paused bool) bool {
	if l.first == nil || part != l.part || differ(l.first.Pix, picture.Pix) {
		*l = lull{first: picture, part: part}
	}
	if picture != l.latest || paused {
		l.latest, l.samples = picture, l.samples+1
	}
	return l.samples > lullStart
}

// differ reports a pixel that has changed by more than noise and compression explain. A dim picture is allowed less.
func differ(a, b []uint8) bool {
	// In grey levels, but for the deviations of noise, which are in mean differences.
	const least, usual, most, deviations = 2, 6, 12, 7
	sum, largest := 0, 0
	for i, value := range a {
		difference := int(max(value, b[i]) - min(value, b[i]))
		sum, largest = sum+difference, max(largest, difference)
	}
	contrast := int(slices.Max(a) - slices.Min(a))
	return largest > max(min(max(contrast/8, least), usual), min(deviations*sum/len(a), most))
}

// skips completes a sample at its first frame, if the plan allows it and nothing has changed.
func (s *sampler) skips(p *pending, paused bool) bool {
	if !s.plan.SkipUnchanged || s.plan.Snippet.Length > 0 || p.compared {
		return false
	}
	small := s.converter.frame(Plan{Grey: lullSize, Region: s.plan.Region}, s.now)
	if p.compared = true; s.converter.err == nil && s.lull.goesOn(small.Gray, p.part, paused) {
		p.Unchanged, p.Time, p.hasCentre, p.closed = true, p.centre, true, true
	}
	return p.Unchanged
}
