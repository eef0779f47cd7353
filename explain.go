package actionrec

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/stat"

	"actionrec/internal/parallel"
	"actionrec/video"
)

// Evidence is how much one sample carries a video's best class.
type Evidence struct {
	Time float64 `json:"time"`
	// Score is higher where the sample, on its own, speaks more for that class. It only compares a video's samples.
	Score float64 `json:"score"`
	// Glimpse is empty for all but the best [MaxGlimpses] samples.
	Glimpse `json:"-"`
}

// MaxGlimpses is as many samples as one picture can show.
const MaxGlimpses = 64

// Explain names the action in a video as [Recognizer.Classify] does, and gives the evidence of each sample, in order.
func (r *Recognizer) Explain(ctx context.Context, clip Clip) (Result, []Evidence, error) {
	result, evidence, err := r.judge.explain(ctx, clip)
	if err != nil {
		return Result{}, nil, err
	}
	order := make([]int, len(evidence))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(evidence[b].Score, evidence[a].Score) })
	shown := order[:min(len(order), MaxGlimpses)]

	// The best samples are known only at the end, so their pictures take a second pass.
	e, plan := r.extractor, r.judge.plan()
	plan.Colour = []video.Size{glimpseSize}
	stacks := stacksToShow(&plan, e.budget)
	err = e.budget.fanOut(ctx, e.decoder, clip, plan, cap(e.budget), func(sample video.Sample) task {
		if !slices.Contains(shown, sample.Index) {
			return noTask
		}
		stack := stacks.claim(sample.Stack)
		return func(context.Context) (_ func() error, err error) {
			evidence[sample.Index].Glimpse, err = stacks.glimpse(sample, stack)
			return nil, err
		}
	})
	return result, evidence, err
}

// explain scores each sample as a video of its own: by the best class's lead over the mean class, and by its familiarity.
// SVMP's own scores would not do: its plane is fitted to put all of a video's samples on the one side.
func (m modelJudge) explain(ctx context.Context, clip Clip) (Result, []Evidence, error) {
	e := m.extractor
	if e.recipe.readsBags() || video.IsBag(clip.Path) {
		return Result{}, nil, errBagForVideo(clip)
	}
	if len(e.nets) == 0 && e.histogramStream() < 0 {
		return Result{}, nil, errors.New("the model has only trajectories, which belong to no one sample")
	}
	f := &Features{Bags: make([][][]float32, len(e.recipe.Streams))}
	if err := e.fill(ctx, f, job{Clip: clip, keepCells: true}, cap(e.budget)); err != nil {
		return Result{}, nil, err
	}
	result, err := m.Classify(f)
	if err != nil {
		return Result{}, nil, err
	}
	best, evidence := slices.Index(m.content.Classes, result.Top[0].Label), make([]Evidence, len(f.Times))
	parallel.For(len(evidence), cap(e.budget), func(i int) {
		e.budget.run(func() {
			v, _ := m.weigh(e.sampleBags(f, i)) // it fits, as the whole did
			evidence[i] = Evidence{Time: f.Times[i], Score: v.scores[best] - stat.Mean(v.scores, nil) + familiarityWeight*v.familiarity}
		})
	})
	return result, evidence, nil
}

// familiarityWeight keeps footage that only happens to suit the best class below the action itself.
const familiarityWeight = 0.25

// sampleBags returns the features of one sample. Histograms need its neighbours too, and trajectories stay whole.
func (e *Extractor) sampleBags(f *Features, sample int) [][][]float32 {
	bags := slices.Clone(f.Bags)
	for stream, s := range e.recipe.Streams {
		if !s.isMotion() {
			bags[stream] = bags[stream][sample : sample+1]
		}
	}
	if at := e.histogramStream(); at >= 0 {
		m := e.motion[at]
		bags[m.place] = [][]float32{m.histogramsOf(f.cells[max(sample-1, 0):min(sample+2, len(f.cells))], e.recipe.Samples)}
	}
	return bags
}
