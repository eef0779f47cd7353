package decode

import "math"

// A clock repairs the stamps of a video's packets as they are read, so that time never starts again.
type clock struct {
	counted bool // the file has no usable stamps, so that a tick is a frame
	mayJump bool // the clock may start again at any packet, and not only at a key frame
	// closeLeaps is for a clock that starts again somewhere. Its leaps forward then mean nothing either.
	closeLeaps bool

	restarted bool
	count     int
	shift     float64
	previous  float64 // when the packet before was decoded
	latest    float64 // the latest time of showing
	step      float64 // from one packet to the next
}

// longestStep is the most seconds between two packets of a broadcast or a recorder whose clock has not leapt.
const longestStep = 10

func (c *clock) repair(p *packet, unit tick) {
	if c.counted {
		p.stamps = stamps{float64(c.count), float64(c.count)}
		c.count++
		return
	}
	order := p.decoded
	if math.IsNaN(order) {
		order = p.shown
	}
	if math.IsNaN(order) {
		return
	}
	if c.count++; c.count == 1 {
		c.previous, c.latest, c.step = order, p.shown, 1/unit.seconds(25)
	}
	switch step := unit.seconds(order - c.previous); {
	case (step < -1 && (p.key || c.mayJump)) || (step > longestStep && (c.closeLeaps || p.wrapped)):
		c.shift, c.restarted = c.latest+c.step-p.shown, true
	case step > 0 && step < 1:
		c.step = order - c.previous
	}
	p.shown, p.decoded = p.shown+c.shift, p.decoded+c.shift
	c.previous, c.latest = order, max(c.latest, p.shown)
}
