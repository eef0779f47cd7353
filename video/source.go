// Package video holds the plain types that say what to read of a video, and what was read. It needs no native library.
package video

import "context"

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

// A Feed passes samples of live video to use as it is filmed, until it ends or ctx does. The plan must have a Rate.
// Times count from the first frame. use must return at once, or frames would queue behind it.
type Feed func(ctx context.Context, plan Plan, use func(Sample) error) error
