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

var setUpNative = sync.OnceFunc(func() {
	C.actionrec_silence_decoders()
	// The caller owns the thread budget.
	gocv.SetNumThreads(0)
})
