package zeroshot

import (
	"context"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/learn"
	"actionrec/models"
	"actionrec/recipe"
)

// A ranking scores each label by its best window, so that a short action in a long video counts in full. A window's
// scores are its log probabilities among the labels and their rivals, so one that shows something else adds nothing.
type ranking struct {
	*Ranker
	scores       []float64
	mostFamiliar float64
	stillness    stream.Stillness

	// Of each sample, where there is to be evidence.
	evidence   []stream.Evidence
	embeddings [][]float32
	previews   map[int]func() (stream.Preview, error) // of those that may yet be among the best
}

// Join has a pass rank the labels. Once it has run, the function gives the answer and, if
// it is to explain, the evidence: the best label's logit for each frame.
func (r *Ranker) Join(ctx context.Context, pass *stream.Pass, explain bool) func() (learn.Result, []stream.Evidence, error) {
	k := &ranking{Ranker: r, scores: slices.Repeat([]float64{math.Inf(-1)}, len(r.labels)), mostFamiliar: math.Inf(-1), previews: map[int]func() (stream.Preview, error){}}
	pass.ObserveWindows(models.XCLIPWindow, windowSeconds, stream.Extras{Previews: explain}, func(window stream.Window) engine.Task {
		return func() (func() error, error) {
			features, err := pass.Features(window)
			if err != nil {
				return nil, err
			}
			logits, err := r.logits(ctx, features.Bags)
			return func() error { k.add(window, features, logits); return nil }, err
		}
	})
	return func() (learn.Result, []stream.Evidence, error) {
		result := verdictOf(k.scores, k.mostFamiliar).Result(r.labels, k.stillness.Still())
		score := k.frameScores(result.Top[0].Label)
		for i := range k.evidence {
			k.evidence[i].Score = score(i)
		}
		return result, k.evidence, pass.Illustrate(k.evidence, k.previews)
	}
}

func (k *ranking) add(window stream.Window, features *recipe.Features, logits []float64) {
	total := floats.LogSumExp(logits)
	if features.Still {
		total += 1000 // an empty window fits any word, so it ranks them only where there is no other
	} else {
		k.mostFamiliar = max(k.mostFamiliar, k.familiarity(logits))
	}
	for i := range k.scores {
		k.scores[i] = max(k.scores[i], logits[i]-total)
	}
	for i, o := range window {
		if k.stillness.Add(o); o.Preview != nil {
			k.previews[len(k.evidence)] = o.Preview
			k.evidence, k.embeddings = append(k.evidence, stream.Evidence{Time: o.Time}), append(k.embeddings, features.Bags[0][i])
		}
	}
	k.dropPreviews()
}

// dropPreviews keeps memory flat, though the best label is known only at the end: it holds the best samples of those that lead.
func (k *ranking) dropPreviews() {
	const leaders = 3
	if len(k.previews) <= leaders*stream.MaxPreviews {
		return
	}
	held, kept := slices.Sorted(maps.Keys(k.previews)), map[int]func() (stream.Preview, error){}
	for _, leader := range learn.Rank(k.labels, k.scores)[:min(leaders, len(k.labels))] {
		for _, i := range stream.Best(held, k.frameScores(leader.Label)) {
			kept[i] = k.previews[i]
		}
	}
	k.previews = kept
}

func (k *ranking) frameScores(label string) func(sample int) float64 {
	text := k.texts[slices.Index(k.labels, label)]
	return func(sample int) float64 { return Logit(k.embeddings[sample], text) }
}
