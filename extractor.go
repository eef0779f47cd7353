package actionrec

import (
	"cmp"
	"context"
	"iter"
	"sync"

	"golang.org/x/sync/errgroup"

	"actionrec/decode"
	"actionrec/flow"
	"actionrec/models"
)

// Options say what the pipeline may use. The zero value uses every core and the user's cache.
type Options struct {
	Threads int
	Store   models.Store
}

// Features are what a recipe's networks make of one video.
type Features struct {
	Times []float64     // of the samples, in seconds
	Bags  [][][]float32 // by stream, then by sample
	Still bool          // the video is blank or frozen
}

// A VideoError is the fault of one file, so other files may still work. Its text starts with the path.
type VideoError struct{ error }

func (e VideoError) Unwrap() error { return e.error }

// An Extractor runs a recipe on videos. It is safe for concurrent use.
type Extractor struct {
	recipe Recipe
	budget budget
	nets   []*lazyNet
}

// NewExtractor checks the recipe. Networks load, and download if need be, on first use.
func NewExtractor(recipe Recipe, options Options) (*Extractor, error) {
	if err := recipe.Validate(); err != nil {
		return nil, err
	}
	e := &Extractor{recipe: recipe, budget: newBudget(options.Threads)}
	for _, s := range recipe.Streams {
		e.nets = append(e.nets, &lazyNet{stream: s, store: options.Store, budget: e.budget})
	}
	return e, nil
}

// Close frees the networks. No extraction may be under way.
func (e *Extractor) Close() {
	for _, net := range e.nets {
		net.close()
	}
}

// Extract returns the features of one video.
func (e *Extractor) Extract(ctx context.Context, path string) (*Features, error) {
	return e.extract(ctx, job{path: path}, cap(e.budget))
}

// ExtractAll yields the features or the error of each video, in order, working on several at once.
func (e *Extractor) ExtractAll(ctx context.Context, paths []string) iter.Seq2[*Features, error] {
	jobs := make([]job, len(paths))
	for i, path := range paths {
		jobs[i].path = path
	}
	return e.extractAll(ctx, jobs)
}

type job struct {
	path   string
	mirror bool
}

func (e *Extractor) extractAll(ctx context.Context, jobs []job) iter.Seq2[*Features, error] {
	type result struct {
		features *Features
		err      error
	}
	return func(yield func(*Features, error) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		threads := cap(e.budget)
		results, started := make([]chan result, len(jobs)), 0
		for i := range jobs {
			for ; started < min(i+threads, len(jobs)); started++ {
				job, done := jobs[started], make(chan result, 1)
				results[started] = done
				running.Go(func() {
					features, err := e.extract(ctx, job, max(threads/len(jobs), 1))
					done <- result{features, err}
				})
			}
			if r := <-results[i]; !yield(r.features, r.err) {
				return
			}
		}
	}
}

// extract decodes on the calling goroutine, and hands each sample to goroutines of its own.
// The video's share of the threads bounds the decoder's, and how far it may run ahead.
func (e *Extractor) extract(ctx context.Context, job job, share int) (*Features, error) {
	w := <-e.budget
	video, err := decode.Open(job.path, share)
	if err != nil {
		e.budget <- w
		return nil, VideoError{err}
	}
	defer video.Close()

	features := &Features{Times: make([]float64, e.recipe.Samples), Bags: e.newBags(e.recipe.Samples)}
	stacks := stacker{&e.recipe.Flow, e.budget, map[[2]*decode.Frame]*pendingPair{}}
	var watch stillness
	ahead := make(chan struct{}, 2*share+4)
	tasks, taskContext := errgroup.WithContext(ctx)
	for _, net := range e.nets {
		tasks.Go(func() error { return net.load(ctx) })
	}
	decodeErr := video.Sample(taskContext, e.recipe.plan(job.mirror), func(sample decode.Sample) error {
		select {
		case ahead <- struct{}{}:
		default:
			e.budget <- w
			ahead <- struct{}{}
			w = <-e.budget
		}
		watch.see(sample)
		features.Times[sample.Index] = sample.Time
		var stack func() ([]flow.Pair, error)
		if sample.Stack != nil {
			stack = sync.OnceValues(stacks.claim(sample.Stack))
		}
		tasks.Go(func() error {
			defer func() { <-ahead }()
			return e.runStreams(ctx, features.Bags, sample.Index, sample.Colour, stack)
		})
		return nil
	})
	e.budget <- w
	if err := cmp.Or(tasks.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	if decodeErr != nil {
		return nil, VideoError{decodeErr}
	}
	features.Still = watch.still()
	return features, nil
}

func (e *Extractor) newBags(samples int) [][][]float32 {
	bags := make([][][]float32, len(e.nets))
	for i := range bags {
		bags[i] = make([][]float32, samples)
	}
	return bags
}

// runStreams fills one sample of every bag.
func (e *Extractor) runStreams(ctx context.Context, bags [][][]float32, sample int, frames []*decode.RGB, stack func() ([]flow.Pair, error)) error {
	var streams errgroup.Group
	for i, net := range e.nets {
		var m moment
		if !inputKinds[net.stream.Input].readsFlow {
			m.frame, frames = frames[0], frames[1:]
		}
		streams.Go(func() (err error) {
			if m.frame == nil {
				if m.stack, err = stack(); err != nil {
					return err
				}
			}
			bags[i][sample], err = net.run(ctx, &e.recipe.Flow, m)
			return err
		})
	}
	return streams.Wait()
}
