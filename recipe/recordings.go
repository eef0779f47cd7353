package recipe

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"actionrec/models"
	"actionrec/pooling"
)

// RecordingsRecipe is [Choices.Recipe] for a model of annotated recordings. It has no motion stream, and pools by the mean unless told otherwise.
// Unless the preset is [Action], its streams see whole frames: a still state has no motion to follow, and a fixed camera's events differ by where they happen.
func (c Choices) RecordingsRecipe(ctx context.Context, store models.Store) (Recipe, error) {
	c.Motion, c.Pooling = cmp.Or(c.Motion, NoStream), cmp.Or(c.Pooling, pooling.Mean)
	c.Classifier, c.NoGraph = Classifier{}, true // it has a classifier of its own
	c.WholeFrame = c.WholeFrame || c.Preset != Action
	r, err := c.Recipe(ctx, store)
	if err != nil {
		return r, err
	}
	return r, r.SuitsRecordings()
}

// SuitsRecordings reports a recipe that a model of recordings cannot have.
func (r Recipe) SuitsRecordings() error {
	switch {
	case r.ReadsBags() || slices.ContainsFunc(r.Streams, Stream.IsMotion):
		return errors.New("recordings need a network's features of each sample, and take no motion stream or .npy files")
	case r.Pooling.Method != pooling.Mean && r.Pooling.Method != pooling.SVMP:
		return errors.New("recordings are pooled by mean or by svmp")
	}
	return nil
}
