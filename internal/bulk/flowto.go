package bulk

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/internal/output"
	"actionrec/internal/store"
	"actionrec/video"
)

// A FlowJob says what [FlowTo] writes.
type FlowJob struct {
	Solver flow.Params
	// Step is how many frames lie from a pair's first to its second, negative for backward flow, or 0 for frames only.
	Step int
	// Bound is the displacement, in pixels, of full black, full white and full colour.
	Bound float32
	// Size is zero for the video's own. A ShortSide only ever shrinks.
	Size   video.Size
	Format string // jpg, png, png3 (see [flow.Field.Packed]), flo, npy or video
	// First is the number of the first file: 0 as denseflow has it, or 1 for TSN's loaders.
	First int
	// ClassFolder puts each clip's folder in one named after its label, or else after the folder that it is in.
	ClassFolder bool
}

// Limits of a [FlowJob].
const (
	MaxFlowStep = 100
	MaxFlowSide = 8192
)

func (j FlowJob) validate() error {
	formats := []string{"jpg", "png", "png3", "flo", "npy", "video"}
	if j.Step == 0 {
		formats = formats[:2]
	}
	sides := []int{j.Size.Width, j.Size.Height, j.Size.ShortSide}
	switch {
	case !slices.Contains(formats, j.Format):
		return fmt.Errorf("no format %q here: choose %s", j.Format, strings.Join(formats, ", "))
	case max(j.Step, -j.Step) > MaxFlowStep || !(j.Bound > 0 && j.Bound <= MaxFlowSide) || j.First < 0:
		return fmt.Errorf("the step must be within ±%d, the bound above 0, and the first number not negative", MaxFlowStep)
	case slices.Min(sides) < 0 || slices.Max(sides) > MaxFlowSide || j.Size.Area != 0 || (j.Size.ShortSide > 0 && j.Size.Width+j.Size.Height > 0):
		return fmt.Errorf("give a shorter side, or a width, a height or both, of at most %d px", MaxFlowSide)
	}
	return j.Solver.Validate()
}

// FlowTo writes each clip's raw flow, or its frames, below dir in denseflow's layout. It resumes as [ExtractTo] does.
func FlowTo(ctx context.Context, dir string, job FlowJob, clips []video.Clip, options Options) (Summary, error) {
	e, err := engine.New(options.Options)
	if err := cmp.Or(job.validate(), err); err != nil {
		return Summary{}, err
	}
	settings := job
	if job.Step == 0 {
		settings.Solver, settings.Bound = flow.Params{}, 0
	}
	// Frames, and each step's and format's flow, have names of their own and so can share a folder.
	kind := store.Kind{Name: fmt.Sprint("flow", job.Step, job.Format), Writes: job.fileNames().MatchString, LooksWhole: notZeroed}
	results, err := store.Open(dir, kind, settings, options.mayReplace(ctx, e, clips, ctx.Err))
	if err != nil {
		return Summary{}, err
	}
	flows := run{Options: options, store: results, engine: e, name: job.names(clips)}
	flows.fill = func(ctx context.Context, clip video.Clip, dir string, record *store.Record, share int) error {
		w := flowWriter{FlowJob: job, ctx: ctx, dir: dir, engine: e}
		err := e.FanOut(ctx, clip, []video.Plan{{EveryFrame: true, Colour: []video.Size{job.Size}, ShrinkOnly: true}}, share, w.prepare)
		if record.Samples = w.count; err == nil && w.count == 0 {
			err = video.Errorf(clip.Path, "has too few frames for a step of %d", job.Step)
		}
		if w.film != nil {
			err = cmp.Or(err, w.film.Close())
		}
		return err
	}
	return flows.do(ctx, clips)
}

// notZeroed looks only at a file's start, since a data set's flow takes terabytes.
func notZeroed(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return strings.Trim(output.Part(file, 0, 8), "\x00") != ""
}

// names gives clips the folder [class/]stem, or their whole relative path where several would share that.
func (j FlowJob) names(clips []video.Clip) func(video.Clip) string {
	short := func(c video.Clip) string {
		stem := filepath.Base(c.LocalName())
		if info, err := os.Stat(c.Path); err != nil || !info.IsDir() {
			stem = cmp.Or(strings.TrimSuffix(stem, filepath.Ext(stem)), stem)
		}
		if absolute, _ := filepath.Abs(c.Path); j.ClassFolder && filepath.IsLocal(c.Label) {
			stem = filepath.Join(c.Label, stem)
		} else if j.ClassFolder {
			stem = filepath.Join(".", filepath.Base(filepath.Dir(absolute)), stem)
		}
		return stem + c.Stretch()
	}
	sharing := map[string]int{}
	for _, clip := range clips {
		sharing[short(clip)]++
	}
	return func(c video.Clip) string {
		if name := short(c); sharing[name] == 1 {
			return name
		}
		return c.UniqueName()
	}
}
