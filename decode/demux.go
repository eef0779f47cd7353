package decode

// #include "native.h"
import "C"

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"actionrec/video"
)

// A demuxer reads the packets of a file or a stream without decoding them.
type demuxer struct {
	context *C.AVFormatContext
	buffer  *C.AVPacket
	closeIO func()
	format  string
	chosen  int         // the index of the video's stream, or anyTrack
	video   *C.AVStream // nil until one is seen: some formats reveal their streams as they go
	setUp   string      // the codec's own headers, which may change part-way
}

const anyTrack = -1

// stamps are when a packet is shown and decoded, in ticks of its stream's clock, and NaN where the file does not say.
type stamps struct{ shown, decoded float64 }

// A packet is a piece of one stream. Of the video's, it is usually one frame.
type packet struct {
	stamps
	start, duration float64 // in seconds, as the file has them
	video, sound    bool
	key             bool
	hidden          bool   // an edit leaves it out, though later frames may need it
	unshown         bool   // it says only when it is decoded, which then stands for both
	wrapped         bool   // FFmpeg took a step back for the clock running over, and added a whole turn
	data            []byte // only good until the next read
	setUp           string

	time     float64     // on the timeline
	guessed  bool        // the time is that of the packet before
	run      int         // counts the jumps before it
	size     int         // of its data, once it is chosen
	scaled   image.Point // the frame's size, if that is not its key frame's
	leftOut  bool
	cutShort bool // the packet after it was left out
}

// Formats that FFmpeg opens as video, though they are text or name other files.
var textFormats = []string{"concat", "hls", "dash", "imf", "sdp", "tty", "bin", "xbin", "adf", "idf"}

func newDemuxer() *demuxer {
	return &demuxer{context: C.avformat_alloc_context(), buffer: C.av_packet_alloc(), closeIO: func() {}, chosen: anyTrack}
}

// openDemuxer opens a file, to read the video in the stream of that index.
func openDemuxer(path string, track int) (*demuxer, error) {
	d := newDemuxer()
	if err := d.openFile(path); err != nil {
		d.close()
		return nil, err
	}
	d.choose(track)
	return d, nil
}

func (d *demuxer) openFile(path string) error {
	if C.avio_open(&d.context.pb, text(path), C.AVIO_FLAG_READ) < 0 {
		return fmt.Errorf("cannot be read through %s", path)
	}
	io := d.context.pb
	d.closeIO = func() { C.avio_close(io) }
	format, score := d.probe("")
	switch {
	case format == nil:
		return video.ErrNotVideo
	case slices.Contains(textFormats, nameOf(format)):
		return fmt.Errorf("%w: it is text or a playlist", video.ErrNotVideo)
	// No protocol is allowed, so nothing in the file can make FFmpeg open another file or a URL.
	case d.start("", format, map[string]string{"protocol_whitelist": "none", "flv_full_metadata": "1"}) == nil:
		return nil
	case score <= C.AVPROBE_SCORE_RETRY:
		return video.ErrNotVideo
	}
	return fmt.Errorf("%w or %w: its %s header or index is incomplete", video.ErrTruncated, video.ErrDamaged, C.GoString(format.long_name))
}

// probe recognises the format from the first bytes, or returns nil.
func (d *demuxer) probe(name string) (format *C.AVInputFormat, score C.int) {
	score = C.av_probe_input_buffer2(d.context.pb, &format, text(name), nil, 0, 0)
	return format, score
}

func nameOf(format *C.AVInputFormat) string {
	name, _, _ := strings.Cut(C.GoString(format.name), ",")
	return name
}

// start reads the header.
func (d *demuxer) start(address string, format *C.AVInputFormat, options map[string]string) error {
	context, settings := d.context, dictionary(options)
	defer C.av_dict_free(&settings)
	code := C.avformat_open_input(&context, text(address), format, &settings)
	if d.context = context; code < 0 {
		return ffmpegError(code)
	}
	if d.format = nameOf(context.iformat); d.format == "mpeg" {
		// A program stream times only some frames, and FFmpeg times the rest rightly only once it knows the codec.
		C.avformat_find_stream_info(context, nil)
	}
	return nil
}

