package actionrec

import (
	"context"
	"math"
	"slices"

	"actionrec/classify"
	"actionrec/internal/vec"
)

// What a threshold needs: classes to hold out, and enough right answers for a tenth of them to be measured.
const (
	thresholdClasses = 5
	thresholdAnswers = 50
	mostRightLost    = 0.10
	// Catching more of the unseen classes than this is not worth any right answer.
	enoughUnseenCaught = 0.95
)

// A rejection decides when a video is unknown: by its familiarity, or else by the centroids.
type rejection struct {
	Threshold float64
	// Centroids are each stream's mean features of each class, where no threshold could be set.
	Centroids [][][]float32
}

// familiarity is the best class's lead, less how far the video leans from the training
// set towards the negative bag. Only the first stream judges that: frames, where there are any, tell scenes apart best.
func (m *Model) familiarity(decision classify.Decision, meanFeatures [][]float32) float64 {
	s := m.content.Streams[0]
	return decision.Lead - vec.Cosine(vec.Difference(meanFeatures[0], s.Statistics.Mean), vec.Difference(vec.Mean(s.Negatives), s.Statistics.Mean))
}

func (m *Model) rejects(decision classify.Decision, meanFeatures [][]float32) bool {
	r := m.content.Rejection
	if r.Centroids == nil {
		return m.familiarity(decision, meanFeatures) < r.Threshold
	}
	// The nearest negative stands for the bag: its mean is a generic picture, which resembles everything.
	likeNegatives, likeClass := 0.0, make([]float64, len(m.content.Classes))
	for stream, feature := range meanFeatures {
		nearest := -1.0
		for _, negative := range m.content.Streams[stream].Negatives {
			nearest = max(nearest, vec.Cosine(feature, negative))
		}
		likeNegatives += nearest
		for class, centroid := range r.Centroids[stream] {
			likeClass[class] += vec.Cosine(feature, centroid)
		}
	}
	return likeNegatives > slices.Max(likeClass)
}

// Rejections are what a model's threshold did to held-out clips.
type Rejections struct {
	Right  float64 // share of the right answers that it rejected
	Unseen float64 // share of the clips of classes left out of training that it rejected
}

// fitRejection returns nil where there are too few classes or clips for a threshold.
func (m *Model) fitRejection(ctx context.Context, trainer *classify.Trainer, held []classify.HeldOut, samples []trainingSample) *Rejections {
	familiarities := func(held []classify.HeldOut) (sorted []float64) {
		for _, h := range held {
			sorted = append(sorted, m.familiarity(h.Decision, samples[h.Sample].means))
		}
		slices.Sort(sorted)
		return sorted
	}
	right := familiarities(slices.DeleteFunc(slices.Clone(held), func(h classify.HeldOut) bool { return !h.Right() }))
	var unseen []float64
	if len(m.content.Classes) >= thresholdClasses && len(right) >= thresholdAnswers {
		unseen = familiarities(trainer.Unseen(ctx, m.content.Classifier.Weights))
	}
	if len(unseen) == 0 {
		m.content.Rejection.Centroids = m.centroids(samples)
		return nil
	}
	// One standard error short of the limit, so that it holds for new clips too.
	n := float64(len(right))
	lost := int(n*mostRightLost - math.Sqrt(n*mostRightLost*(1-mostRightLost)))
	caught := unseen[int(enoughUnseenCaught*float64(len(unseen)))]
	threshold := min(right[lost], max(caught, (caught+right[0])/2))
	m.content.Rejection.Threshold = threshold
	below := func(sorted []float64) float64 {
		count, _ := slices.BinarySearch(sorted, threshold)
		return float64(count) / float64(len(sorted))
	}
	return &Rejections{below(right), below(unseen)}
}

func (m *Model) centroids(samples []trainingSample) [][][]float32 {
	all := make([][][]float32, len(m.content.Streams))
	for stream := range all {
		members := make([][][]float32, len(m.content.Classes))
		for _, s := range samples {
			members[s.class] = append(members[s.class], s.means[stream])
		}
		all[stream] = means(members)
	}
	return all
}
