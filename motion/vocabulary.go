package motion

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"actionrec/internal/vec"
)

// An Encoding turns any number of local descriptors into one vector.
type Encoding string

// The encodings.
const (
	Fisher     Encoding = "fisher" // PCA to half the length, then a Fisher vector
	BagOfWords Encoding = "words"  // the shares of the nearest words
)

// A Vocabulary encodes local descriptors that are made of parts, such as HOF and MBH, each on its own.
type Vocabulary struct {
	Encoding Encoding
	Digest   string // of the parts, for which it stands in JSON
	Parts    []Part `json:"-" cbor:"Parts"`
}

// A Part has a projection and a mixture, or words.
type Part struct {
	Projection Projection
	Mixture    Mixture
	Words      Words
}

// Size is the number of Gaussians or of words in each part.
func (v *Vocabulary) Size() int { return len(v.Parts[0].Mixture.Priors) + len(v.Parts[0].Words) }

// Examples is how many descriptors are enough to learn an encoding's vocabulary from.
func (e Encoding) Examples() int {
	if e == BagOfWords {
		return 100_000
	}
	return 256_000
}

// Learn fits size Gaussians or words to each part of some descriptors. layout gives the parts' lengths.
func Learn(ctx context.Context, descriptors [][]float32, layout []int, encoding Encoding, size, threads int) (*Vocabulary, error) {
	if len(descriptors) < size {
		return nil, fmt.Errorf("a vocabulary of %d needs as many moving patches, and the clips have %d", size, len(descriptors))
	}
	v, random, start := &Vocabulary{Encoding: encoding}, rand.New(rand.NewPCG(0, 0)), 0
	for _, length := range layout {
		var part Part
		if points := columns(descriptors, start, length); encoding == BagOfWords {
			centres, _ := kMeans(ctx, points, size, random, threads)
			part.Words = wordsOf(centres)
		} else {
			part.Projection = FitProjection(points, length/2, threads)
			projected := vec.Matrix(len(points), length/2)
			part.Projection.projector()(projected, points)
			part.Mixture = FitMixture(ctx, projected, size, random, threads)
		}
		v.Parts, start = append(v.Parts, part), start+length
	}
	v.Digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, v.Parts)))
	return v, ctx.Err()
}

func columns(rows [][]float32, start, length int) [][]float32 {
	views := make([][]float32, len(rows))
	for i, row := range rows {
		views[i] = row[start:][:length]
	}
	return views
}

// Validate reports a vocabulary that cannot encode descriptors whose parts have the given lengths.
func (v *Vocabulary) Validate(layout []int) error {
	fits := v != nil && len(v.Parts) == len(layout) && v.Size() > 0
	for i := 0; fits && i < len(layout); i++ {
		p, m, size, length := v.Parts[i].Projection, v.Parts[i].Mixture, v.Size(), layout[i]
		if v.Encoding == BagOfWords {
			fits = vec.HasShape(v.Parts[i].Words, size, length)
			continue
		}
		fits = v.Encoding == Fisher && len(p.Mean) == length && vec.HasShape(p.Axes, length/2, length) &&
			len(m.Priors) == size && vec.HasShape(m.Means, size, length/2) && vec.HasShape(m.Variances, size, length/2) &&
			slices.Min(slices.Concat(append([][]float32{m.Priors}, m.Variances...)...)) > 0
	}
	if !fits {
		return errors.New("a motion stream's vocabulary does not fit its descriptors")
	}
	return nil
}

// A Sampler keeps an even, seeded sample of the descriptors that pass it.
type Sampler struct {
	Kept       [][]float32
	size, seen int
	random     *rand.Rand
}

// NewSampler returns a sampler that keeps at most size descriptors.
func NewSampler(size int) *Sampler { return &Sampler{size: size, random: rand.New(rand.NewPCG(0, 0))} }

// Add copies what it keeps.
func (s *Sampler) Add(descriptors [][]float32) {
	for _, descriptor := range descriptors {
		if s.seen++; len(s.Kept) < s.size {
			s.Kept = append(s.Kept, slices.Clone(descriptor))
		} else if i := s.random.IntN(s.seen); i < s.size {
			copy(s.Kept[i], descriptor)
		}
	}
}