func (d *demuxer) close() {
	buffer, context := d.buffer, d.context
	C.av_packet_free(&buffer)
	if context != nil && context.iformat == nil {
		context.pb = nil // which is closeIO's to close
	}
	C.avformat_close_input(&context)
	d.closeIO()
}

func (d *demuxer) streams() []*C.AVStream {
	return unsafe.Slice(d.context.streams, d.context.nb_streams)
}

// tracks returns the indexes of the video streams in the order that a player prefers them, without flagged covers.
func (d *demuxer) tracks() (indexes []int) {
	streams := d.streams()
	for i, stream := range streams {
		if stream.codecpar.codec_type == C.AVMEDIA_TYPE_VIDEO && stream.disposition&C.AV_DISPOSITION_ATTACHED_PIC == 0 {
			indexes = append(indexes, i)
		}
	}
	isDefault := func(i int) C.int { return streams[i].disposition & C.AV_DISPOSITION_DEFAULT }
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(isDefault(b), isDefault(a)) })
	return indexes
}

// choose makes a stream the video, as soon as it is there.
func (d *demuxer) choose(track int) {
	if tracks := d.tracks(); track == anyTrack && len(tracks) > 0 {
		track = tracks[0]
	}
	if d.chosen = track; track != anyTrack && track < len(d.streams()) {
		d.video = d.streams()[track]
	}
}

// readOnlyVideo saves reading the other streams' bytes.
func (d *demuxer) readOnlyVideo() {
	for i, stream := range d.streams() {
		if i != d.chosen && d.video != nil {
			stream.discard = C.AVDISCARD_ALL
		}
	}
}

func (d *demuxer) hasSound() bool {
	return slices.ContainsFunc(d.streams(), func(s *C.AVStream) bool { return s.codecpar.codec_type == C.AVMEDIA_TYPE_AUDIO })
}

// mayRevealVideo reports whether reading on could turn up a video stream.
func (d *demuxer) mayRevealVideo() bool { return d.context.ctx_flags&C.AVFMTCTX_NOHEADER != 0 }

func (d *demuxer) hasTimestamps() bool { return d.context.iformat.flags&C.AVFMT_NOTIMESTAMPS == 0 }

// mayJump reports a format whose clock can start again, as where recordings are joined.
func (d *demuxer) mayJump() bool { return d.context.iformat.flags&C.AVFMT_TS_DISCONT != 0 }

// declaredFrames returns the header's count of frames, or 0.
func (d *demuxer) declaredFrames() int { return int(d.video.nb_frames) }

// declaredBytes returns the size of the file according to its tags, which FLV has, or 0.
func (d *demuxer) declaredBytes() int64 {
	size, _ := strconv.ParseInt(lookUp(d.context.metadata, "filesize"), 10, 64)
	return size
}

// A tick is the unit of a stream's clock, as a fraction of a second.
type tick struct{ numerator, denominator float64 }

func tickOf(stream *C.AVStream) tick {
	return tick{float64(stream.time_base.num), float64(stream.time_base.den)}
}

func (t tick) seconds(ticks float64) float64 { return ticks * t.numerator / t.denominator }

func ticks(stamp C.int64_t) float64 {
	if stamp == math.MinInt64 {
		return math.NaN()
	}
	return float64(stamp)
}

// declaredDuration returns the header's duration, or 0, and whether a file that falls short of it is truncated.
func (d *demuxer) declaredDuration() (duration float64, binding bool) {
	switch d.format {
	case "mpeg":
		return 0, false // what FFmpeg has is an estimate
	case "avi":
		// AVI declares only a frame count, which FFmpeg shortens when bytes are missing.
		// One that was written to a pipe has a placeholder.
		const placeholder = 1 << 30
		return tickOf(d.video).seconds(float64(d.video.nb_frames % placeholder)), d.video.duration < d.video.nb_frames
	}
	return max(float64(d.context.duration)/C.AV_TIME_BASE, tickOf(d.video).seconds(float64(max(d.video.duration, 0)))), true
}

