package stream

import (
	"errors"
	"fmt"
	"slices"

	"actionrec/internal/npy"
	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/recipe"
	"actionrec/video"
)

func (e *Extractor) readBag(path string) (*recipe.Features, error) {
	if e.Recipe.ReadsBags() != video.IsBag(path) {
		return nil, video.Errorf(path, "a model is for videos or for .npy features, and this one is for the other")
	}
	bag, err := npy.ReadBag(path)
	switch length := e.Recipe.Streams[0].Length; {
	case err != nil:
	case len(bag[0]) != length:
		err = fmt.Errorf("its features have %d values, and the others %d; the shape must be (samples, features)", len(bag[0]), length)
	case len(bag) > 1 && e.Recipe.Pooling.Method == pooling.None:
		err = fmt.Errorf("it holds %d vectors, and with no pooling a file must hold one", len(bag))
	case slices.ContainsFunc(bag, func(feature []float32) bool { return !vec.Finite(feature) }):
		err = errors.New("it holds values that are not finite")
	case e.Recipe.Pooling.Method == pooling.None && max(slices.Max(bag[0]), -slices.Min(bag[0])) > 1e15:
		err = errors.New("it holds values beyond ±1e15, whose squares overflow; scale the features down")
	default:
		return &recipe.Features{Bags: [][][]float32{vec.Spread(bag, e.Recipe.Samples)}}, nil
	}
	return nil, video.Errorf(path, "%w", err)
}
