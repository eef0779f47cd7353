package actionrec

import (
	"cmp"
	"errors"
	"slices"

	"actionrec/classify"
	"actionrec/internal/vec"
	"actionrec/pooling"
)

// A Model names actions from features. It is safe for concurrent use.
type Model struct {
	content modelContent
	poolers []*pooling.Pooler
}

// modelContent is what a model file holds. Its field names, and those of its
// parts, are the file's format: see docs/formats.md before changing one.
type modelContent struct {
	Recipe     Recipe
	Classes    []string
	Streams    []streamContent
	Classifier *classify.Classifier
	Rejection  rejection
	Training   []seen
}

// streamContent describes normalised features.
type streamContent struct {
	Statistics pooling.Statistics
	Negatives  [][]float32
}

// Recipe returns how the model's features are made. The caller must not change its slices.
func (m *Model) Recipe() Recipe { return m.content.Recipe }

// Classes returns the actions that the model knows, sorted.
func (m *Model) Classes() []string { return slices.Clone(m.content.Classes) }

// Unknown is the label of a video that shows none of a model's actions.
const Unknown = "unknown"

// A Doubt is why a video is [Unknown].
type Doubt string

// The doubts.
const (
	Still      Doubt = "still"      // it is blank or frozen
	Unfamiliar Doubt = "unfamiliar" // it is not enough like any class
)

// A Result is a model's answer for one video.
type Result struct {
	Label string  // the best class, or [Unknown]
	Doubt Doubt   // empty unless the video was rejected
	Top   []Guess // every class, the best first
}

// A Guess is a class and its probability, given that the video shows one of the model's classes.
type Guess struct {
	Label       string  `json:"label"`
	Probability float64 `json:"probability"`
}

// Classify names the action in features that were made by the model's recipe.
func (m *Model) Classify(features *Features) (Result, error) {
	misfit := len(features.Bags) != len(m.poolers)
	for stream := 0; !misfit && stream < len(m.poolers); stream++ {
		bag, length := features.Bags[stream], len(m.content.Streams[stream].Statistics.Mean)
		misfit = len(bag) == 0 || slices.ContainsFunc(bag, func(feature []float32) bool { return len(feature) != length })
	}
	if misfit {
		return Result{}, errors.New("the features were not made by this model's recipe")
	}
	bags := normalised(features.Bags)
	decision := m.content.Classifier.Decide(m.pool(bags))

	r := Result{Top: m.rank(decision)}
	switch {
	case features.Still:
		r.Label, r.Doubt = Unknown, Still
	case m.rejects(decision, means(bags)):
		r.Label, r.Doubt = Unknown, Unfamiliar
	default:
		r.Label = r.Top[0].Label
	}
	return r, nil
}

func (m *Model) rank(decision classify.Decision) (top []Guess) {
	for class, p := range m.content.Classifier.Probabilities(decision.Scores) {
		top = append(top, Guess{m.content.Classes[class], p})
	}
	slices.SortStableFunc(top, func(a, b Guess) int { return cmp.Compare(b.Probability, a.Probability) })
	return top
}

func normalised(bags [][][]float32) [][][]float32 {
	copies := make([][][]float32, len(bags))
	for stream, bag := range bags {
		for _, feature := range bag {
			copies[stream] = append(copies[stream], slices.Clone(feature))
		}
		pooling.Normalise(copies[stream])
	}
	return copies
}

func means(bags [][][]float32) (all [][]float32) {
	for _, bag := range bags {
		all = append(all, vec.Mean(bag))
	}
	return all
}

func (m *Model) pool(bags [][][]float32) (descriptors [][]float32) {
	for stream, pooler := range m.poolers {
		descriptors = append(descriptors, pooler.Pool(bags[stream]))
	}
	return descriptors
}

func (m *Model) makePoolers() error {
	for _, s := range m.content.Streams {
		pooler, err := pooling.New(m.content.Recipe.Pooling, s.Statistics, s.Negatives)
		if err != nil {
			return err
		}
		m.poolers = append(m.poolers, pooler)
	}
	return nil
}
