package actionrec

import (
	"context"
	"iter"
	"slices"
	"sync"

	"actionrec/decode"
	"actionrec/models"
)

// Options say what the pipeline may use. The zero value uses every core and the user's cache of networks.
type Options struct {
	Threads int
	Store   models.Store
	// Decoder is [decode.InProcess] unless set.
	Decoder decode.Decoder
	// Features is a folder to keep features in and reuse them from, such as one that [ExtractTo] filled. Empty keeps none.
	Features string
}

func (o Options) decoder() decode.Decoder {
	if o.Decoder == nil {
		return decode.InProcess
	}
	return o.Decoder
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
	recipe  Recipe
	budget  budget
	decoder decode.Decoder
	nets    []*lazyNet
	stored  *storedFeatures // nil where none are kept
}

// NewExtractor checks the recipe. Networks load, and download if need be, on first use.
func NewExtractor(recipe Recipe, options Options) (*Extractor, error) {
	err := recipe.Validate()
	if err != nil {
		return nil, err
	}
	e := &Extractor{recipe: recipe, budget: newBudget(options.Threads), decoder: options.decoder()}
	if recipe.readsBags() {
		return e, nil
	}
	for i, s := range recipe.Streams {
		// Layers of one network on one input come from one run.
		at := slices.IndexFunc(e.nets, func(n *lazyNet) bool { return n.stream.sameButForLayer(s) })
		if at < 0 {
			at, e.nets = len(e.nets), append(e.nets, &lazyNet{stream: s, store: options.Store, budget: e.budget})
		}
		e.nets[at].layers, e.nets[at].streams = append(e.nets[at].layers, s.Layer), append(e.nets[at].streams, i)
	}
	if options.Features != "" {
		e.stored, err = openStoredFeatures(options.Features, recipe)
	}
	return e, err
}

// Close frees the networks. No extraction may be under way.
func (e *Extractor) Close() {
	for _, net := range e.nets {
		net.close()
	}
}

// Extract returns the features of one video.
func (e *Extractor) Extract(ctx context.Context, path string) (*Features, error) {
	return e.features(ctx, job{Clip: Clip{Path: path}}, cap(e.budget))
}

// ExtractAll yields the features or the error of each clip, in order, working on several at once.
func (e *Extractor) ExtractAll(ctx context.Context, clips []Clip) iter.Seq2[*Features, error] {
	jobs := make([]job, len(clips))
	for i, clip := range clips {
		jobs[i].Clip = clip
	}
	return e.extractAll(ctx, jobs)
}

type job struct {
	Clip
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
		results, started := make([]chan result, len(jobs)), 0
		for i := range jobs {
			for ; started < min(i+e.budget.videos(), len(jobs)); started++ {
				job, done := jobs[started], make(chan result, 1)
				results[started] = done
				running.Go(func() {
					features, err := e.features(ctx, job, e.budget.share(len(jobs)))
					done <- result{features, err}
				})
			}
			if r := <-results[i]; !yield(r.features, r.err) {
				return
			}
		}
	}
}

func (e *Extractor) features(ctx context.Context, job job, share int) (*Features, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if e.recipe.readsBags() || IsBag(job.Path) {
		return e.readBag(job.Path)
	}
	compute := func() (f *Features, err error) {
		f = &Features{Bags: make([][][]float32, len(e.recipe.Streams))}
		plan := e.plan(decode.Plan{Samples: e.recipe.Samples, Mirror: job.mirror})
		f.Still, err = e.extract(ctx, job.Clip, plan, share, func(time float64, features [][]float32) error {
			f.Times = append(f.Times, time)
			for stream, feature := range features {
				f.Bags[stream] = append(f.Bags[stream], feature)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		return f, nil
	}
	if e.stored != nil {
		return e.stored.get(job, compute)
	}
	return compute()
}

// plan adds the frames that the networks need. Colour frames come in the order of the networks that read them.
func (e *Extractor) plan(plan decode.Plan) decode.Plan {
	for _, net := range e.nets {
		if f := e.recipe.Flow; inputKinds[net.stream.Input].readsFlow {
			plan.Pairs, plan.Interval, plan.Grey = f.Pairs, f.Interval, f.Size
		} else {
			plan.Colour = append(plan.Colour, net.stream.Size)
		}
	}
	return plan
}
