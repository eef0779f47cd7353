package bulk

import (
	"cmp"

	"actionrec/internal/cborcodec"
	"actionrec/internal/store"
	"actionrec/recipe"
	"actionrec/video"
)

// Remember returns what was kept of a clip under some settings, by the clip's content, or else computes and keeps it.
func Remember[T any](c *CachingExtractor, clip video.Clip, settings any, compute func() (T, error)) (result T, err error) {
	origin, err := store.OriginOf(clip.Source())
	if c.kept == nil || err != nil {
		return compute()
	}
	content, err := c.contents.Whole(clip.Path)
	part := clip.Source()
	part.Path, part.FrameRate = content, cmp.Or(part.FrameRate, 25) // as zero means
	var streams []recipe.Recipe
	for i := range c.Recipe.Streams {
		streams = append(streams, c.AsRun(c.Recipe).Alone(i))
	}
	key, keyErr := store.Key([]any{featureVersion, streams, settings, part})
	if err != nil || keyErr != nil {
		return compute()
	}
	if cborcodec.Decode(c.kept.Get(key), &result) == nil {
		return result, nil
	}
	if result, err = compute(); err != nil {
		return result, err
	}
	// A file that is still being written has no one content.
	if now, _ := store.OriginOf(clip.Source()); now == origin {
		if data, err := cborcodec.Encode(result); err == nil {
			c.kept.Put(key, data)
		}
	}
	return result, nil
}
