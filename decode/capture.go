package decode

// #include "native.h"
import "C"

import (
	"image"
	"io"
	"runtime/cgo"
	"unsafe"

	"gocv.io/x/gocv"
)

// A capture is OpenCV's decoder. The functions that open one return nil if they cannot.
type capture struct {
	native *C.Capture
	reader cgo.Handle
}

func newCapture(native *C.Capture, reader cgo.Handle) *capture {
	c := &capture{native, reader}
	if native == nil {
		c.close()
		return nil
	}
	return c
}

func captureReader(reader io.Reader, threads int) *capture {
	handle := cgo.NewHandle(reader)
	return newCapture(C.capture_open_reader(C.uintptr_t(handle), C.int(threads)), handle)
}

func captureFile(path string, threads int) *capture {
	return newCapture(C.capture_open_file(text(path), C.int(threads)), 0)
}

func captureCamera(device string) *capture { return newCapture(C.capture_open_camera(text(device)), 0) }

func (c *capture) close() {
	C.capture_close(c.native)
	if c.reader != 0 {
		c.reader.Delete()
	}
}

// grab decodes a frame. It fails alike at a bad packet and at the end.
func (c *capture) grab() bool { return bool(C.capture_grab(c.native)) }

// seconds returns the time of the frame since the first packet's, or 0 if it has none.
func (c *capture) seconds() float64 { return float64(C.capture_seconds(c.native)) }

// retrieve converts the frame to BGR. scaled is its size, if that is not its format's.
// OpenCV makes room for the first frame that it converts, so that one must be of the format's size.
func (c *capture) retrieve(dst *gocv.Mat, f format, scaled image.Point) bool {
	picture := C.Picture{
		matrix: f.matrix, full_range: C.bool(f.fullRange), pixels: f.pixels,
		width: C.int(scaled.X), height: C.int(scaled.Y), key_width: C.int(f.size.X), key_height: C.int(f.size.Y),
	}
	return bool(C.capture_retrieve(c.native, unsafe.Pointer(dst.Ptr()), picture)) && !dst.Empty()
}
