package actionrec

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"actionrec/motion"
	"actionrec/video"
)

// Features are what a recipe's streams make of one video.
type Features struct {
	Times []float64     // of the samples, in seconds
	Bags  [][][]float32 // by stream, then by sample; a motion stream has one vector for the whole video
	Still bool          // the video is blank or frozen

	cells []*motion.Grid // of each sample, where the job keeps them
}

// A VideoError is the fault of one file, so other files may still work. Its text starts with the path.
type VideoError struct{ error }

func (e VideoError) Unwrap() error { return e.error }

// IsVideoError reports whether an error is a [VideoError].
func IsVideoError(err error) bool {
	_, is := errors.AsType[VideoError](err)
	return is
}

// An Extractor runs a recipe on videos. It is safe for concurrent use.
type Extractor struct {
	recipe  Recipe
	budget  budget
	decoder video.Decoder
	nets    []*lazyNet
	motion  []motionStream
	stored  *storedFeatures // nil where none are kept
	release func()
}

// NewExtractor checks the recipe. Networks load, and download if need be, on first use.
func NewExtractor(recipe Recipe, options Options) (*Extractor, error) {
	if err := cmp.Or(recipe.Validate(), recipe.checkLearnt()); err != nil {
		return nil, err
	}
	return assemble(recipe, options)
}

func assemble(recipe Recipe, options Options) (_ *Extractor, err error) {
	if err := options.CheckDevices(); err != nil {
		return nil, err
	}
	shared, release := options.shared()
	e := &Extractor{recipe: recipe, budget: shared.budget, decoder: options.decoder(), release: release}
	if recipe.readsBags() {
		return e, nil
	}
	e.nets = lazyNets(recipe.on(options.CNNDevice), shared, options)
	for i, s := range recipe.Streams {
		if s.isMotion() {
			e.motion = append(e.motion, newMotionStream(s, i))
		}
	}
	if options.Features != "" {
		e.stored, err = openStoredFeatures(options.Features, recipe.on(options.CNNDevice), options.AnyFeatures)
	}
	return e, err
}

// Close frees the networks, unless they are [Shared]. No extraction may be under way.
func (e *Extractor) Close() { e.release() }

// load readies every network now, in place of on first use.
func (e *Extractor) load(ctx context.Context) error {
	var loading errgroup.Group
	for _, net := range e.nets {
		loading.Go(func() error { return net.load(ctx) })
	}
	return loading.Wait()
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
	mirror    bool
	noMotion  bool // leaves the motion streams' bags empty
	keepCells bool
}

func (e *Extractor) extractAll(ctx context.Context, jobs []job) iter.Seq2[*Features, error] {
	return inOrder(ctx, e.budget, jobs, e.features)
}

func (e *Extractor) features(ctx context.Context, job job, share int) (*Features, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if e.recipe.readsBags() || video.IsBag(job.Path) {
		return e.readBag(job.Path)
	}
	f := &Features{Bags: make([][][]float32, len(e.recipe.Streams))}
	for _, m := range e.motion {
		if job.noMotion {
			f.Bags[m.place] = [][]float32{}
		}
	}
	if err := e.stored.fill(f, job, func() error { return e.fill(ctx, f, job, share) }); err != nil {
		return nil, err
	}
	return f, nil
}

// fill computes the bags that f lacks.
func (e *Extractor) fill(ctx context.Context, f *Features, job job, share int) error {
	lacks := func(stream int) bool { return f.Bags[stream] == nil }
	part := *e
	part.nets = slices.DeleteFunc(slices.Clone(e.nets), func(n *lazyNet) bool { return !slices.ContainsFunc(n.streams, lacks) })
	part.motion = slices.DeleteFunc(slices.Clone(e.motion), func(m motionStream) bool { return !lacks(m.place) })
	bags := make([][][]float32, len(f.Bags))
	f.Times = nil
	whole, err := part.extract(ctx, job.Clip, video.Plan{Samples: e.recipe.Samples, Mirror: job.mirror}, share, func(sample measured) error {
		if f.Times = append(f.Times, sample.time); job.keepCells {
			f.cells = append(f.cells, sample.cells)
		}
		for stream, feature := range sample.features {
			if feature != nil {
				bags[stream] = append(bags[stream], feature)
			}
		}
		return nil
	})
	for stream, vector := range whole.motion {
		bags[stream] = [][]float32{vector}
	}
	for stream, bag := range bags {
		if lacks(stream) {
			f.Bags[stream] = bag
		}
	}
	f.Still = whole.still
	return err
}

// plan adds the frames that the streams need. Colour frames come in the order of the networks that read them.
func (e *Extractor) plan(plan video.Plan) video.Plan {
	readsFlow := slices.ContainsFunc(e.motion, func(m motionStream) bool { return m.readsFlow() })
	for _, net := range e.nets {
		if net.stream.readsFlow() {
			readsFlow = true
		} else {
			plan.Colour = append(plan.Colour, net.stream.Size)
		}
	}
	if f := e.recipe.Flow; readsFlow {
		plan.Pairs, plan.Interval, plan.Grey = f.Pairs, f.Interval, f.Size
	} else if plan.Colour == nil {
		plan.Colour = []video.Size{{Area: usualSide * usualSide}} // only to tell whether the video is still
	}
	return plan
}
