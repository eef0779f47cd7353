package decode

// #include "native.h"
import "C"

import (
	"cmp"
	"image"
	"slices"
	"strings"
)

// A format is how frames are stored, from one key frame on. One capture can decode only one.
type format struct {
	size       image.Point // zero if it is not known
	pixelShape float64
	pixels     C.int
	colours
	setUp string
}

// colours say how a frame's numbers are to be read. The zero value is BT.601 at limited range, or RGB.
type colours struct {
	matrix    C.int
	fullRange bool
	// unusual means that OpenCV would get the matrix or the range wrong, if it were not told.
	unusual bool
	tones   *toneMap // nil for standard dynamic range
}

func (f format) aspect() float64 { return float64(f.size.X) * f.pixelShape / float64(f.size.Y) }

func (f format) hasPalette() bool { return f.pixels == C.AV_PIX_FMT_PAL8 }

// A headerReader learns about frames without decoding their pictures.
type headerReader struct {
	track   *track
	setUp   string
	size    image.Point // according to the set-up
	context *C.AVCodecContext

	parser        *C.AVCodecParserContext
	parserContext *C.AVCodecContext
}

func (h *headerReader) close() {
	context, parserContext := h.context, h.parserContext
	C.avcodec_free_context(&context)
	C.avcodec_free_context(&parserContext)
	C.av_parser_close(h.parser)
	*h = headerReader{track: h.track}
}

// formatOf starts to decode a key frame, and stops where the decoder asks for memory to put the picture in.
func (h *headerReader) formatOf(key *packet) (format, error) {
	if h.context == nil || h.setUp != key.setUp {
		if err := h.open(key.setUp); err != nil {
			return format{}, err
		}
	}
	c, declared := h.context, h.track.parameters
	withPacket(key.data, func(raw *C.AVPacket) {
		raw.flags = C.AV_PKT_FLAG_KEY
		C.avcodec_send_packet(c, raw)
		C.avcodec_flush_buffers(c)
	})
	f := format{
		size: image.Pt(int(c.width), int(c.height)), pixels: C.int(c.pix_fmt), setUp: key.setUp,
		pixelShape: cmp.Or(h.track.pixelShape, ratio(c.sample_aspect_ratio), 1),
	}
	if f.size.X <= 0 || f.size.Y <= 0 {
		return format{}, nil
	}
	if h.size.X > 0 && f.size != h.size {
		f.setUp = withoutSize(h.track.codec, f.setUp)
	}
	const unspecified = 2
	stated := func(stream, container uint32) uint32 {
		if stream == unspecified {
			return container
		}
		return stream
	}
	f.colours = coloursOf(c.pix_fmt, stated(c.colorspace, declared.color_space), cmp.Or(c.color_range, declared.color_range))
	f.tones = toneMapFor(stated(c.color_trc, declared.color_trc), stated(c.color_primaries, declared.color_primaries))
	return f, checkSize(f.size.X, f.size.Y)
}

// withoutSize is for a set-up that the key frame's own headers replace. OpenCV would believe the size in it.
func withoutSize(codec, setUp string) string {
	const hevcSettings = 22 // bytes before the count of headers
	switch {
	case codec == "hevc" && len(setUp) > hevcSettings && setUp[0] == 1:
		return setUp[:hevcSettings] + "\x00"
	case slices.Contains([]string{"hevc", "av1", "mpeg4", "mpeg1video", "mpeg2video"}, codec):
		return ""
	}
	return setUp
}

func (h *headerReader) open(setUp string) error {
	h.close()
	declared := h.track.parameters
	if err := checkSize(int(declared.width), int(declared.height)); err != nil {
		return err
	}
	codec := C.avcodec_find_decoder(declared.codec_id)
	if declared.codec_id == C.AV_CODEC_ID_AV1 {
		codec = C.avcodec_find_decoder_by_name(text("av1")) // the usual one finds its own memory, and would not stop
	}
	h.context, h.setUp = h.track.newContext(setUp), setUp
	h.context.get_buffer2, h.context.thread_count = (*[0]byte)(C.refuse_picture), 1
	if codec == nil || C.avcodec_open2(h.context, codec, nil) < 0 {
		h.close()
		return h.track.errUndecodable()
	}
	h.size = image.Pt(int(h.context.width), int(h.context.height))
	return nil
}

func coloursOf(pixels int32, matrix, levels uint32) (c colours) {
	name := ""
	if layout := C.av_pix_fmt_desc_get(pixels); layout != nil {
		if name = C.GoString(layout.name); layout.nb_components < 3 || layout.flags&C.AV_PIX_FMT_FLAG_RGB != 0 {
			return c
		}
	}
	switch matrix {
	case C.AVCOL_SPC_BT709, C.AVCOL_SPC_FCC, C.AVCOL_SPC_SMPTE240M, C.AVCOL_SPC_BT2020_NCL, C.AVCOL_SPC_BT2020_CL:
		c.matrix = C.int(matrix)
	}
	alwaysFull := strings.HasPrefix(name, "yuvj")
	if c.unusual = c.matrix != 0 || (levels == C.AVCOL_RANGE_JPEG && !alwaysFull); c.unusual {
		c.fullRange = alwaysFull || levels == C.AVCOL_RANGE_JPEG
	}
	return c
}

func toneMapFor(curve, primaries uint32) *toneMap {
	gamut := wideGamut
	if primaries == C.AVCOL_PRI_BT709 {
		gamut = usualGamut
	}
	switch curve {
	case C.AVCOL_TRC_SMPTE2084:
		return &toneMaps()[perceptual][gamut]
	case C.AVCOL_TRC_ARIB_STD_B67:
		return &toneMaps()[hybridLog][gamut]
	}
	return nil
}

// holdsBack reports that the last key frame's headers announce B-frames.
func (h *headerReader) holdsBack() bool { return h.context != nil && h.context.has_b_frames > 0 }

// kindOf returns 'I' for a whole picture, 'B' for one that may be shown before others that were decoded earlier, and so on.
func (h *headerReader) kindOf(p *packet) (kind byte) {
	if h.parserContext == nil {
		h.parser, h.parserContext = C.av_parser_init(C.int(h.track.parameters.codec_id)), h.track.newContext(p.setUp)
	}
	if h.parser == nil {
		return 0
	}
	withPacket(p.data, func(raw *C.AVPacket) {
		var out *C.uint8_t
		var size C.int
		h.parser.flags |= C.PARSER_FLAG_COMPLETE_FRAMES
		C.av_parser_parse2(h.parser, h.parserContext, &out, &size, raw.data, raw.size, 0, 0, 0)
		kind = byte(C.av_get_picture_type_char(uint32(h.parser.pict_type)))
	})
	return kind
}
