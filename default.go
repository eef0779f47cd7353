package actionrec

import (
	"context"

	"actionrec/internal/opinion"
	"actionrec/internal/timeline"
)

// DefaultOptions govern [NewDefaultRecognizer].
type DefaultOptions struct {
	Options
	// Missing, if set, is told once why X-CLIP cannot be had. The first model then answers alone.
	Missing func(error)
	// First, if set, takes the bundled model's place, as a benchmark needs. It may have no class that the bundled model lacks.
	First *Model
}

// NewDefaultRecognizer returns what the commands use by default. The bundled model answers first and, unless it is sure, X-CLIP gives
// a second opinion among its classes and the [Kinetics400] names. X-CLIP loads, and downloads if need be, when it is first asked.
func NewDefaultRecognizer(ctx context.Context, options DefaultOptions) (_ *Recognizer, err error) {
	if options.First == nil {
		if options.First, err = Bundled(); err != nil {
			return nil, err
		}
	}
	r, err := NewRecognizer(options.First, options.Options)
	if err != nil {
		return nil, err
	}
	r.second, err = opinion.New(ctx, r.Classes(), r.streams.Engine, options.Missing)
	return r, err
}

// Alone returns a recognizer that asks for no second opinion. It shares r's networks, so only one of the two is to be closed.
func (r *Recognizer) Alone() *Recognizer {
	alone := *r
	alone.second = nil
	return &alone
}

func (r *Recognizer) answer(ctx context.Context, clip Clip, share int) (Result, error) {
	result, err := r.classify(ctx, clip, share)
	if err != nil || r.second == nil {
		return result, err
	}
	return r.second.Review(ctx, clip, result, share)
}

func (r *Recognizer) reviewed(ctx context.Context, clip Clip, explained explanation) (Result, []Evidence, error) {
	result, evidence, err := explained()
	if err != nil || r.second == nil {
		return result, evidence, err
	}
	return r.second.Explain(ctx, clip, result, evidence)
}

func (r *Recognizer) scorerOfWindows(ctx context.Context, options SlideOptions) timeline.Scorer {
	if r.second == nil || options.NoReject {
		return r.scorer
	}
	return r.second.Timeline(ctx, r.scorer)
}
