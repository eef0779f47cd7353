package learn

import (
	"context"

	"actionrec/classify"
	"actionrec/internal/vec"
)

// fitSampleClassifiers gives each stream a classifier of single samples, in place of the softmax layer of a fine-tuned
// network. It returns each clip's mean probabilities, by stream, from a classifier that did not see its group where there is one.
func (f *fitting) fitSampleClassifiers(ctx context.Context, threads int) (descriptors [][][]float32, err error) {
	// Memory grows with the square of the samples, and neighbours in a clip add little.
	const mostSamples, mostOfAClip = 12_000, 5
	each := min(max(mostSamples/len(f.samples), 1), mostOfAClip)
	r := f.content.Recipe
	for stream, s := range r.Streams {
		set := classify.Set{Classes: f.set.Classes, Descriptors: make([][][]float32, 1), Kernels: []classify.Kernel{r.KernelOf(s)}}
		var owners []int
		for i, sample := range f.samples {
			for _, feature := range vec.Spread(sample.bags[stream], each) {
				set.Descriptors[0], owners = append(set.Descriptors[0], feature), append(owners, i)
				set.Labels, set.Groups = append(set.Labels, sample.class), append(set.Groups, sample.group)
			}
		}
		settings := r.ClassifierSettings(threads)
		settings.Weights, settings.Prior, settings.Graph = nil, nil, classify.Graph{}
		trainer, err := classify.NewTrainer(set, settings)
		if err != nil {
			return nil, err
		}
		c, held, err := trainer.Train(ctx)
		if err != nil {
			return nil, err
		}
		f.content.Streams[stream].Samples = c
		bags := make([][][]float32, len(f.samples))
		for _, h := range held {
			bags[owners[h.Sample]] = append(bags[owners[h.Sample]], probabilities(c, h.Decision))
		}
		for i, bag := range bags {
			if bag == nil {
				bags[i], f.inSample[i] = sampleScores(c, f.samples[i].bags[stream]), true
			}
		}
		descriptors = append(descriptors, means(bags))
	}
	return descriptors, nil
}

func probabilities(c *classify.Classifier, d classify.Decision) (all []float32) {
	for _, p := range c.Probabilities(d.Scores) {
		all = append(all, float32(p))
	}
	return all
}

func sampleScores(c *classify.Classifier, bag [][]float32) (scores [][]float32) {
	for _, feature := range bag {
		scores = append(scores, probabilities(c, c.Decide([][]float32{feature})))
	}
	return scores
}
