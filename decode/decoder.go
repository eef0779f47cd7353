package decode

import (
	"fmt"
	"image"
	"io"

	"actionrec/video"

	"gocv.io/x/gocv"
)

const (
	// grabAttempts gets past a run of bad packets, which OpenCV reports as it does the end.
	grabAttempts = 256
	// mostPacketsOfACapture bounds the index that FFmpeg keeps of what it has read.
	mostPacketsOfACapture = 50_000
)

// A decoder hands packets to OpenCV, and says which packet each frame came from. It starts a new capture
// where the format changes, and where the packets jump to a key frame that needs a decoder with no past.
type decoder struct {
	track   *track
	threads int
	packets func() *packet // nil at the end
	file    string         // if set, OpenCV reads this file itself, and the packets only keep step

	headers headerReader
	format  format // of the capture
	capture *capture
	carrier *carrier
	handed  [1024]*packet // the latest, by their places
	last    *packet
	drained bool    // the capture has had its last packet
	waiting *packet // starts the next capture
	coming  format  // of the latest key frame
	vp9     vp9Sizes
	scaled  image.Point // of the frame that was grabbed last
	hasRoom bool        // see [capture.retrieve]
	frames  int         // from the capture
	err     error
}

// A decoded frame is still in its decoder.
type decoded struct {
	*packet
	place      int  // of its packet in the capture
	first      bool // from its capture
	afterError bool
}

func newDecoder(t *track, threads int, packets func() *packet) *decoder {
	return &decoder{track: t, threads: threads, packets: packets, headers: headerReader{track: t}}
}

func (d *decoder) close() {
	d.closeCapture()
	d.headers.close()
}

func (d *decoder) closeCapture() {
	if d.capture != nil {
		d.capture.close()
	}
	if d.carrier != nil {
		d.carrier.close()
	}
	d.capture, d.carrier, d.drained, d.hasRoom, d.frames = nil, nil, false, false, 0
}

// grab decodes the next frame without converting it. It returns nil at the end, and then d.err may be set.
func (d *decoder) grab() *decoded {
	for d.capture != nil || d.openCapture() {
		afterError := false
		for failures := 0; failures < grabAttempts; failures++ {
			activity.Add(1)
			before := d.last
			if d.capture.grab() {
				d.frames++
				return d.identify(&decoded{first: d.frames == 1, afterError: afterError})
			}
			if d.last != before {
				failures = 0
			}
			afterError = true
		}
		if !d.drained {
			return nil
		}
		d.closeCapture()
	}
	return nil
}

func (d *decoder) identify(frame *decoded) *decoded {
	if d.file != "" {
		for p := d.packets(); p != nil && p.hidden; {
			p = d.packets()
		}
		frame.packet = d.last
		return frame
	}
	frame.place = min(max(d.carrier.placeAt(d.capture.seconds()), 0), d.carrier.count-1)
	frame.packet = d.handed[frame.place%len(d.handed)]
	if d.scaled = frame.scaled; d.track.codec == "vp9" && !d.hasRoom && d.scaled.X == 0 {
		unused := gocv.NewMat()
		defer unused.Close()
		d.hasRoom = d.capture.retrieve(&unused, d.format, d.scaled)
	}
	return frame
}

// next returns the next packet that holds something, and notes its format.
func (d *decoder) next() *packet {
	for d.err == nil {
		p := d.packets()
		if p == nil {
			break
		}
		if p.key {
			var f format
			if f, d.err = d.headers.formatOf(p); f.size.X > 0 {
				d.coming = f
			}
		}
		if d.track.codec == "vp9" {
			if size := d.vp9.see(p.data); size != d.coming.size {
				p.scaled = size
			}
		}
		if d.err == nil && d.coming.size.X > 0 && len(p.data) > 0 {
			return p
		}
	}
	return nil
}

func (d *decoder) openCapture() bool {
	first := d.waiting
	if d.waiting = nil; first == nil && d.last == nil {
		first = d.next()
	}
	if first == nil {
		return false
	}
	if d.format = d.coming; d.file != "" {
		d.last, d.capture = first, captureFile(d.file, d.threads)
	} else if d.carrier = newCarrier(d.track, d.format); d.carrier != nil {
		d.hand(first)
		d.capture = captureReader(d, d.threads)
	}
	if d.capture == nil && d.err == nil {
		d.err = d.track.errUndecodable()
	}
	return d.capture != nil
}

func (d *decoder) hand(p *packet) {
	d.handed[d.carrier.count%len(d.handed)], d.last = p, p
	d.carrier.add(p)
	p.data = nil
}

// Read is how OpenCV takes the packets, one at a time.
func (d *decoder) Read(buffer []byte) (int, error) {
	for d.carrier.Len() == 0 {
		if d.drained {
			return 0, io.EOF
		}
		if p := d.next(); p == nil || d.needsNewCapture(p) {
			d.waiting, d.drained = p, true
		} else {
			d.hand(p)
		}
	}
	return d.carrier.Read(buffer)
}

func (d *decoder) needsNewCapture(p *packet) bool {
	switch {
	case !p.key:
		return false
	case d.coming != d.format:
		return true
	case p.run != d.last.run:
		return !d.track.mayFollowAnything(p)
	}
	return d.carrier.count > mostPacketsOfACapture && d.track.mayFollowAnything(p)
}

// retrieve makes the frame that was grabbed last the converter's.
func (d *decoder) retrieve(into *converter, time float64) error {
	into.reset(d.format.aspect(), d.format.tones)
	if (d.scaled.X > 0 && !d.hasRoom) || !d.capture.retrieve(&into.source, d.format, d.scaled) {
		return fmt.Errorf("%w: the frame at %.1f s cannot be converted", video.ErrDamaged, time)
	}
	return nil
}
