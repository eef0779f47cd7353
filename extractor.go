package actionrec

import (
	"context"
	"iter"
	"sync"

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

func (e *Extractor) newBags(samples int) [][][]float32 {
	bags := make([][][]float32, len(e.nets))
	for i := range bags {
		bags[i] = make([][]float32, samples)
	}
	return bags
}
