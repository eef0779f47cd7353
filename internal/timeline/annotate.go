package timeline

import (
	"cmp"
	"context"
	"image"
	"io"
	"os"

	"actionrec/internal/atomicfile"
	"actionrec/internal/engine"
	"actionrec/internal/media"
	"actionrec/internal/output"
	"actionrec/video"
)

// annotatedMark ends an annotated video, which tells it from a user's own. It is an MP4 box that players skip.
const annotatedMark = "\x00\x00\x00\x1cfreeactionrec annotation"

var annotatedFile = output.Kind{Extension: ".mp4", IsOurs: func(file *os.File, size int64) bool {
	return output.Part(file, size-int64(len(annotatedMark)), len(annotatedMark)) == annotatedMark
}}

// CheckAnnotatedPath reports, before any work, why [Annotate] would refuse to write a clip to a path.
func CheckAnnotatedPath(path string, clip video.Clip) error {
	return annotatedFile.Check(path, clip.Path)
}

// Annotate writes a clip as H.264 at a steady frame rate, without sound, with its timeline's labels and boxes drawn on it.
// progress, which may be nil, is told the seconds done and the seconds in all.
func Annotate(ctx context.Context, run *engine.Engine, path string, clip video.Clip, segments []Segment, progress func(done, total float64)) error {
	if err := CheckAnnotatedPath(path, clip); err != nil {
		return err
	}
	return annotatedFile.WriteDraft(path, func(draft *atomicfile.Draft) error {
		a := annotator{path: draft.OpenPath(), segments: segments, start: clip.Start, progress: progress}
		return a.write(ctx, run, clip, draft)
	})
}

func (a *annotator) write(ctx context.Context, run *engine.Engine, clip video.Clip, draft *atomicfile.Draft) error {
	err := run.FanOut(ctx, clip, []video.Plan{{EveryFrame: true, Colour: []video.Size{{}}}}, run.Threads, func(sample video.Sample) engine.Task {
		return func() (func() error, error) {
			return func() error {
				if a.progress != nil {
					a.progress(sample.Time-clip.Start, sample.End-clip.Start)
				}
				return run.Compute(ctx, func(*engine.Buffers) error { return a.add(ctx, sample) })
			}, nil
		}
	})
	if err == nil {
		err = a.writeUntil(ctx, a.held.End)
	}
	if a.film != nil {
		err = cmp.Or(err, a.film.Close())
	}
	if err != nil {
		return err
	}
	if _, err = draft.Seek(0, io.SeekEnd); err == nil {
		_, err = draft.WriteString(annotatedMark)
	}
	return err
}

// An annotator holds each frame until the next is due, so that a video whose rate varies keeps its timing.
type annotator struct {
	path      string
	segments  []Segment
	start     float64
	progress  func(done, total float64)
	film      *media.Film
	rate      float64
	held      video.Sample
	written   int
	captioner media.Captioner
}

func (a *annotator) add(ctx context.Context, sample video.Sample) (err error) {
	if frame := sample.Colour[0]; a.film == nil {
		a.rate, a.held = media.UsableRate(1/sample.Interval), sample
		if a.film, err = media.NewFilm(a.path, image.Pt(frame.Width, frame.Height), a.rate); err != nil {
			return err
		}
	}
	// A leap of a day would otherwise become a day of one frame.
	if shownUntil := sample.Gap[0] + longestGapShown; sample.Gap[1] > shownUntil {
		err = a.writeUntil(ctx, shownUntil)
		a.start += sample.Gap[1] - shownUntil
	}
	err = cmp.Or(err, a.writeUntil(ctx, sample.Time))
	a.held = sample
	return err
}

// longestGapShown is how many seconds of a stretch with no footage are kept.
const longestGapShown = 5

// next is the middle of the time that the next frame is shown for.
func (a *annotator) next() float64 { return a.start + (float64(a.written)+0.5)/a.rate }

func (a *annotator) writeUntil(ctx context.Context, end float64) error {
	for ; a.next() < end; a.written++ {
		for len(a.segments) > 1 && a.segments[0].End <= a.next() {
			a.segments = a.segments[1:]
		}
		frame := a.held.Colour[0]
		if len(a.segments) > 0 {
			frame = frame.Outlined(a.held.Picture, a.segments[0].BoxAt(a.next()))
			a.captioner.Caption(frame, a.segments[0].Caption())
		}
		if err := cmp.Or(ctx.Err(), a.film.Add(frame)); err != nil {
			return err
		}
	}
	return nil
}
