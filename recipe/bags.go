package recipe

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"actionrec/internal/npy"
	"actionrec/pooling"
	"actionrec/video"
)

// BagRecipe returns the recipe for one or more .npy files. The choices of networks, motion and flow play no part.
// If every file holds one vector, the default is to classify those as they are.
func (c Choices) BagRecipe(clips []video.Clip) (Recipe, error) {
	if len(clips) == 0 {
		return Recipe{}, errors.New("there are no .npy files")
	}
	example, err := npy.ReadBag(clips[0].Path)
	if err != nil {
		return Recipe{}, fmt.Errorf("%s: %w", clips[0].Path, err)
	}
	if c, err = c.withPreset(); err != nil {
		return Recipe{}, err
	}
	// A file that cannot be read is reported when its turn comes.
	if c.Pooling == "" && !slices.ContainsFunc(clips, func(clip video.Clip) bool { bag, _ := npy.ReadBag(clip.Path); return len(bag) > 1 }) {
		c.Pooling = pooling.None
	}
	r := c.learning(cmp.Or(c.Samples, MaxSamples))
	r.Streams = []Stream{{Input: Bags, Length: len(example[0])}}
	return r, r.Validate()
}
