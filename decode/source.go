package decode

import (
	"context"
	"sync/atomic"
)

// A Source is a video file or a folder of frames, or a stretch of one.
type Source struct {
	Path string
	// Start and End are in seconds from the first frame. An End of 0 means the last frame.
	Start, End float64
	// FrameRate is that of a folder of frames. Zero means 25.
	FrameRate float64
}

// A Decoder passes a plan's samples of a source to use, in order, on at most the given number of threads.
// It returns use's error as it is, and any error of the source starts with its path.
type Decoder func(ctx context.Context, source Source, plan Plan, threads int, use func(Sample) error) error

// InProcess is the [Decoder] that runs in the caller's process.
func InProcess(ctx context.Context, source Source, plan Plan, threads int, use func(Sample) error) error {
	v, err := Open(source, threads)
	if err != nil {
		return err
	}
	defer v.Close()
	return v.Sample(ctx, plan, use)
}

var activity atomic.Int64

// Activity counts the packets and frames that this process has read, which tells a slow decoder from a hung one.
func Activity() int64 { return activity.Load() }
