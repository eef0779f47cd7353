package decode

import (
	"cmp"
	"math"
	"slices"
)

const (
	// reorderFrames is more than B-frames usually move a frame by.
	reorderFrames = 6
	// emptyPacket is more bytes than a packet has that only repeats the picture.
	emptyPacket = 16
)

// A cursor moves forward through the frames of a file or a folder.
type cursor interface {
	// advance goes to the next frame, or to a later one if it then passes none that is near target or after it.
	advance(target float64) (more bool, err error)
	// retrieve makes that frame the converter's.
	retrieve(*converter) error
	at() *position
	close()
}

// A position is the time of a cursor's frame, with those of the frames before and after it.
type position struct{ previous, now, next float64 }

func (p *position) at() *position { return p }

func (p *position) moveTo(now, next float64) { *p = position{p.now, now, next} }

// newCursor returns a cursor that is quickest at the given wants.
func (v *Video) newCursor(wants []want, threads int) cursor {
	start := position{now: math.Inf(-1)}
	if v.folder != nil {
		return &folderCursor{position: start, Video: v, index: -1}
	}
	if v.directFile != "" {
		wants = []want{{span: span{math.Inf(-1), math.Inf(1)}}}
	}
	c := &fileCursor{position: start, Video: v, threads: threads, wants: wants, reader: v.newReader(), stamp: math.Inf(-1), counted: v.source.Start}
	c.restart(wants)
	return c
}

type folderCursor struct {
	position
	*Video
	index int
}

func (c *folderCursor) advance(float64) (bool, error) {
	activity.Add(1)
	if c.index+1 == len(c.folder.names) {
		return false, nil
	}
	c.index++
	c.moveTo(float64(c.index)*c.interval, float64(c.index+1)*c.interval)
	return true, nil
}

func (c *folderCursor) retrieve(into *converter) error {
	into.reset(0, nil)
	return c.folder.read(c.index, &into.source)
}

func (c *folderCursor) close() {}

// A fileCursor decodes what its chooser picks. That is a forecast, so it checks that
// no frame which is needed was left out, and otherwise has more of them chosen.
type fileCursor struct {
	position
	*Video
	threads int
	wants   []want
	reader  *reader
	chooser *chooser
	decoder *decoder

	stamp      float64 // the frame's own time, which is before now if it was out of order
	run        int     // of the frame
	catchingUp bool    // with frames that have been given already
	slack      float64 // seconds more to choose, the next time that too few were
	lead       float64 // see chooser
	counted    float64 // the time up to which lost frames have been counted
}

func (c *fileCursor) restart(wants []want) {
	if c.decoder != nil {
		c.decoder.close()
	}
	c.chooser = &chooser{Video: c.Video, reader: c.reader, wants: slices.Clone(wants), lead: c.lead}
	c.decoder, c.run = newDecoder(c.track, c.threads, c.chooser.next), 0
	c.decoder.file = c.directFile
}

func (c *fileCursor) close() {
	c.decoder.close()
	c.reader.close()
}

func (c *fileCursor) retrieve(into *converter) error { return c.decoder.retrieve(into, c.now) }

func (c *fileCursor) advance(target float64) (bool, error) {
	for {
		frame := c.decoder.grab()
		if err := cmp.Or(c.decoder.err, c.reader.err); err != nil {
			return false, err
		}
		stamp, jumped := math.Inf(1), c.run != c.chooser.run
		if frame != nil {
			c.decoded.Add(1)
			jumped = frame.run != c.run
			if stamp = c.stampOf(frame); math.IsNaN(stamp) {
				continue
			}
			c.run, c.catchingUp = frame.run, c.catchingUp || jumped
		}
		absent := c.chooser.ledger.settle(stamp)
		if c.chooseAgain(absent, target, jumped && (frame == nil || frame.first)) {
			continue
		}
		if frame == nil {
			return false, nil
		}
		if c.catchingUp && stamp < c.stamp+1e-6 {
			continue
		}
		if frame.first && jumped {
			c.counted = max(c.counted, min(target, stamp)-c.interval/2) // a key frame need not be whole, nor the frames before it
		}
		c.countLost(absent, frame.afterError)
		now := stamp
		if now <= c.now {
			now = c.now + c.interval
		}
		c.moveTo(now, c.chooser.ledger.after(stamp))
		c.stamp, c.catchingUp = stamp, false
		return true, nil
	}
}

// stampOf returns a frame's time, or NaN if it is not to be shown.
func (c *fileCursor) stampOf(frame *decoded) float64 {
	// The frames that an unordered track's decoder gives up at the end have no ticket.
	flushed := c.track.unordered && c.directFile == "" && frame.place == 0 && (!frame.first || c.origin > 0)
	switch {
	case c.directFile != "":
		return min(c.chooser.ledger.after(c.stamp), c.span+c.interval)
	case frame.hidden && !flushed:
		return math.NaN()
	case !flushed && !frame.guessed && !c.chooser.isPremature(frame.time):
		return frame.time
	case math.IsInf(c.stamp, -1) && c.chooser.ended:
		return c.start
	case frame.run != c.run || (flushed && c.decoder.last.cutShort):
		return math.NaN()
	}
	return c.stamp + c.interval
}

// chooseAgain starts over if frames that are needed are absent, and other packets may bring them.
func (c *fileCursor) chooseAgain(absent []*packet, target float64, newDecoder bool) bool {
	i := slices.IndexFunc(absent, func(e *packet) bool { return e.time > c.stamp+1e-6 && e.time >= target-c.interval/2 })
	if i < 0 {
		return false
	}
	from := max(target, c.stamp)
	w := c.wantFrom(from)
	switch key := c.chooser.keyFor(w); {
	case newDecoder && !absent[i].leftOut && key > 0:
		c.lead = max(2*c.lead, from-c.keyTime(key)+c.interval)
	case slices.ContainsFunc(absent[i:], func(e *packet) bool { return e.leftOut }):
		c.slack = max(2*c.slack, 0.5)
	default:
		return false
	}
	w.to = absent[i].time + c.slack
	c.wants = slices.DeleteFunc(slices.Clone(c.wants), func(w want) bool { return w.to < from })
	c.restart(append([]want{w}, c.wants...))
	return true
}

// countLost adds up the packets that gave no frame. Without an error, a few are no loss: a field, or an unseen frame, has none.
func (c *fileCursor) countLost(absent []*packet, afterError bool) {
	var failed, full int
	for _, e := range absent {
		if e.size > 0 && e.time > c.counted {
			if failed, c.counted = failed+1, e.time; e.size > emptyPacket {
				full++
			}
		}
	}
	if afterError || full > reorderFrames {
		c.lostFrames.Add(int64(failed))
	}
}

// wantFrom returns a want of every frame from a time on.
func (v *Video) wantFrom(time float64) want {
	w := want{span: span{time, math.Inf(1)}}
	if v.folder == nil {
		// A decoder may call a picture healed too soon, so a whole sweep must lie before it.
		if w.key = v.keyBefore(time - v.interval/2); v.track.heals {
			w.key = max(w.key-2, 0)
		}
	}
	return w
}
