package opinion

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/classify"
	"actionrec/internal/zeroshot"
	"actionrec/learn"
)

const (
	sureScore = 0.9
)

// sure takes the first model's classes, the best first.
func sure(top []learn.Guess) bool { return top[0].Score >= sureScore }

// names are the labels that a second opinion chooses among: the first model's classes, and then the other Kinetics names.
type names struct {
	labels []string
	texts  [][][]float32 // the embeddings of each label's names
}

func namesFor(classes []string) (n names) {
	others := zeroshot.Kinetics400()
	for _, class := range classes {
		own := zeroshot.NamesOf(class)
		n.labels, n.texts = append(n.labels, class), append(n.texts, zeroshot.Shipped(own...))
		others = slices.DeleteFunc(others, func(name string) bool { return slices.Contains(own, name) })
	}
	for _, name := range others {
		n.labels, n.texts = append(n.labels, name), append(n.texts, zeroshot.Shipped(name))
	}
	return n
}

func (n names) logit(label string, embedding []float32) float64 {
	return floats.LogSumExp(zeroshot.Logits(embedding, n.texts[slices.Index(n.labels, label)]))
}

func (n names) weigh(first []learn.Guess, embedding []float32) learn.Verdict {
	logits := make([]float64, len(n.labels))
	for i, texts := range n.texts {
		logits[i] = floats.LogSumExp(zeroshot.Logits(embedding, texts))
	}
	p := classify.Softmax(logits, 1)
	return learn.Verdict{Scores: logits, Probabilities: p, Familiarity: math.Log(floats.Max(p) / 0.3), By: learn.BySecond}
}
