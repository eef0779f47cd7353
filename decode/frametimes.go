package decode

import (
	"context"
	"math"
	"slices"

	"actionrec/video"
)

// FrameTimes passes on a sample for each frame, with only its Index and Time and the End of the video. It decodes no picture.
func FrameTimes(ctx context.Context, source video.Source, use func(video.Sample) error) error {
	v, err := Open(source, 1)
	if err != nil {
		return err
	}
	defer v.Close()
	times, err := v.packetTimes(ctx)
	if err != nil {
		return v.named(err)
	}
	// Where timestamps are absent or start again, frames follow each other evenly.
	stamped := len(times) > 0 && math.Abs(times[len(times)-1]-times[0]-v.span) < v.interval
	for i := range times {
		time := v.Duration() * float64(i) / float64(len(times))
		if stamped {
			time = times[i] - times[0]
		}
		if err := use(video.Sample{Index: i, Time: time, End: v.Duration()}); err != nil {
			return err
		}
	}
	return nil
}

// packetTimes returns when each frame is shown, in order, with any NaN first.
func (v *Video) packetTimes(ctx context.Context) (times []float64, err error) {
	if v.folder != nil {
		return slices.Repeat([]float64{math.NaN()}, len(v.folder.names)), nil
	}
	d, err := openDemuxer(v.nativeName())
	if err != nil {
		return nil, err
	}
	defer d.close()
	started := false // nothing before the first key frame can be decoded
	for p, ok := d.read(); ok && ctx.Err() == nil; p, ok = d.read() {
		if started = started || (p.video && p.key); started && p.video && !p.hidden {
			times = append(times, p.shown)
		}
	}
	slices.Sort(times)
	return times, ctx.Err()
}
