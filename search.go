package actionrec

import (
	"context"

	"actionrec/internal/search"
)

type (
	// A Query has the words to search for, or examples.
	Query = search.Query
	// SearchOptions govern [Search].
	SearchOptions = search.Options
	// A Hit is a stretch of a video that fits a query.
	Hit = search.Hit
)

// Search returns the stretches of the clips that fit a query, the best first. With a folder of features in
// the options, it indexes each clip only once, and goes on from where an interrupted search stopped.
func Search(ctx context.Context, query Query, clips []Clip, options SearchOptions) ([]Hit, error) {
	return search.Find(ctx, query, clips, options)
}

// SaveHits draws a frame of each hit, as a PNG file. It replaces no file but one that it wrote.
func SaveHits(ctx context.Context, path, title string, hits []Hit, options Options) error {
	return search.SaveSheet(ctx, path, title, hits, options)
}