// index passes on each entry of the video's index, which lists every frame in some formats, and key frames in others.
func (d *demuxer) index(use func(ticks float64, key bool)) {
	for i := range C.avformat_index_get_entries_count(d.video) {
		entry := C.avformat_index_get_entry(d.video, i)
		use(float64(entry.timestamp), bool(C.is_key_entry(entry)))
	}
}

// read returns the next packet of sound or pictures, and nil at the end or at a fault.
func (d *demuxer) read() *packet {
	raw := d.buffer
	for C.av_packet_unref(raw); C.av_read_frame(d.context, raw) >= 0; C.av_packet_unref(raw) {
		activity.Add(1)
		if d.video == nil {
			d.choose(d.chosen)
		}
		stream := d.streams()[raw.stream_index]
		// A timecode track or a caption can be one packet that lasts the whole file, even a truncated one.
		// Only Matroska counts captions in the duration that is compared with.
		kind := stream.codecpar.codec_type
		if kind == C.AVMEDIA_TYPE_DATA || (kind == C.AVMEDIA_TYPE_SUBTITLE && d.format != "matroska") {
			continue
		}
		p := &packet{
			stamps: stamps{ticks(raw.pts), ticks(raw.dts)}, video: stream == d.video, sound: kind == C.AVMEDIA_TYPE_AUDIO,
			key: raw.flags&C.AV_PKT_FLAG_KEY != 0, hidden: raw.flags&C.AV_PKT_FLAG_DISCARD != 0, data: bytesAt(raw.data, raw.size),
		}
		if p.unshown = (math.IsNaN(p.shown) || d.format == "avi") && !math.IsNaN(p.decoded); p.unshown {
			p.shown = p.decoded
		}
		p.wrapped = p.shown >= math.Exp2(float64(stream.pts_wrap_bits))
		p.start, p.duration = tickOf(stream).seconds(p.shown), tickOf(stream).seconds(float64(raw.duration))
		if p.video {
			d.followSetUp(p)
			p.key = p.key && !isFalseKey(codecName(stream.codecpar), p)
		}
		return p
	}
	return nil
}

// readVideo is read for the video's packets alone.
func (d *demuxer) readVideo() *packet {
	for {
		if p := d.read(); p == nil || p.video {
			return p
		}
	}
}

// followSetUp gives a packet the codec's headers, so that a decoder can start at any key frame.
func (d *demuxer) followSetUp(p *packet) {
	parameters := d.video.codecpar
	if d.setUp = cmp.Or(newSetUp(d.buffer), d.setUp); d.setUp == "" {
		d.setUp = string(bytesAt(parameters.extradata, parameters.extradata_size))
	}
	if d.setUp == "" && p.key {
		d.setUp = setUpWithin(p.data, parameters)
	}
	p.setUp = d.setUp
}

func newSetUp(raw *C.AVPacket) string {
	var size C.size_t
	data := C.av_packet_get_side_data(raw, C.AV_PKT_DATA_NEW_EXTRADATA, &size)
	return string(bytesAt(data, C.int(size)))
}

// setUpWithin returns the headers that a key frame carries, which some streams send only once.
func setUpWithin(key []byte, parameters *C.AVCodecParameters) (setUp string) {
	var filter *C.AVBSFContext
	defer C.av_bsf_free(&filter)
	if C.av_bsf_alloc(C.av_bsf_get_by_name(text("extract_extradata")), &filter) < 0 ||
		C.avcodec_parameters_copy(filter.par_in, parameters) < 0 || C.av_bsf_init(filter) < 0 {
		return ""
	}
	withPacket(key, func(raw *C.AVPacket) {
		if C.av_bsf_send_packet(filter, raw) == 0 && C.av_bsf_receive_packet(filter, raw) == 0 {
			setUp = newSetUp(raw)
		}
	})
	return setUp
}

// seek goes to the last key frame at or before a time, as nearly as the format allows.
func (d *demuxer) seek(ticks float64) bool {
	return d.video != nil && C.av_seek_frame(d.context, d.video.index, C.int64_t(ticks), C.AVSEEK_FLAG_BACKWARD) >= 0
}
