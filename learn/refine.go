package learn

import (
	"context"
	"slices"

	"actionrec/classify"
	"actionrec/internal/vec"
	"actionrec/pooling"
)

// refined is the outcome of the SVM pooling paper's algorithm 2. The paper does not say how to test. A video's own class
// would leak its label, so it takes the virtual points of the class that the first round's classifier gives it.
type refined struct {
	Virtual    [][][]float32 // by class and then by pooled stream; nil for one that is not SVMP
	Classifier *classify.Classifier
}

// refine adds each class's plane to its videos' bags as one more positive, pools them again, and trains again.
func (f *fitting) refine(ctx context.Context, settings classify.Settings) error {
	const mostRounds, settled = 3, 0.01
	r, set := &refined{Classifier: f.content.Classifier}, f.set
	settings.Weights = r.Classifier.Weights
	for range mostRounds {
		next := f.virtualPoints(r.Classifier)
		if r.Virtual != nil && change(r.Virtual, next) < settled*settled {
			break
		}
		r.Virtual, set.Descriptors = next, f.poolAll(next, settings.Threads)
		trainer, err := classify.NewTrainer(set, settings)
		if err != nil {
			return err
		}
		if r.Classifier, err = trainer.Fit(ctx); err != nil {
			return err
		}
	}
	f.content.Refined = r
	return nil
}

// virtualPoints are the planes without their entry for the descriptor's bias, at unit length.
func (f *fitting) virtualPoints(c *classify.Classifier) (all [][][]float32) {
	for class := range f.content.Classes {
		points := make([][]float32, len(f.pooled))
		for i, v := range f.pooled {
			if plane := c.Planes[i][class]; v.Method == pooling.SVMP {
				points[i] = slices.Clone(plane[:len(plane)-1])
				vec.Unit(points[i])
			}
		}
		all = append(all, points)
	}
	return all
}

// change returns the squared distance between two sets of points, relative to the first.
func change(before, after [][][]float32) float32 {
	old := slices.Concat(slices.Concat(before...)...)
	difference := vec.Difference(slices.Concat(slices.Concat(after...)...), old)
	return vec.Dot(difference, difference) / vec.Dot(old, old)
}
