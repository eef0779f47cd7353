package search

import (
	"context"
	"fmt"
	"path/filepath"

	"actionrec/internal/engine"
	"actionrec/internal/media"
	"actionrec/internal/stream"
	"actionrec/video"
)

// SaveSheet draws the middle of each hit's best moment, for up to [stream.MaxPreviews] hits.
func SaveSheet(ctx context.Context, path, title string, hits []Hit, options engine.Options) error {
	run, err := engine.New(options)
	if err != nil {
		return err
	}
	if len(hits) == 0 {
		return fmt.Errorf("%s: there are no hits to draw", path)
	}
	draw := func(ctx context.Context, hit Hit, share int) (media.Tile, error) {
		tile := media.Tile{Time: hit.Start, Score: hit.Score, Name: filepath.Join(filepath.Base(filepath.Dir(hit.Video)), filepath.Base(hit.Video))}
		err := run.FanOut(ctx, hit.best, []video.Plan{{Samples: 1, Colour: []video.Size{{Area: 320 * 240}}}}, share, func(s video.Sample) engine.Task {
			tile.Frame = s.Colour[0]
			return nil
		})
		return tile, err
	}
	var tiles []media.Tile
	for tile, err := range engine.InOrder(ctx, run, hits[:min(len(hits), stream.MaxPreviews)], draw) {
		if err != nil {
			return err
		}
		tiles = append(tiles, tile)
	}
	return media.SaveSheet(path, title, tiles)
}
