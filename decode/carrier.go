package decode

// #include "native.h"
import "C"

import (
	"bytes"
	"math"
	"runtime/cgo"
)

// A carrier wraps chosen packets in a container, which is the only way that OpenCV takes them. Their
// times in it are tickets: each is the packet's place, and comes back with its frame.
type carrier struct {
	bytes.Buffer
	handle  cgo.Handle
	context *C.AVFormatContext
	ticket  float64 // seconds from one packet to the next
	first   int     // the first packet's ticket
	count   int
}

// containerFor returns the container that keeps all that a track's decoder needs, and the codec's tag in it.
// Without one, OpenCV must read the file itself.
func containerFor(t *track, f format) (name string, tag C.uint) {
	id := t.parameters.codec_id
	tables := []*C.struct_AVCodecTag{C.avformat_get_riff_video_tags(), C.avformat_get_mov_video_tags(), nil}
	switch tag = t.parameters.codec_tag; {
	case f.hasPalette():
		return "", 0
	case id == C.AV_CODEC_ID_RAWVIDEO && t.parameters.bits_per_coded_sample == 0:
		if tag = C.avcodec_pix_fmt_to_codec_tag(int32(f.pixels)); tag == 0 {
			return "", 0
		}
		return "nut", tag
	case id == C.AV_CODEC_ID_GIF:
		return "nut", 0
	case C.av_codec_get_id(&tables[0], tag) == id:
	case id == C.AV_CODEC_ID_RAWVIDEO || C.av_codec_get_tag2(&tables[0], id, &tag) == 0:
		return "", 0
	}
	// AVI has no times of showing, as an unordered track must not, and it keeps the depth of pixels that simple codecs need.
	if t.unordered || (!t.mayReorder && t.parameters.bits_per_coded_sample > 0) {
		return "avi", tag
	}
	return "nut", tag
}

// newCarrier returns nil if it cannot write the header.
func newCarrier(t *track, f format) *carrier {
	name, tag := containerFor(t, f)
	var context *C.AVFormatContext
	if C.avformat_alloc_output_context2(&context, nil, text(name), nil) < 0 {
		return nil
	}
	// OpenCV studies the first 5 s before it gives a frame. Only an unordered track needs that to be many packets.
	c, rate := &carrier{context: context}, C.AVRational{num: 1, den: 10}
	if t.unordered {
		rate = C.AVRational{num: 25, den: 1}
	}
	c.ticket, c.handle = 1/ratio(rate), cgo.NewHandle(&c.Buffer)
	context.pb, context.strict_std_compliance = C.writer_open(C.uintptr_t(c.handle)), C.FF_COMPLIANCE_UNOFFICIAL
	stream := C.avformat_new_stream(context, nil)
	stream.time_base, stream.avg_frame_rate = C.av_inv_q(rate), rate
	p := stream.codecpar
	t.describe(p, f.setUp)
	p.codec_tag, p.video_delay, p.sample_aspect_ratio = tag, C.int(t.delay), stream.sample_aspect_ratio
	p.width, p.height, p.format = C.int(f.size.X), C.int(f.size.Y), f.pixels
	options := dictionary(map[string]string{"write_index": "0"})
	defer C.av_dict_free(&options)
	if C.avformat_write_header(context, &options) < 0 {
		c.close()
		return nil
	}
	if name == "nut" {
		// OpenCV counts time from a packet that FFmpeg picks among the first. So those are empty, and all at
		// nearly no time. They also use up the study, which would decode the first frames a second time.
		for at := range C.int64_t(lookahead + 4) {
			c.write(nil, at, true)
		}
		c.first = 1
	}
	return c
}

func (c *carrier) close() {
	C.writer_close(c.context.pb)
	C.avformat_free_context(c.context)
	c.handle.Delete()
}

// add wraps a packet, whose bytes can then be read from the carrier.
func (c *carrier) add(p *packet) {
	c.write(p.data, C.int64_t(math.Round(float64(c.first+c.count)*c.ticket/c.tick())), p.key)
	c.count++
}

func (c *carrier) write(data []byte, ticks C.int64_t, key bool) {
	withPacket(data, func(raw *C.AVPacket) {
		if raw.pts, raw.dts = ticks, ticks; key {
			raw.flags = C.AV_PKT_FLAG_KEY
		}
		C.av_write_frame(c.context, raw) // a packet that is refused gives no frame, as a damaged one does
		C.avio_flush(c.context.pb)
	})
}

// placeAt returns the place of the packet whose frame OpenCV gave at that time.
func (c *carrier) placeAt(seconds float64) int {
	if seconds < -c.ticket {
		seconds -= math.MinInt64 * c.tick() // FFmpeg picked no packet, and OpenCV counts from its value for no time
	}
	return int(math.Round(seconds/c.ticket)) - c.first
}

func (c *carrier) tick() float64 { return ratio((*c.context.streams).time_base) }
