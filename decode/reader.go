package decode

import (
	"math"
	"slices"
)

// A reader gives a video's packets with their times, from any key frame on.
type reader struct {
	video    *Video
	demuxer  *demuxer
	clock    clock
	seekable bool
	reached  float64 // the time of the packet that was read last
	err      error
}

func (v *Video) newReader() *reader { return &reader{video: v, seekable: v.seekable} }

func (r *reader) close() {
	if r.demuxer != nil {
		r.demuxer.close()
	}
	r.demuxer = nil
}

func (r *reader) rewind() bool {
	r.close()
	v := r.video
	if r.demuxer, r.err = openDemuxer(v.nativeName(), v.track.index); r.err != nil {
		return false
	}
	r.demuxer.readOnlyVideo()
	r.demuxer.setUp, r.clock, r.reached = v.track.setUp, v.clock, math.Inf(-1)
	return true
}

// next returns nil at the end. The packet's data is only good until the next read.
func (r *reader) next() *packet {
	p := r.demuxer.readVideo()
	if p == nil {
		return nil
	}
	r.clock.repair(p, r.video.unit)
	p.time = r.video.timeOf(p.stamps, r.video.track.unordered)
	if p.guessed = math.IsNaN(p.time); p.guessed {
		p.time = r.reached
	}
	r.reached = p.time
	return p
}

// keep returns the packet with data of its own.
func (p *packet) keep() *packet {
	if p != nil {
		p.data = slices.Clone(p.data)
	}
	return p
}

// goTo reads a key frame. It seeks where that proves to work, and otherwise reads its way there.
func (r *reader) goTo(key int) *packet {
	v := r.video
	if r.demuxer == nil && !r.rewind() {
		return nil
	}
	if r.seekable && key > 0 {
		stamp := v.keys[key].shown
		if v.clock.mayJump {
			stamp -= 1 / v.unit.seconds(1) // these formats are searched by the time of decoding, and roughly
		}
		for r.demuxer.video == nil && r.next() != nil {
		}
		if r.clock = v.clock; r.demuxer.seek(stamp) {
			if p := r.readUpTo(key); p != nil && r.isKey(p, key) {
				return p
			}
		}
		r.seekable, r.reached = false, math.Inf(1)
	}
	if passed := r.reached+v.lag > v.keyTime(key)-v.interval/2 || (key == 0 && !math.IsInf(r.reached, -1)); passed && !r.rewind() {
		return nil
	}
	return r.readUpTo(key)
}

func (r *reader) readUpTo(key int) *packet {
	v := r.video
	earliest := v.keyTime(key) - 1e-6
	if !v.exactKeys {
		earliest -= min(lookahead*v.interval, v.keyTime(key)-v.keyTime(max(key-1, 0))) / 2
	}
	for {
		if p := r.next(); p == nil || (p.key && (math.IsNaN(earliest) || (!p.guessed && p.time+v.lag >= earliest))) {
			return p
		}
	}
}

func (r *reader) isKey(p *packet, key int) bool {
	v, tolerance := r.video, 1e-6
	if !v.exactKeys {
		tolerance = max(lookahead*v.interval, 1)
	}
	return math.Abs(p.time+v.lag-v.keyTime(key)) <= tolerance
}
