package motion

import "actionrec/internal/vec"

// An Encoder is a valid vocabulary, ready for use. It is safe for concurrent use.
type Encoder struct {
	vocabulary *Vocabulary
	lengths    []int
	gather     []func(sums moments, points [][]float32) float64
	assign     []func(dst []int, points [][]float32)
}

// NewEncoder prepares a vocabulary.
func NewEncoder(v *Vocabulary) *Encoder {
	e := &Encoder{vocabulary: v}
	for _, part := range v.Parts {
		if v.Encoding == BagOfWords {
			e.lengths, e.assign = append(e.lengths, len(part.Words[0])), append(e.assign, nearest(part.Words.centres()))
		} else {
			e.lengths, e.gather = append(e.lengths, len(part.Projection.Mean)), append(e.gather, part.Mixture.gatherer(part.Projection.projector()))
		}
	}
	return e
}

// A Tally sums up one video's local descriptors as they come, in memory that does not grow with them.
type Tally struct {
	*Encoder
	moments []moments
	counts  [][]float32
	total   int
}

// NewTally returns an empty tally.
func (e *Encoder) NewTally() *Tally {
	t := &Tally{Encoder: e, counts: vec.Matrix(len(e.assign), e.vocabulary.Size())}
	for part := range e.gather {
		t.moments = append(t.moments, newMoments(e.vocabulary.Size(), e.lengths[part]/2))
	}
	return t
}

// Add counts descriptors in.
func (t *Tally) Add(descriptors [][]float32) {
	start, owners := 0, make([]int, len(descriptors))
	for part, length := range t.lengths {
		if points := columns(descriptors, start, length); t.gather != nil {
			t.gather[part](t.moments[part], points)
		} else {
			t.assign[part](owners, points)
			for _, word := range owners {
				t.counts[part][word]++
			}
		}
		start += length
	}
	t.total += len(descriptors)
}

// Vector returns the parts' encodings, one after another. With no descriptors, it is all zeros.
func (t *Tally) Vector() (vector []float32) {
	for part, sums := range t.moments {
		vector = t.vocabulary.Parts[part].Mixture.appendFisher(vector, sums)
	}
	for _, counts := range t.counts {
		for _, count := range counts {
			vector = append(vector, count/float32(max(t.total, 1)))
		}
	}
	return vector
}
