package decode

/*
#include <stdlib.h>
#include <libavformat/avformat.h>
*/
import "C"

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"unsafe"

	"actionrec/video"
)

// A demuxer reads a file's packets without decoding them.
type demuxer struct {
	io      *C.AVIOContext
	context *C.AVFormatContext
	buffer  *C.AVPacket
	format  string
	video   *C.AVStream // nil until one is seen: some formats reveal their streams as they go
	audio   bool
	sizes   sizeWatch
}

// A packet's times are in seconds, and NaN where the file has none.
type packet struct {
	shown, decoded, duration float64
	video, key, hidden       bool
}

const noTime = math.MinInt64

// Formats that FFmpeg opens as video, though they are text or name other files.
var textFormats = []string{"concat", "hls", "dash", "imf", "sdp", "tty", "bin", "xbin", "adf", "idf"}

func openDemuxer(path string) (*demuxer, error) {
	d := &demuxer{buffer: C.av_packet_alloc()}
	if err := d.open(path); err != nil {
		d.close()
		return nil, err
	}
	d.findStreams()
	return d, nil
}

func (d *demuxer) open(path string) error {
	name, empty, option, none := C.CString(path), C.CString(""), C.CString("protocol_whitelist"), C.CString("none")
	defer func() {
		for _, s := range []*C.char{name, empty, option, none} {
			C.free(unsafe.Pointer(s))
		}
	}()
	if C.avio_open(&d.io, name, C.AVIO_FLAG_READ) < 0 {
		return fmt.Errorf("cannot be read through %s", path)
	}
	var format *C.AVInputFormat
	score := C.av_probe_input_buffer2(d.io, &format, empty, nil, 0, 0)
	if score < 0 {
		return video.ErrNotVideo
	}
	d.format, _, _ = strings.Cut(C.GoString(format.name), ",")
	if slices.Contains(textFormats, d.format) {
		return fmt.Errorf("%w: it is text or a playlist", video.ErrNotVideo)
	}

	// No protocol is allowed, so nothing in the file can make FFmpeg open another file or a URL.
	var options *C.AVDictionary
	C.av_dict_set(&options, option, none, 0)
	defer C.av_dict_free(&options)
	d.context = C.avformat_alloc_context()
	d.context.pb = d.io
	switch {
	case C.avformat_open_input(&d.context, empty, format, &options) >= 0:
		return nil
	case score <= C.AVPROBE_SCORE_RETRY:
		return video.ErrNotVideo
	}
	return fmt.Errorf("%w or %w: its %s header or index is incomplete", video.ErrTruncated, video.ErrDamaged, C.GoString(format.long_name))
}

func (d *demuxer) close() {
	d.sizes.close()
	C.av_packet_free(&d.buffer)
	C.avformat_close_input(&d.context)
	C.avio_closep(&d.io)
}

func (d *demuxer) streams() []*C.AVStream {
	return unsafe.Slice(d.context.streams, d.context.nb_streams)
}

func (d *demuxer) findStreams() {
	for _, stream := range d.streams() {
		kind := stream.codecpar.codec_type
		d.audio = d.audio || kind == C.AVMEDIA_TYPE_AUDIO
		if d.video == nil && kind == C.AVMEDIA_TYPE_VIDEO && stream.disposition&C.AV_DISPOSITION_ATTACHED_PIC == 0 {
			d.video = stream
		}
	}
}

// mayRevealVideo reports whether reading on could turn up a video stream.
func (d *demuxer) mayRevealVideo() bool { return d.context.ctx_flags&C.AVFMTCTX_NOHEADER != 0 }

func (d *demuxer) hasTimestamps() bool { return d.context.iformat.flags&C.AVFMT_NOTIMESTAMPS == 0 }

// mayJump reports a format whose clock can start again, as where recordings are joined.
func (d *demuxer) mayJump() bool { return d.context.iformat.flags&C.AVFMT_TS_DISCONT != 0 }

// declaredFrames returns the header's count of frames, or 0.
func (d *demuxer) declaredFrames() int { return int(d.video.nb_frames) }

func (d *demuxer) codec() string { return C.GoString(C.avcodec_get_name(d.video.codecpar.codec_id)) }

func (d *demuxer) declaredSize() (width, height int) {
	return int(d.video.codecpar.width), int(d.video.codecpar.height)
}

func seconds(ticks C.int64_t, stream *C.AVStream) float64 {
	if ticks == noTime {
		return math.NaN()
	}
	return float64(ticks) * float64(stream.time_base.num) / float64(stream.time_base.den)
}

// declaredDuration returns the header's duration, or 0, and whether a file that falls short of it is truncated.
func (d *demuxer) declaredDuration() (duration float64, binding bool) {
	if d.format == "avi" {
		// AVI declares only a frame count, which FFmpeg shortens when bytes are missing.
		// One that was written to a pipe has a placeholder.
		const placeholder = 1 << 30
		return seconds(d.video.nb_frames%placeholder, d.video), d.video.duration < d.video.nb_frames
	}
	return max(float64(d.context.duration)/C.AV_TIME_BASE, seconds(max(d.video.duration, 0), d.video)), true
}

// orientation reads the display matrix, which may mirror as well as rotate.
func (d *demuxer) orientation() orientation {
	parameters := d.video.codecpar
	data := C.av_packet_side_data_get(parameters.coded_side_data, parameters.nb_coded_side_data, C.AV_PKT_DATA_DISPLAYMATRIX)
	if data == nil || data.size < 9*4 {
		return orientation{}
	}
	m := (*[9]int32)(unsafe.Pointer(data.data))
	if math.Abs(float64(m[1])) > math.Abs(float64(m[0])) {
		return orientation{transpose: true, flipX: m[3] < 0, flipY: m[1] < 0}
	}
	return orientation{flipX: m[0] < 0, flipY: m[4] < 0}
}

// read returns the next packet, and false at the end or at a fault.
func (d *demuxer) read() (packet, bool) {
	for C.av_read_frame(d.context, d.buffer) >= 0 {
		activity.Add(1)
		if d.video == nil {
			d.findStreams()
		}
		raw, stream := d.buffer, d.streams()[d.buffer.stream_index]
		p := packet{
			shown: seconds(raw.pts, stream), decoded: seconds(raw.dts, stream), duration: seconds(raw.duration, stream),
			video: stream == d.video, key: raw.flags&C.AV_PKT_FLAG_KEY != 0, hidden: raw.flags&C.AV_PKT_FLAG_DISCARD != 0,
		}
		if math.IsNaN(p.shown) || d.format == "avi" {
			p.shown = p.decoded
		}
		if p.video && p.key {
			d.sizes.see(stream, raw)
		}
		C.av_packet_unref(raw)
		// A timecode track or a caption can be one packet that lasts the whole file, even a truncated one.
		// Only Matroska counts captions in the duration that is compared with.
		if kind := stream.codecpar.codec_type; kind != C.AVMEDIA_TYPE_DATA && (kind != C.AVMEDIA_TYPE_SUBTITLE || d.format == "matroska") {
			return p, true
		}
	}
	return packet{}, false
}

// seek goes to the last key frame at or before a time, as nearly as the format allows.
func (d *demuxer) seek(time float64) bool {
	return C.av_seek_frame(d.context, d.video.index, C.int64_t(time/seconds(1, d.video)), C.AVSEEK_FLAG_BACKWARD) >= 0
}
