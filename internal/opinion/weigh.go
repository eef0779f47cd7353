package opinion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/classify"
	"actionrec/internal/zeroshot"
	"actionrec/learn"
)

// These were chosen on groups 08 to 16 of ucf20 and half of everyday, with a first model that had not seen the clips.
const (
	// Below this score the first model names too much footage of other actions.
	sureScore = 0.8
	// sharpness tempers X-CLIP's logits, which are surer than they are right.
	sharpness = 0.7
	// The first model's favour, as a logit, at its own threshold for unknown, and for each logit that a video is above that.
	favourAtThreshold, favourSlope = 2, 0.75
	// X-CLIP was trained on the Kinetics names, and underrates a class that has none. Such a class's favour gains this logit.
	unnamedFavour = 3
	// leastProbability is the least at which the best label is shown.
	leastProbability = 0.25
)

// sure takes the first model's classes, the best first.
func sure(top []learn.Guess) bool { return top[0].Score >= sureScore }

// names are the labels that a second opinion chooses among: the first model's classes, and then the other Kinetics names.
type names struct {
	labels  []string
	texts   [][][]float32 // the embeddings of each label's names
	unnamed []bool        // for each of the first model's classes, whether no Kinetics name means it
}

func namesFor(classes []string) (n names) {
	others := zeroshot.Kinetics400()
	for _, class := range classes {
		own := zeroshot.NamesOf(class)
		n.labels, n.texts = append(n.labels, class), append(n.texts, zeroshot.Shipped(own...))
		before := len(others)
		others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(own, name) })
		n.unnamed = append(n.unnamed, len(others) == before)
	}
	for _, name := range others {
		n.labels, n.texts = append(n.labels, name), append(n.texts, zeroshot.Shipped(name))
	}
	return n
}

func (n names) logit(label string, embedding []float32) float64 {
	return floats.LogSumExp(zeroshot.Logits(embedding, n.texts[slices.Index(n.labels, label)]))
}

// weigh takes the first model's classes, the best first, as a prior for X-CLIP's logits. Every label has a weight of 1, and
// the first's classes share more, the more familiar it finds the video. So it can lift a class, but rule none out.
func (n names) weigh(first []learn.Guess, embedding []float32) learn.Verdict {
	logits := make([]float64, len(n.labels))
	for i, texts := range n.texts {
		logits[i] = sharpness * floats.LogSumExp(zeroshot.Logits(embedding, texts))
	}
	seen, known := floats.MaxIdx(logits), min(first[0].Score/first[0].Probability, 1-1e-6)
	favour := math.Exp(favourAtThreshold) * math.Pow(known/(1-known), favourSlope)
	for _, guess := range first {
		class, weight := slices.Index(n.labels, guess.Label), favour*guess.Probability
		if n.unnamed[class] {
			weight *= math.Exp(unnamedFavour)
		}
		logits[class] += math.Log1p(weight)
	}
	p := classify.Softmax(logits, 1)
	best := floats.MaxIdx(p)
	v := learn.Verdict{Scores: logits, Probabilities: p, Familiarity: math.Log(p[best] / leastProbability), By: learn.BySecond}
	if best != seen && n.labels[best] == first[0].Label && v.Familiarity >= 0 {
		v.By = learn.ByFirst // X-CLIP alone would have said otherwise
	}
	return v
}
