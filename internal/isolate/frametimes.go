package isolate

import (
	"context"

	"actionrec/video"
)

// FrameTimes returns when each of a video's frames is shown, and then when the last one ends.
func (p *Pool) FrameTimes(ctx context.Context, source video.Source) (times []float64, err error) {
	end := 0.0
	err = p.run(ctx, request{Source: source, TimesOnly: true}, video.Threads{}, func(frame video.Sample) error {
		times, end = append(times, frame.Time), frame.End
		return nil
	})
	return append(times, end), err
}
