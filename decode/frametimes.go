package decode

import (
	"cmp"
	"context"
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
	times, err := v.frameTimes(ctx)
	if err != nil {
		return v.named(err)
	}
	for i := 0; err == nil && i < len(times); i++ {
		err = use(video.Sample{Index: i, Time: times[i], End: v.Duration()})
	}
	return err
}

func (v *Video) frameTimes(ctx context.Context) (times []float64, err error) {
	if v.folder != nil {
		for i := range v.folder.names {
			times = append(times, float64(i)*v.interval)
		}
		return times, nil
	}
	r := v.newReader()
	defer r.close()
	for p := r.goTo(0); p != nil && ctx.Err() == nil; p = r.next() {
		// The second field of a frame may have no time of its own.
		if time := p.time + v.lag; !p.hidden && !p.guessed && time > v.start-v.interval/2 {
			times = append(times, max(time, v.start))
		}
	}
	slices.Sort(times)
	return times, cmp.Or(r.err, ctx.Err())
}
