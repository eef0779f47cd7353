package learn

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"actionrec/classify"
	"actionrec/internal/parallel"
	"actionrec/internal/vec"
	"actionrec/recipe"
	"actionrec/video"
)

const (
	// A threshold needs classes to hold out, and enough right answers for a tenth of them to be measured.
	thresholdClasses = 5
	thresholdAnswers = 50
	mostRightLost    = 0.10
	// Catching more of the unseen classes than this is not worth any right answer.
	enoughUnseenCaught = 0.95
	// likenessSpread is about how much the cosines vary between clips of a class.
	likenessSpread = 0.05
	beyondDoubt    = 10 // a familiarity
)

// cues are the signs that a video is familiar: its best class's lead, its likeness to that class
// in the networks' features, how far it leans towards the negative bag, and its likeness in the other streams.
type cues [4]float64

// cueImportance weighs the cues, each in units of its spread among right answers.
var cueImportance = cues{1, 0.4, -0.1, 0.2}

// A rejection decides when a video is unknown.
type rejection struct {
	Centroids []vec.Rows // mean features, by class and then by stream
	// A video is unknown when its cues, so weighted, add up to less than the
	// threshold. Weights are nil where there were too few classes or clips to set one.
	Weights   *cues
	Threshold float64
	// Resemblance decides in their place. With neither, a video must only be more like a class than like the negatives.
	Resemblance *resemblance `json:",omitzero"`
}

// likeness adds up cosines, over the streams that have a negative bag and over the others.
func (m *Model) likeness(meanFeatures, centroids [][]float32) (networks, others float64) {
	for stream, feature := range meanFeatures {
		if cosine := vec.Cosine(feature, centroids[stream]); m.content.Recipe.HasNegatives(stream) {
			networks += cosine
		} else {
			others += cosine
		}
	}
	return networks, others
}

func (m *Model) cues(decision classify.Decision, meanFeatures, bestCentroids [][]float32) cues {
	// Only the first stream judges the leaning: frames, where there are any, tell scenes apart best.
	var leaning float64
	if s := m.content.Streams[0]; len(s.Negatives) > 0 {
		leaning = vec.Cosine(vec.Difference(meanFeatures[0], s.Statistics.Mean), vec.Difference(vec.Mean(s.Negatives), s.Statistics.Mean))
	}
	networks, others := m.likeness(meanFeatures, bestCentroids)
	return cues{decision.Lead, networks, leaning, others}
}

func (r rejection) familiarity(c cues) float64 { return floats.Dot(r.Weights[:], c[:]) }

// familiarity is that of a [Verdict].
func (m *Model) familiarity(decision classify.Decision, meanFeatures [][]float32) float64 {
	r := m.content.Rejection
	if r.Weights != nil {
		return r.familiarity(m.cues(decision, meanFeatures, r.Centroids[decision.Best()])) - r.Threshold
	}
	if r.Resemblance != nil {
		return r.Resemblance.familiarity(m.directions(meanFeatures))
	}
	if !m.content.Recipe.AnyNegatives() {
		return beyondDoubt
	}
	// The nearest negative stands for the bag: its mean is a generic picture, which resembles everything.
	likeNegatives := 0.0
	for stream, feature := range meanFeatures {
		if negatives := m.content.Streams[stream].Negatives; len(negatives) > 0 {
			nearest := -1.0
			for _, negative := range negatives {
				nearest = max(nearest, vec.Cosine(feature, negative))
			}
			likeNegatives += nearest
		}
	}
	likeClasses := math.Inf(-1)
	for _, class := range r.Centroids {
		networks, _ := m.likeness(meanFeatures, class)
		likeClasses = max(likeClasses, networks)
	}
	return (likeClasses - likeNegatives) / likenessSpread
}

// Rejections are what a model's threshold did to held-out clips.
type Rejections struct {
	Right float64 // share of the right answers that it rejected
	// Unseen is the share of the clips of classes left out of training that it rejected.
	// It is NaN where there are too few classes to leave any out, or samples' scores are pooled, whose classifiers saw every class.
	Unseen float64
}

