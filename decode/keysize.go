package decode

/*
#include <libavformat/avformat.h>
#include <libavcodec/avcodec.h>
*/
import "C"

import (
	"fmt"
	"image"
	"unsafe"

	"actionrec/video"
)

// A sizeWatch notices key frames of a new size, as a browser records when its window
// is resized. OpenCV goes on converting at the old size, which scrambles the picture.
type sizeWatch struct {
	parser  *C.AVCodecParserContext
	codec   *C.AVCodecContext
	current image.Point
	err     error
}

func (w *sizeWatch) close() {
	C.av_parser_close(w.parser)
	C.avcodec_free_context(&w.codec)
}

func (w *sizeWatch) see(stream *C.AVStream, key *C.AVPacket) {
	size := w.sizeOf(stream, key)
	switch {
	case size.X <= 0 || size.Y <= 0 || w.err != nil:
	case w.current == image.Point{}:
		w.current = size
	case size != w.current:
		w.err = fmt.Errorf("%w: its frames change from %dx%d to %dx%d; re-encode it at one size",
			video.ErrUnsupported, w.current.X, w.current.Y, size.X, size.Y)
	}
}

func (w *sizeWatch) sizeOf(stream *C.AVStream, key *C.AVPacket) image.Point {
	id := stream.codecpar.codec_id
	if id == C.AV_CODEC_ID_VP9 {
		return vp9Size(unsafe.Slice((*byte)(key.data), key.size))
	}
	if w.codec == nil {
		w.parser, w.codec = C.av_parser_init(C.int(id)), C.avcodec_alloc_context3(nil)
		C.avcodec_parameters_to_context(w.codec, stream.codecpar)
	}
	if w.parser == nil {
		return image.Point{}
	}
	var out *C.uint8_t
	var outSize C.int
	w.parser.flags |= C.PARSER_FLAG_COMPLETE_FRAMES
	C.av_parser_parse2(w.parser, w.codec, &out, &outSize, key.data, key.size, key.pts, key.dts, key.pos)
	return image.Pt(int(w.parser.width), int(w.parser.height))
}

// vp9Size reads the header of a profile 0 key frame, which FFmpeg's VP9 parser does not.
// After the sync code come 4 bits of colour settings, then the width and height less one.
func vp9Size(frame []byte) image.Point {
	if len(frame) < 9 || frame[0]&0xfc != 0x80 || string(frame[1:4]) != "\x49\x83\x42" {
		return image.Point{}
	}
	side := func(b []byte) int { return (int(b[0])<<12|int(b[1])<<4|int(b[2])>>4)&0xffff + 1 }
	return image.Pt(side(frame[4:]), side(frame[6:]))
}
