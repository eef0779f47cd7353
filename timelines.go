package actionrec

import (
	"context"
	"errors"
	"iter"
	"os"

	"actionrec/internal/bulk"
	"actionrec/internal/timeline"
)

// TimelinesOptions govern [Recognizer.Timelines].
type TimelinesOptions struct {
	NoReject bool // never answer unknown
	// MinDuration is in seconds. Anything shorter is taken into the events round it, or becomes unknown.
	MinDuration float64
	// Progress, if set, is told the percentage of all the videos that is done.
	Progress func(done, total int)
}

// Timelines yields the timeline or the error of each video, in order. Where [Options] name
// a folder of features, each timeline is kept there, so that a run that was interrupted goes on where it was.
func (r *Recognizer) Timelines(ctx context.Context, clips []Clip, options TimelinesOptions) iter.Seq2[[]Segment, error] {
	if options.Progress == nil {
		options.Progress = func(int, int) {}
	}
	return func(yield func([]Segment, error) bool) {
		meter := bulk.NewMeter(clips, options.Progress)
		for i, clip := range clips {
			segments, err := r.keptTimeline(ctx, clip, r.streams.Threads, options.NoReject, func(part float64) { meter.Set(i, part) })
			if meter.Set(i, 1); !yield(timeline.WithoutBlips(segments, options.MinDuration), err) {
				return
			}
		}
	}
}

func (r *Recognizer) timeline(ctx context.Context, clip Clip, share int, options SlideOptions) ([]Segment, error) {
	pass := r.streams.NewPass(ctx)
	segments := timeline.Join(ctx, pass, clip.Start, r.scorerOfWindows(ctx, options), options)
	if err := pass.Run(clip, share); err != nil {
		return nil, err
	}
	return segments(), nil
}

// errNotToKeep marks a timeline that lacks a second opinion which a later run may have.
var errNotToKeep = errors.New("not to be kept")

func (r *Recognizer) keptTimeline(ctx context.Context, clip Clip, share int, noReject bool, progress func(part float64)) ([]Segment, error) {
	segments, err := bulk.Remember(r.cache, clip, []any{r.identity(), r.second != nil, noReject, thisProgram()}, func() ([]Segment, error) {
		segments, err := r.timeline(ctx, clip, share, SlideOptions{NoReject: noReject, Tell: func(u Update) error {
			progress((u.Time - clip.Start) / (u.End - clip.Start))
			return nil
		}})
		if err == nil && r.second != nil && r.second.HasFailed() {
			err = errNotToKeep
		}
		return segments, err
	})
	if errors.Is(err, errNotToKeep) {
		err = nil
	}
	return segments, err
}

// thisProgram changes with every build, any of which may label otherwise.
func thisProgram() [2]int64 {
	info, err := os.Stat("/proc/self/exe")
	if err != nil {
		return [2]int64{int64(os.Getpid())}
	}
	return [2]int64{info.Size(), info.ModTime().UnixNano()}
}

// Cut writes each event of a clip's timeline as H.264 without sound, in a folder for its label below dir. It replaces no file but one that it wrote.
func (r *Recognizer) Cut(ctx context.Context, dir string, clip Clip, segments []Segment) error {
	return timeline.Cut(ctx, r.streams.Engine, dir, clip, segments)
}
