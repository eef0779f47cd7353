package search

import (
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"regexp"
	"strings"

	"actionrec/internal/vec"
	"actionrec/internal/zeroshot"
	"actionrec/video"
)

// A scorer takes a moment that is not blank, and gives a number from 0 to 1.
type scorer func(moment) float64

func (x *index) scorerOf(ctx context.Context, q Query) (scorer, error) {
	if q.Words != "" {
		return x.byWords(ctx, q.Words)
	}
	return x.byExamples(ctx, q.Like)
}

var wordStart = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)

// inWords spells a class's name, such as PullUps or pull_ups, as the text network knows it.
func inWords(name string) string {
	if strings.Contains(name, " ") {
		return name
	}
	return strings.ReplaceAll(wordStart.ReplaceAllString(name, "$1 $2"), "_", " ")
}

func logistic(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

func (x *index) byWords(ctx context.Context, words string) (scorer, error) {
	text, err := zeroshot.EmbedWords(ctx, x.Engine, inWords(words))
	// A score is a half at about the lead where hits turn from wrong to right.
	const middle, spread = -7, 1.5
	return func(m moment) float64 {
		return logistic((zeroshot.Logit(m.Look.Vectors[0], text) - m.Look.Rivalry - middle) / spread)
	}, err
}

// mostExamples bounds the work for each moment, however long the examples are.
const mostExamples = 16

func (x *index) byExamples(ctx context.Context, clips []video.Clip) (scorer, error) {
	var examples []moment
	for _, clip := range clips {
		before := len(examples)
		err := x.readKept(clip, func(m moment) {
			if !m.blank() {
				examples = append(examples, m)
			}
		}).finish(ctx, x.Threads, func(float64) {})
		if err == nil && len(examples) == before {
			err = video.Errorf(clip.Path, "it is blank, so there is nothing to look for")
		}
		if err != nil {
			return nil, err
		}
	}
	examples = vec.Spread(examples, mostExamples)
	return func(m moment) float64 {
		sum := 0.0
		for _, example := range examples {
			sum += likeness(example, m)
		}
		const middle, spread = 0.8, 0.1 // as for words
		return logistic((sum/float64(len(examples)) - middle) / spread)
	}, nil
}

func likeness(a, b moment) float64 {
	const motionWeight = 0.75
	looks := vec.Cosine(a.Look.Vectors[0], b.Look.Vectors[0]) + vec.Cosine(a.Look.Vectors[1], b.Look.Vectors[1])
	return looks/2 + motionWeight*agreement(a.Motion, b.Motion)
}

// agreement is the cosine between two vectors of signs, or 0 if either is absent.
func agreement(a, b []byte) float64 {
	if len(a) == 0 || len(a) != len(b) {
		return 0
	}
	differing := 0
	for i := 0; i+8 <= len(a); i += 8 {
		differing += bits.OnesCount64(binary.LittleEndian.Uint64(a[i:]) ^ binary.LittleEndian.Uint64(b[i:]))
	}
	return 1 - float64(differing)/float64(4*len(a))
}
