package actionrec

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"actionrec/internal/npy"
	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/video"
)

func errBagForVideo(clip Clip) error {
	return VideoError{fmt.Errorf("%s: %w: it holds features already", clip.Path, video.ErrNotVideo)}
}

// BagRecipe returns the recipe for a user's own features, whose length it takes from one of their .npy files.
func BagRecipe(example string, method pooling.Method) (Recipe, error) {
	return Choices{Pooling: method}.BagRecipe(Clips(example))
}

// BagRecipe returns the recipe for one or more .npy files. The choices of networks, motion and flow play no part.
// If every file holds one vector, the default is to classify those as they are.
func (c Choices) BagRecipe(clips []Clip) (Recipe, error) {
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
	if c.Pooling == "" && !slices.ContainsFunc(clips, func(clip Clip) bool { bag, _ := npy.ReadBag(clip.Path); return len(bag) > 1 }) {
		c.Pooling = pooling.None
	}
	r := c.learning(cmp.Or(c.Samples, MaxSamples))
	r.Streams = []Stream{{Input: Bags, Length: len(example[0])}}
	return r, r.Validate()
}

func (r Recipe) readsBags() bool { return r.Streams[0].Input == Bags }

func (e *Extractor) readBag(path string) (*Features, error) {
	if e.recipe.readsBags() != video.IsBag(path) {
		return nil, VideoError{fmt.Errorf("%s: a model is for videos or for .npy features, and this one is for the other", path)}
	}
	bag, err := npy.ReadBag(path)
	switch length := e.recipe.Streams[0].Length; {
	case err != nil:
	case len(bag[0]) != length:
		err = fmt.Errorf("its features have %d values, and the others %d; the shape must be (samples, features)", len(bag[0]), length)
	case len(bag) > 1 && e.recipe.Pooling.Method == pooling.None:
		err = fmt.Errorf("it holds %d vectors, and with no pooling a file must hold one", len(bag))
	case slices.ContainsFunc(bag, func(feature []float32) bool { return !vec.Finite(feature) }):
		err = errors.New("it holds values that are not finite")
	case e.recipe.Pooling.Method == pooling.None && max(slices.Max(bag[0]), -slices.Min(bag[0])) > 1e15:
		err = errors.New("it holds values beyond ±1e15, whose squares overflow; scale the features down")
	default:
		return &Features{Bags: [][][]float32{vec.Spread(bag, e.recipe.Samples)}}, nil
	}
	return nil, VideoError{fmt.Errorf("%s: %w", path, err)}
}

// noiseBag stands in for negatives where there is no network to show white noise to.
func noiseBag(count, length int) [][]float32 {
	random := rand.New(rand.NewPCG(0, 0))
	values := make([]float32, count*length)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return slices.Collect(slices.Chunk(values, length))
}