// fitRejection returns nil where there are too few clips to measure it on.
func (f *fitting) fitRejection(ctx context.Context, held []classify.HeldOut, noise []recipe.Input, threads int) *Rejections {
	m, samples := f.Model, f.samples
	r, members := &m.content.Rejection, make([][]trainingSample, len(m.content.Classes))
	for _, s := range samples {
		members[s.class] = append(members[s.class], s)
	}
	for _, class := range members {
		r.Centroids = append(r.Centroids, m.centroids(class, func(trainingSample) bool { return true }))
	}
	cuesOf := func(held []classify.HeldOut) []cues {
		all := make([]cues, len(held))
		parallel.For(len(held), threads, func(i int) {
			h := held[i]
			s := samples[h.Sample]
			// A new video's own group is in no centroid, so neither may a held-out one's be.
			others := m.centroids(members[h.Best()], func(other trainingSample) bool { return other.group != s.group })
			all[i] = m.cues(h.Decision, s.means, others)
		})
		return all
	}
	wrong := map[video.Clip]bool{}
	for _, h := range held {
		wrong[samples[h.Sample].Clip] = !h.Right()
	}
	byResemblance := func() *Rejections {
		return f.fitResemblance(members, noise, func(s trainingSample) bool { return !wrong[s.Clip] })
	}
	held = slices.DeleteFunc(slices.Clone(held), func(h classify.HeldOut) bool { return !h.Right() })
	if len(m.content.Classes) < thresholdClasses || len(held) < thresholdAnswers {
		return byResemblance()
	}
	if m.content.Recipe.Pooling.Method.ReadsScores() {
		return r.setThreshold(cuesOf(held), nil)
	}
	unseen := cuesOf(f.trainer.Unseen(ctx, m.content.Classifier.Weights))
	if len(unseen) == 0 {
		return byResemblance()
	}
	return r.setThreshold(cuesOf(held), unseen)
}

// centroids returns each stream's mean feature over the chosen samples, at unit length, or zeros if there are none.
func (m *Model) centroids(samples []trainingSample, chosen func(trainingSample) bool) (all [][]float32) {
	for stream, content := range m.content.Streams {
		sum := make([]float32, len(content.Statistics.Mean))
		for _, s := range samples {
			if chosen(s) {
				vec.Add(sum, 1, s.means[stream])
			}
		}
		vec.Unit(sum)
		all = append(all, sum)
	}
	return all
}

func (r *rejection) setThreshold(rightCues, unseenCues []cues) *Rejections {
	r.Weights = &cues{}
	for cue, importance := range cueImportance {
		var values []float64
		for _, c := range rightCues {
			values = append(values, c[cue])
		}
		r.Weights[cue] = importance / max(stat.StdDev(values, nil), 1e-6)
	}
	sorted := func(all []cues) (familiarities []float64) {
		for _, c := range all {
			familiarities = append(familiarities, r.familiarity(c))
		}
		slices.Sort(familiarities)
		return familiarities
	}
	right, unseen := sorted(rightCues), sorted(unseenCues)

	if r.Threshold = right[mostLost(len(right))]; unseen != nil {
		caught := unseen[int(enoughUnseenCaught*float64(len(unseen)))]
		r.Threshold = min(r.Threshold, max(caught, (caught+right[0])/2))
	}
	return &Rejections{shareBelow(right, r.Threshold), shareBelow(unseen, r.Threshold)}
}

// mostLost is how many right answers a threshold may reject: one standard error short of the limit, so that it holds for new clips too.
func mostLost(right int) int {
	n := float64(right)
	return int(n*mostRightLost - math.Sqrt(n*mostRightLost*(1-mostRightLost)))
}

func shareBelow(sorted []float64, threshold float64) float64 {
	count, _ := slices.BinarySearch(sorted, threshold)
	return float64(count) / float64(len(sorted))
}
