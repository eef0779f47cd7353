package decode

/*
#cgo !customenv pkg-config: opencv4 libavformat libavcodec libavutil
void actionrec_silence_decoders(void);
*/
import "C"

import (
	"sync"

	"gocv.io/x/gocv"
)

// SetUp silences OpenCV and FFmpeg, and stops OpenCV from starting threads. [Open] calls it.
func SetUp() { setUpNative() }

var setUpNative = sync.OnceFunc(func() {
	C.actionrec_silence_decoders()
	// The caller owns the thread budget.
	gocv.SetNumThreads(0)
})
