package decode

// #include "native.h"
import "C"

import (
	"fmt"
	"math"
	"unsafe"

	"actionrec/video"
)

// A track is what a decoder must know of a video stream. It outlives its demuxer.
type track struct {
	parameters *C.AVCodecParameters
	codec      string
	mayReorder bool // the codec has B-frames
	index      int
	setUp      string  // of the first key frame
	pixelShape float64 // width over height according to the container, or 0
	upright    orientation

	// unordered means that frames are shown in another order than they are decoded, and that the file has only the times
	// of decoding, as an AVI does. A frame then takes the time of the packet that brings it out of the decoder.
	unordered bool
	delay     int  // how many frames a decoder must hold back to put them in order, where their times show it
	heals     bool // its key frames are not whole, but start a sweep that renews the picture
	topLayer  int  // the highest temporal layer of HEVC
}

func (d *demuxer) track() *track {
	t := &track{parameters: C.avcodec_parameters_alloc(), index: d.chosen, setUp: d.setUp, pixelShape: ratio(d.video.sample_aspect_ratio)}
	C.avcodec_parameters_copy(t.parameters, d.video.codecpar)
	codec := C.avcodec_descriptor_get(t.parameters.codec_id)
	t.codec, t.mayReorder = codecName(t.parameters), codec != nil && codec.props&C.AV_CODEC_PROP_REORDER != 0
	t.upright = orientationOf(t.parameters)
	return t
}

func (t *track) close() {
	parameters := t.parameters
	C.avcodec_parameters_free(&parameters)
}

func ratio(r C.AVRational) float64 {
	if r.num <= 0 || r.den <= 0 {
		return 0
	}
	return float64(r.num) / float64(r.den)
}

// orientationOf reads the display matrix, which may mirror as well as rotate.
func orientationOf(parameters *C.AVCodecParameters) orientation {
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

func codecName(parameters *C.AVCodecParameters) string {
	return C.GoString(C.avcodec_get_name(parameters.codec_id))
}

func (t *track) errUndecodable() error {
	return fmt.Errorf("%w or %w: its video (codec %s) cannot be decoded", video.ErrDamaged, video.ErrUnsupported, t.codec)
}

// describe fills in a codec's parameters, with the given headers.
func (t *track) describe(parameters *C.AVCodecParameters, setUp string) {
	C.avcodec_parameters_copy(parameters, t.parameters)
	C.av_freep(unsafe.Pointer(&parameters.extradata))
	if parameters.extradata_size = C.int(len(setUp)); setUp != "" {
		parameters.extradata = (*C.uint8_t)(C.av_mallocz(C.size_t(len(setUp) + C.AV_INPUT_BUFFER_PADDING_SIZE)))
		copy(bytesAt(parameters.extradata, parameters.extradata_size), setUp)
	}
}

// newContext returns a codec's state, which the caller frees.
func (t *track) newContext(setUp string) *C.AVCodecContext {
	parameters, context := C.avcodec_parameters_alloc(), C.avcodec_alloc_context3(nil)
	defer C.avcodec_parameters_free(&parameters)
	t.describe(parameters, setUp)
	C.avcodec_parameters_to_context(context, parameters)
	return context
}
