// Package video holds the plain types that say what to read of a video, and what was read. It needs no native library.
package video

import (
	"cmp"
	"context"
	"slices"
)

// A Source is a video file or a folder of frames, or a stretch of one.
type Source struct {
	Path string
	// Start and End are in seconds on a player's clock. An End of 0 means the last frame.
	Start, End float64
	// FrameRate is that of a folder of frames. Zero means 25.
	FrameRate float64
	// Region, if set, is the only part of the picture to read.
	Region Box
}

// Threads is a decoder's part of its caller's thread budget.
type Threads struct {
	// Most is how many threads may decode at once. Zero means one.
	Most int
	// Take waits for a free thread. Whatever decodes holds one while it computes, and never while it waits
	// or passes a sample on. It may be called from several goroutines. Nil means that there is no budget.
	Take func() (release func())
}

// A Decoder reads a source once, and passes the samples of all the plans to use, one at a time. Each plan gets
// what it would get alone, in its own order, and the plans' samples are interleaved roughly by time.
// It returns use's error as it is, and any error of the source starts with its path.
type Decoder func(ctx context.Context, source Source, plans []Plan, threads Threads, use func(Sample) error) error

// A Feed passes samples of live video to use as it is filmed, until it ends or ctx does. Each plan has a Rate, or
// is for EveryFrame, which gives a sample for each new pair. Times count from the first frame.
// use must return at once, or frames would queue behind it.
type Feed func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error

// Within returns the feed of one part of the picture, or of all of it for no box.
func (f Feed) Within(region Box) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		return f(ctx, Within(region, plans), threads, use)
	}
}

// Within is [Feed.Within] for a decoder. A source keeps a region of its own.
func (d Decoder) Within(region Box) Decoder {
	return func(ctx context.Context, source Source, plans []Plan, threads Threads, use func(Sample) error) error {
		source.Region = cmp.Or(source.Region, region)
		return d(ctx, source, plans, threads, use)
	}
}

// Within returns plans that keep to a region, unless they have one of their own.
func Within(region Box, plans []Plan) []Plan {
	plans = slices.Clone(plans)
	for i := range plans {
		plans[i].Region = cmp.Or(plans[i].Region, region)
	}
	return plans
}
