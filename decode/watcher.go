package decode

import (
	"cmp"
	"context"
	"math"
	"time"
)

// A watcher samples one connection after another, on one clock.
type watcher struct {
	*liveSampler
	now, interval float64   // the time of the last frame, and since the one before
	stamp         float64   // its time on its connection's clock
	seen          time.Time // when it was
	pacer         pacer
	starved       bool // the decoder has had to wait for a packet since
}

// watch returns when the connection's packets run out.
func (w *watcher) watch(ctx context.Context, c *connection) error {
	d := newDecoder(c.track, 1, w.packetsOf(c)) // each of a decoder's threads would hold a frame back
	defer d.close()
	first := true
	for frame := d.grab(); frame != nil; frame = d.grab() {
		if frame.hidden {
			continue
		}
		w.tick(frame.time, first, c.isRecording())
		first = false
		wanted, err := true, w.sendIfDue()
		if c.comesInBursts() {
			// After a late segment it plays on from there, as a player does. Catching up would only bring the next stall.
			if w.starved && !w.pacer.isEarly(w.now+mostLate.Seconds()) {
				w.pacer = pacer{}
			}
			wanted, err = w.wait(ctx, &w.pacer, w.now)
		}
		if w.seen, w.starved = time.Now(), false; err == nil && (wanted || !c.isRecording()) {
			err = w.take(d)
		}
		if err != nil {
			return err
		}
	}
	if err := cmp.Or(d.err, w.send()); err != nil || !c.isRecording() || (!c.brokeOff() && w.now+w.interval >= 0.9*c.length) {
		return err
	}
	return ErrStreamLost
}

// packetsOf returns the source of a decoder's packets, which waits for them without a thread.
func (w *watcher) packetsOf(c *connection) func() *packet {
	var stamps clock
	start := time.Now()
	return func() *packet {
		if len(c.arrivals) == 0 {
			if w.starved = true; w.send() != nil {
				return nil
			}
		}
		a, ok := <-c.arrivals
		if w.hold(); !ok {
			return nil
		}
		stamps.repair(a.packet, c.unit)
		if a.time = c.unit.seconds(a.shown); !c.timed && !c.comesInBursts() {
			a.time = a.at.Sub(start).Seconds()
		}
		return a.packet
	}
}

// tick moves on to the next frame's time. first says that a connection starts with it.
func (w *watcher) tick(stamp float64, first, recorded bool) {
	step, waited := stamp-w.stamp, time.Since(w.seen).Seconds()
	switch w.stamp = stamp; {
	case w.previous < 0:
	case first || (!recorded && math.Abs(step) > max(2*waited, 5)):
		// The stream's own clock says nothing of how long it was away.
		if w.now, w.pacer = w.now+max(waited, w.interval), (pacer{}); first {
			w.skip([2]float64{w.previous, w.now})
		}
	case step > 0:
		w.now, w.interval = w.now+step, step
	default:
		w.now += cmp.Or(w.interval, 1.0/25)
	}
}

func (w *watcher) take(d *decoder) error {
	w.hold()
	if err := w.takeShape(d.format.size, d.format.pixelShape, d.track.upright); err != nil {
		return err
	}
	if err := d.retrieve(w.converter, w.now); err != nil {
		return err
	}
	return w.add(w.now)
}
