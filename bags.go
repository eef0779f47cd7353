package actionrec

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"actionrec/internal/npy"
	"actionrec/pooling"
)

// IsBag reports whether a path names a .npy bag of features, and not a video.
func IsBag(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// BagRecipe returns the recipe for a user's own features, whose length it takes from one of their .npy files.
func BagRecipe(example string, method pooling.Method) (Recipe, error) {
	bag, err := npy.ReadBag(example)
	if err != nil {
		return Recipe{}, fmt.Errorf("%s: %w", example, err)
	}
	r := Recipe{Samples: MaxSamples, Streams: []Stream{{Input: Bags, Length: len(bag[0])}}, Pooling: pooling.Default()}
	r.Pooling.Method = method
	return r, r.Validate()
}

func (r Recipe) readsBags() bool { return r.Streams[0].Input == Bags }

func (e *Extractor) readBag(path string) (*Features, error) {
	if e.recipe.readsBags() != IsBag(path) {
		return nil, VideoError{fmt.Errorf("%s: a model is for videos or for .npy features, and this one is for the other", path)}
	}
	bag, err := npy.ReadBag(path)
	switch length := e.recipe.Streams[0].Length; {
	case err != nil:
	case len(bag[0]) != length:
		err = fmt.Errorf("its features have %d values, and the others %d; the shape must be (samples, features)", len(bag[0]), length)
	case slices.ContainsFunc(bag, func(feature []float32) bool { return !finite(feature) }):
		err = errors.New("it holds values that are not finite")
	default:
		return &Features{Bags: [][][]float32{spread(bag, e.recipe.Samples)}}, nil
	}
	return nil, VideoError{fmt.Errorf("%s: %w", path, err)}
}

// noiseBag stands in for negatives where there is no network to show white noise to.
func noiseBag(length int) [][]float32 {
	random := rand.New(rand.NewPCG(0, 0))
	values := make([]float32, negativeCount*length)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return slices.Collect(slices.Chunk(values, length))
}
