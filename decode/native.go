package decode

/*
#cgo !customenv pkg-config: opencv4 libavformat libavcodec libavutil libswscale
// The libraries that it was built with must come before LD_LIBRARY_PATH: swscale.cpp needs the same one as OpenCV.
#cgo LDFLAGS: -lswscale -ldl -Wl,--disable-new-dtags
#include "native.h"
*/
import "C"

import (
	"errors"
	"io"
	"runtime/cgo"
	"sync"
	"unsafe"

	"gocv.io/x/gocv"
)

// SetUp silences OpenCV and FFmpeg, and stops OpenCV from starting threads. [Open] calls it.
func SetUp() { setUpNative() }

// Versions returns those of the libraries in use, FFmpeg's with its licence.
func Versions() (opencv, ffmpeg string) {
	return gocv.OpenCVVersion(), C.GoString(C.av_version_info()) + ", " + C.GoString(C.avutil_license())
}

var setUpNative = sync.OnceFunc(func() {
	C.actionrec_set_up()
	// The caller owns the thread budget.
	gocv.SetNumThreads(0)
})

// text returns a string that C may read during one call.
func text(s string) *C.char { return (*C.char)(unsafe.Pointer(unsafe.StringData(s + "\x00"))) }

func bytesAt(data *C.uint8_t, size C.int) []byte { return unsafe.Slice((*byte)(data), size) }

// dictionary returns options for FFmpeg, which the caller frees.
func dictionary(options map[string]string) (d *C.AVDictionary) {
	for name, value := range options {
		C.av_dict_set(&d, text(name), text(value), 0)
	}
	return d
}

func lookUp(d *C.AVDictionary, name string) string {
	if entry := C.av_dict_get(d, text(name), nil, 0); entry != nil {
		return C.GoString(entry.value)
	}
	return ""
}

func ffmpegError(code C.int) error {
	var message [C.AV_ERROR_MAX_STRING_SIZE]C.char
	C.av_strerror(code, &message[0], C.size_t(len(message)))
	return errors.New(C.GoString(&message[0]))
}

// withPacket passes on a copy of some bytes, padded as FFmpeg needs.
func withPacket(data []byte, use func(*C.AVPacket)) {
	raw := C.av_packet_alloc()
	defer C.av_packet_free(&raw)
	if C.av_new_packet(raw, C.int(len(data))) == 0 {
		copy(bytesAt(raw.data, raw.size), data)
		use(raw)
	}
}

//export actionrecRead
func actionrecRead(handle C.uintptr_t, buffer *C.uint8_t, size C.int) C.int {
	n, err := io.ReadAtLeast(cgo.Handle(handle).Value().(io.Reader), bytesAt(buffer, size), 1)
	switch {
	case errors.Is(err, io.EOF):
		return C.AVERROR_EOF
	case err != nil:
		return C.AVERROR_EXTERNAL
	}
	return C.int(n)
}

//export actionrecWrite
func actionrecWrite(handle C.uintptr_t, data *C.uint8_t, size C.int) C.int {
	n, _ := cgo.Handle(handle).Value().(io.Writer).Write(bytesAt(data, size)) // a buffer, which cannot fail
	return C.int(n)
}
