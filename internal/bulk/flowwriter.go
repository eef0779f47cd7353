package bulk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/internal/media"
	"actionrec/internal/npy"
	"actionrec/video"
)

// A flowWriter writes one clip's files.
type flowWriter struct {
	FlowJob
	ctx    context.Context
	dir    string
	engine *engine.Engine
	recent []video.Sample
	count  int
	film   *media.Film
}

func (w *flowWriter) prepare(sample video.Sample) engine.Task {
	span := max(w.Step, -w.Step)
	if w.recent = append(w.recent, sample); len(w.recent) <= span {
		return nil
	}
	from, to := w.recent[0], sample
	w.recent, w.count = slices.Delete(w.recent, 0, 1), w.count+1
	if w.Step < 0 {
		from, to = to, from
	}
	return func() (inOrder func() error, err error) {
		err = w.engine.WithFlow(w.ctx, w.Solver, func(solve engine.Solve) error {
			if w.Step == 0 {
				return media.SaveColour(w.path("img", from.Index), from.Colour[0])
			}
			field, err := solveColour(solve, from.Colour[0], to.Colour[0])
			if err != nil {
				return err
			}
			if w.Format != "video" {
				return w.save(field, from.Index)
			}
			frame := &video.RGB{Width: field.Width, Height: field.Height, Pix: field.Wheel(w.Bound)}
			inOrder = func() error {
				return w.engine.Compute(w.ctx, func(*engine.Buffers) error { return w.addToFilm(frame, float64(w.Step)/(to.Time-from.Time)) })
			}
			return nil
		})
		return inOrder, err
	}
}

func solveColour(solve engine.Solve, from, to *video.RGB) (*flow.Field, error) {
	first, firstErr := media.Grey(from)
	second, secondErr := media.Grey(to)
	if err := errors.Join(firstErr, secondErr); err != nil {
		return nil, err
	}
	job := flow.NewJob(first, second)
	return job.Field, solve(job)
}

// infix marks other steps as denseflow does: _p2 for 2, and _m1 for -1.
func (w FlowJob) infix() string {
	switch {
	case w.Step > 1:
		return fmt.Sprint("_p", w.Step)
	case w.Step < 0:
		return fmt.Sprint("_m", -w.Step)
	}
	return ""
}

// fileNames matches every file that the job may write.
func (w FlowJob) fileNames() *regexp.Regexp {
	prefix := map[string]string{"png3": "flow", "flo": "flow", "npy": "flow"}[w.Format]
	if w.Format == "video" {
		return regexp.MustCompile(`^flow` + w.infix() + `\.mp4$`)
	} else if w.Step == 0 {
		prefix = "img"
	}
	return regexp.MustCompile(`^` + cmp.Or(prefix, "flow_[xy]") + w.infix() + `_\d{5,}\.` + w.extension() + `$`)
}

func (w *flowWriter) path(prefix string, frame int) string {
	return filepath.Join(w.dir, fmt.Sprintf("%s%s_%05d.%s", prefix, w.infix(), frame+w.First, w.extension()))
}

func (w FlowJob) extension() string { return strings.TrimSuffix(w.Format, "3") }

func (w *flowWriter) save(field *flow.Field, frame int) error {
	switch w.Format {
	case "png3":
		return media.SaveColour(w.path("flow", frame), &video.RGB{Width: field.Width, Height: field.Height, Pix: field.Packed()})
	case "flo":
		return os.WriteFile(w.path("flow", frame), field.Flo(), 0o666)
	case "npy":
		return npy.Save(w.path("flow", frame), field.Interleaved(), field.Height, field.Width, 2)
	}
	x, y := field.Grey(w.Bound)
	return cmp.Or(media.SaveGrey(w.path("flow_x", frame), x), media.SaveGrey(w.path("flow_y", frame), y))
}

func (w *flowWriter) addToFilm(frame *video.RGB, rate float64) (err error) {
	if w.film == nil {
		path := filepath.Join(w.dir, "flow"+w.infix()+".mp4")
		if w.film, err = media.NewFilm(path, image.Pt(frame.Width, frame.Height), media.UsableRate(rate)); err != nil {
			return err
		}
	}
	return w.film.Add(frame)
}
