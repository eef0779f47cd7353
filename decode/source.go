package decode

import (
	"context"
	"sync/atomic"
)

// InProcess is the [Decoder] that runs in the caller's process.
func InProcess(ctx context.Context, source Source, plans []Plan, threads Threads, use func(Sample) error) error {
	v, err := open(source, threads)
	if err != nil {
		return err
	}
	defer v.Close()
	return v.Sample(ctx, plans, use)
}

var activity atomic.Int64

// Activity counts the packets and frames that this process has read, which tells a slow decoder from a hung one.
func Activity() int64 { return activity.Load() }
