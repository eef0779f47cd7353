package learn

import (
	"cmp"
	"errors"
	"slices"

	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/recipe"
)

// check makes the poolers of a model that was read from a file. A checksum does not stop a
// crafted one, so it also refuses any content that could not classify.
func (m *Model) check() error {
	c := &m.content
	if err := c.Recipe.Ready(); err != nil {
		return err
	}
	if c.Sequence != nil {
		return m.checkSequence()
	}
	streams := len(c.Recipe.Streams)
	if len(c.Classes) == 0 || len(c.Streams) != streams || c.Classifier == nil || !c.Rejection.Resemblance.fits(c) ||
		!vec.HasShape(c.Rejection.Centroids, len(c.Classes), streams) || (c.Refined != nil) != c.Recipe.Classifier.Refine {
		return errMisfit
	}
	for stream := range streams {
		if err := c.checkStream(stream); err != nil {
			return err
		}
	}
	if err := m.makePoolers(); err != nil {
		return err
	}
	lengths := m.descriptorLengths()
	return cmp.Or(c.Classifier.Validate(len(c.Classes), lengths), m.checkRefined(lengths))
}

// descriptorLengths are by pooled stream.
func (m *Model) descriptorLengths() (lengths []int) {
	for _, v := range m.pooled {
		if v.Method.ReadsScores() {
			lengths = append(lengths, len(m.content.Classes))
		} else {
			lengths = append(lengths, v.pooler.Length(len(m.content.Streams[v.Stream].Statistics.Mean)))
		}
	}
	return lengths
}

var errMisfit = errors.New("its parts do not fit each other")

func (c *modelContent) checkStream(stream int) error {
	s := c.Streams[stream]
	length, features := len(s.Statistics.Mean), slices.Clone(s.Negatives)
	for _, class := range c.Rejection.Centroids {
		features = append(features, class[stream])
	}
	if length == 0 || (len(s.Negatives) > 0) != c.Recipe.HasNegatives(stream) || len(s.Negatives) > recipe.MaxSamples ||
		!vec.HasShape(features, len(features), length) || (s.Samples != nil) != c.Recipe.Pooling.Method.ReadsScores() {
		return errMisfit
	}
	if s.Samples != nil {
		return s.Samples.Validate(len(c.Classes), []int{length})
	}
	return nil
}

func (m *Model) checkRefined(lengths []int) error {
	r, classes := m.content.Refined, len(m.content.Classes)
	if r == nil {
		return nil
	}
	if r.Classifier == nil || !vec.HasShape(r.Virtual, classes, len(m.pooled)) {
		return errMisfit
	}
	for _, points := range r.Virtual {
		for i, v := range m.pooled {
			if v.Method == pooling.SVMP && len(points[i]) != lengths[i]-1 {
				return errMisfit
			}
		}
	}
	return r.Classifier.Validate(classes, lengths)
}
