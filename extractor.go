package actionrec

import (
	"context"
	"iter"

	"actionrec/internal/bulk"
	"actionrec/internal/engine"
	"actionrec/internal/stream"
)

// An Extractor runs a recipe on videos, and reuses what [Options] keep of their features. It is safe for concurrent use.
type Extractor struct {
	streams *stream.Extractor
	cache   *bulk.CachingExtractor
}

// NewExtractor checks the recipe. Networks load, and download if need be, on first use.
func NewExtractor(r Recipe, options Options) (*Extractor, error) {
	run, err := engine.New(options)
	if err != nil {
		return nil, err
	}
	streams, err := stream.NewExtractor(r, run)
	if err != nil {
		return nil, err
	}
	cache, err := bulk.NewCachingExtractor(streams)
	return &Extractor{streams, cache}, err
}

// Close frees the networks, unless they are [Shared]. No extraction may be under way.
func (e *Extractor) Close() { e.streams.Close() }

func everyStream(int) bool { return true }

// Extract returns the features of one video.
func (e *Extractor) Extract(ctx context.Context, path string) (*Features, error) {
	return e.cache.Extract(ctx, stream.Job{Clip: Clip{Path: path}}, everyStream, e.streams.Threads)
}

// ExtractAll yields the features or the error of each clip, in order, working on several at once.
func (e *Extractor) ExtractAll(ctx context.Context, clips []Clip) iter.Seq2[*Features, error] {
	return e.extractAll(ctx, jobsOf(clips, false), everyStream)
}

func (e *Extractor) extractAll(ctx context.Context, jobs []stream.Job, wanted func(int) bool) iter.Seq2[*Features, error] {
	return engine.InOrder(ctx, e.streams.Engine, jobs, func(ctx context.Context, job stream.Job, share int) (*Features, error) {
		return e.cache.Extract(ctx, job, wanted, share)
	})
}

func jobsOf(clips []Clip, mirrorsToo bool) (jobs []stream.Job) {
	for _, clip := range clips {
		if jobs = append(jobs, stream.Job{Clip: clip}); mirrorsToo {
			jobs = append(jobs, stream.Job{Clip: clip, Mirror: true})
		}
	}
	return jobs
}
