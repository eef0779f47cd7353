package decode

import (
	"cmp"
	"math"
	"slices"
	"sort"
)

// lookahead is more packets than B-frames can put between two frames that are shown one after the other.
const lookahead = 20

// A want is a run of frames to decode.
type want struct {
	span
	frames int // at least this many, where they are further apart than usual
	key    int // the key frame to start at
	// onKey means that it starts on that key frame. Any other must have the frame before its start too.
	onKey bool
}

// A chooser picks the packets that some wants need: from the key frame before each up to
// its last frame, but for frames on the way there that nothing refers to.
type chooser struct {
	*Video
	reader *reader
	wants  []want  // in order
	lead   float64 // seconds to start early, where frames are whole only some time after a key frame
	ledger ledger

	ahead  []*packet // read, and not yet chosen or left out
	latest float64   // the latest time that has been read
	begun  bool      // with the first want
	ended  bool      // the file has
	run    int
	last   *packet // that was chosen
}

// next returns nil when the wants or the packets have run out.
func (c *chooser) next() *packet {
	for len(c.wants) > 0 {
		w := &c.wants[0]
		if !c.begun {
			c.begin(*w)
		}
		if c.readAhead(); len(c.ahead) == 0 {
			return nil
		}
		earliest := slices.MinFunc(c.ahead, byTime).time
		if earliest > w.to && w.frames <= 0 && c.last != nil {
			c.wants, c.begun = c.wants[1:], false
			continue
		}
		p, start := c.ahead[0], w.from-c.interval/2
		c.ahead, w.to = c.ahead[1:], max(w.to, earliest)
		if !c.guessed && c.ledger.after(p.time) < start && c.track.mayLeaveOut(p) {
			p.leftOut, p.data = true, nil
			continue
		}
		if p.time >= start && p.time <= w.to && !p.hidden {
			w.frames--
		}
		p.run, p.size, c.last = c.run, len(p.data), p
		return p
	}
	c.leaveOutAhead()
	return nil
}

func (c *chooser) leaveOutAhead() {
	for _, p := range c.ahead {
		p.leftOut, p.data, c.last.cutShort = true, nil, true
	}
	c.ahead = nil
}

// isPremature reports a frame whose time must be wrong, since frames from well before it have yet to be decoded.
func (c *chooser) isPremature(time float64) bool {
	return len(c.ahead) > 0 && !slices.ContainsFunc(c.ahead, func(p *packet) bool { return p.hidden || p.time > time-1 })
}

func byTime(a, b *packet) int { return cmp.Compare(a.time, b.time) }

func (c *chooser) readAhead() {
	enough := 2
	if c.track.mayReorder {
		enough = lookahead
	}
	for !c.ended && len(c.ahead) < enough {
		c.add(c.reader.next())
	}
}

func (c *chooser) add(p *packet) {
	if c.ended = p == nil; !c.ended {
		c.ahead, c.latest = append(c.ahead, p.keep()), max(c.latest, p.time)
		c.ledger.enter(p)
	}
}

// keyFor returns the key frame that a want is decoded from.
func (c *chooser) keyFor(w want) int {
	if c.lead > 0 {
		return min(w.key, c.keyBefore(w.from-c.lead))
	}
	return w.key
}

// begin jumps to a want's key frame, unless that has been read already.
func (c *chooser) begin(w want) {
	c.begun = true
	key := c.keyFor(w)
	if c.last != nil && (c.ended || c.keyTime(key) <= c.latest+c.lag+c.interval/2) {
		return
	}
	p := c.reader.goTo(key)
	for !w.onKey && key > 0 && p != nil && p.time+c.lag > w.from-c.interval/2+1e-6 {
		key-- // the index had it too early
		p = c.reader.goTo(key)
	}
	if c.leaveOutAhead(); c.last != nil && p != nil {
		// These stand for the frames that are jumped over.
		c.last.cutShort = true
		c.ledger.enter(&packet{time: min(c.latest+c.interval, p.time-c.interval), leftOut: true})
		c.ledger.enter(&packet{time: p.time - c.interval, leftOut: true})
	}
	c.latest, c.run = math.Inf(-1), c.run+1
	c.add(p)
}

// A ledger lists the frames that have been read and not yet shown, in order of time.
type ledger []*packet

func (l ledger) search(time float64) int {
	return sort.Search(len(l), func(i int) bool { return l[i].time > time })
}

func (l *ledger) enter(p *packet) {
	if !p.hidden && !p.guessed {
		*l = slices.Insert(*l, l.search(p.time), p)
	}
}

// after returns the time of the next frame, or +Inf.
func (l ledger) after(time float64) float64 {
	if i := l.search(time + 1e-6); i < len(l) {
		return l[i].time
	}
	return math.Inf(1)
}

// settle removes the frames up to a time, and returns those before it, which never came.
func (l *ledger) settle(time float64) (absent []*packet) {
	absent, *l = (*l)[:l.search(time-1e-6)], (*l)[l.search(time+1e-6):]
	return absent
}
