// Package learn fits a model to features, and gives a model's answer for them. It needs no native library.
package learn

import (
	"errors"
	"slices"

	"actionrec/classify"
	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/recipe"
	"actionrec/sequence"
)

// A Model names actions from features. It is safe for concurrent use.
type Model struct {
	content   modelContent
	pooled    []pooledStream
	unsettled bool // it is not stored
}

type pooledStream struct {
	recipe.PooledStream
	pooler *pooling.Pooler
}

// modelContent is what a model file holds. Its field names, and those of its
// parts, are the file's format: see docs/formats.md before changing one.
type modelContent struct {
	Recipe     recipe.Recipe
	Classes    []string
	Streams    []streamContent
	Classifier *classify.Classifier
	Refined    *refined // nil without algorithm 2
	Rejection  rejection
	Training   []trainedOn
	History    *History `json:",omitzero"`
	// Sequence is set for a model of recordings, which has no Streams, Classifier or Rejection.
	Sequence *sequence.Model `json:",omitzero"`
}

// streamContent describes normalised features.
type streamContent struct {
	Statistics pooling.Statistics
	Negatives  vec.Rows
	// Samples scores single samples, where their scores are pooled.
	Samples *classify.Classifier `json:",omitzero"`
}

// Recipe returns how the model's features are made. The caller must not change its slices.
func (m *Model) Recipe() recipe.Recipe { return m.content.Recipe }

// Classes returns the actions that the model knows, sorted.
func (m *Model) Classes() []string { return slices.Clone(m.content.Classes) }

// Weights returns the shares of the recipe's kernels. A model of recordings has none.
func (m *Model) Weights() []float64 {
	if m.content.Classifier == nil {
		return nil
	}
	return slices.Clone(m.content.Classifier.Weights)
}

// HasThreshold reports whether a video must reach a level of likeness to have a class. Without
// one it is unknown only if it is still, or more like the negative bag than like any class.
func (m *Model) HasThreshold() bool {
	return m.content.Rejection.Weights != nil || m.content.Rejection.Resemblance != nil
}

// Unsettled reports that the classifier's solver ran out of passes, for a model that was just fitted.
func (m *Model) Unsettled() bool { return m.unsettled }

// Pooler returns the model's first way of pooling the features of a stream of any recipe, and all that decides its
// descriptors. The method is empty where the model lacks that stream, or pools it by its scores.
func (m *Model) Pooler(r recipe.Recipe, stream int) (_ *pooling.Pooler, _ pooling.Method, settings any) {
	at := m.Recipe().Find(r, stream)
	for _, v := range m.pooled {
		if v.Stream == at && !v.Method.ReadsScores() {
			return v.pooler, v.Method, []any{m.Recipe().Pooling, m.content.Streams[at]}
		}
	}
	return nil, "", nil
}

// Negatives returns the model's negative bag for a stream of any recipe, or nil. The caller must not change it.
func (m *Model) Negatives(r recipe.Recipe, stream int) [][]float32 {
	if at := m.Recipe().Find(r, stream); at >= 0 && m.content.Sequence == nil {
		return m.content.Streams[at].Negatives
	}
	return nil
}

// Classify names the action in features that were made by the model's recipe. Where that stops early, the answer
// is the same whether or not the features hold the samples after the stop.
func (m *Model) Classify(features *recipe.Features) (Result, error) {
	if result, sure := m.Early(features); sure {
		return result, nil
	}
	return m.resultOf(features.Bags, features)
}

// Early returns the answer from the samples before the recipe's early stop, and whether it stands.
func (m *Model) Early(features *recipe.Features) (_ Result, sure bool) {
	r := m.content.Recipe
	if !r.StopsEarly() {
		return Result{}, false
	}
	result, err := m.resultOf(r.Stop.First(features.Bags), features)
	return result, err == nil && result.Top[0].Score >= r.Stop.Score
}

func (m *Model) resultOf(bags [][][]float32, of *recipe.Features) (Result, error) {
	v, err := m.Score(bags)
	if err != nil {
		return Result{}, err
	}
	result := v.Result(m.content.Classes, of.Still)
	result.Box = of.Box
	return result, nil
}

// Score takes features by stream and then by sample.
func (m *Model) Score(bags [][][]float32) (Verdict, error) {
	c := &m.content
	if c.Sequence != nil {
		return Verdict{}, errors.New("a model of recordings labels a timeline, and not a bag of features")
	}
	misfit := len(bags) != len(c.Streams)
	for stream := 0; !misfit && stream < len(c.Streams); stream++ {
		bag := bags[stream]
		misfit = len(bag) == 0 || !vec.HasShape(bag, len(bag), len(c.Streams[stream].Statistics.Mean))
	}
	if misfit {
		return Verdict{}, errors.New("the features were not made by this model's recipe")
	}
	bags = c.Recipe.Normalised(bags)
	first, decision := m.decide(bags)
	last := c.Classifier
	if c.Refined != nil {
		last = c.Refined.Classifier
	}
	return Verdict{Scores: decision.Scores, Probabilities: last.Probabilities(decision.Scores), Familiarity: m.familiarity(first, means(bags))}, nil
}

// decide returns the same decision twice, unless algorithm 2 refines the first.
func (m *Model) decide(bags [][][]float32) (first, last classify.Decision) {
	first = m.content.Classifier.Decide(m.pool(bags, nil))
	if r := m.content.Refined; r != nil {
		return first, r.Classifier.Decide(m.pool(bags, r.Virtual[first.Best()]))
	}
	return first, first
}

// pool returns each pooled stream's descriptor. The virtual points, by pooled stream, may be nil.
func (m *Model) pool(bags [][][]float32, virtual [][]float32) (descriptors [][]float32) {
	for i, v := range m.pooled {
		bag := bags[v.Stream]
		if v.Method.ReadsScores() {
			bag = sampleScores(m.content.Streams[v.Stream].Samples, bag)
		}
		var point []float32
		if virtual != nil {
			point = virtual[i]
		}
		descriptors = append(descriptors, v.pooler.PoolWith(bag, point))
	}
	return descriptors
}

func (m *Model) makePoolers() error {
	for _, v := range m.content.Recipe.PooledStreams() {
		s, settings := m.content.Streams[v.Stream], m.content.Recipe.Pooling
		settings.Method = v.Method
		pooler, err := pooling.New(settings, s.Statistics, s.Negatives)
		if err != nil {
			return err
		}
		m.pooled = append(m.pooled, pooledStream{v, pooler})
	}
	return nil
}
