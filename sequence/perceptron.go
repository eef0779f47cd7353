package sequence

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"actionrec/classify"
	"actionrec/internal/vec"
)

// A perceptron scores a window for each label, through one layer of rectified units. Each row of weights ends with its bias.
type perceptron struct{ Hidden, Output vec.Rows }

func (p perceptron) scores(window []float32) []float64 {
	units, scores := make([]float32, len(p.Hidden)), make([]float64, len(p.Output))
	for i, weights := range p.Hidden {
		units[i] = max(vec.Dot(window, weights)+weights[len(window)], 0)
	}
	for i, weights := range p.Output {
		scores[i] = float64(vec.Dot(units, weights) + weights[len(units)])
	}
	return scores
}

// averaged returns one perceptron whose scores are the mean of some others'.
func averaged(all []perceptron) perceptron {
	joined, share := perceptron{Output: make(vec.Rows, len(all[0].Output))}, 1/float32(len(all))
	biases := make([]float32, len(joined.Output))
	for _, p := range all {
		joined.Hidden = append(joined.Hidden, p.Hidden...)
		for label, weights := range p.Output {
			joined.Output[label], biases[label] = append(joined.Output[label], weights[:len(p.Hidden)]...), biases[label]+weights[len(p.Hidden)]
		}
	}
	for label, bias := range biases {
		joined.Output[label] = append(joined.Output[label], bias)
		vec.Scale(joined.Output[label], share)
	}
	return joined
}

// A lesson draws training windows at random.
type lesson struct {
	inputs, labels, steps int
	// draw fills a window, and returns its label.
	draw func(window []float32, random *rand.Rand) int
}

const (
	hiddenUnits, batch = 64, 128
	// Windows overlap, so there are far fewer examples than moments. Dropout, soft labels and an early end keep them from being learnt by heart.
	dropout, softness, learningRate = 0.3, 0.1, 2e-3
	// gain gives a window's values a mean square of about 1.
	gain = 4
)

// learn minimises the cross-entropy by RMSProp, with a rate that falls to zero.
func (l lesson) learn(ctx context.Context, seed uint64) perceptron {
	random := rand.New(rand.NewPCG(seed, 0))
	p := perceptron{vec.Matrix(hiddenUnits, l.inputs+1), vec.Matrix(l.labels, hiddenUnits+1)}
	for _, weights := range p.Hidden {
		for i := range l.inputs {
			weights[i] = float32(random.NormFloat64() / 2 / math.Sqrt(float64(l.inputs)))
		}
	}
	squares := perceptron{vec.Matrix(hiddenUnits, l.inputs+1), vec.Matrix(l.labels, hiddenUnits+1)}
	windows, units, errs := vec.Matrix(batch, l.inputs+1), vec.Matrix(batch, hiddenUnits+1), vec.Matrix(batch, l.labels)
	labels, scores := make([]int, batch), make([]float64, l.labels)
	for step := 0; step < l.steps && ctx.Err() == nil; step++ {
		for i, window := range windows {
			labels[i], window[l.inputs] = l.draw(window[:l.inputs], random), 1
			thin(window[:l.inputs], gain, random)
		}
		vec.Pack(p.Hidden).Products(units, windows)
		for _, row := range units {
			for j, value := range row {
				row[j] = max(value, 0)
			}
			thin(row, 1, random)
			row[hiddenUnits] = 1
		}
		vec.Pack(p.Output).Products(errs, units)
		for i, row := range errs {
			for label, score := range row {
				scores[label] = float64(score)
			}
			for label, probability := range classify.Softmax(scores, 1) {
				row[label] = float32(probability - softness/float64(l.labels))
			}
			row[labels[i]] -= 1 - softness
		}
		blame := vec.Combine(errs, p.Output, nil, 1)
		for i, row := range blame {
			for j, unit := range units[i] {
				if unit == 0 {
					row[j] = 0
				}
			}
		}
		rate := learningRate * (1 - float64(step)/float64(l.steps)) * math.Sqrt(1-math.Pow(memory, float64(step+1)))
		descend(p.Hidden, squares.Hidden, vec.Combine(vec.Transpose(blame)[:hiddenUnits], windows, nil, 1), rate)
		descend(p.Output, squares.Output, vec.Combine(vec.Transpose(errs), units, nil, 1), rate)
	}
	for _, weights := range p.Hidden {
		vec.Scale(weights[:l.inputs], gain)
	}
	return p
}

// thin zeroes some values at random, and scales the others so that each is on average its own times a factor.
func thin(values []float32, factor float32, random *rand.Rand) {
	choices := [2]float32{factor / (1 - dropout), 0}
	for some := range slices.Chunk(values, 8) {
		for i, bits := 0, random.Uint64(); i < len(some); i, bits = i+1, bits>>8 {
			some[i] *= choices[(bits&255-uint64(math.Round(256*dropout)))>>63] // a branch would be mispredicted
		}
	}
}

// memory is how much of a gradient's mean square is kept from step to step.
const memory = 0.99

func descend(weights, squares, gradient [][]float32, rate float64) {
	for r, row := range gradient {
		for i, slope := range row {
			squares[r][i] = memory*squares[r][i] + (1-memory)*slope*slope + 1e-12
			weights[r][i] -= float32(rate) * slope / float32(math.Sqrt(float64(squares[r][i])))
		}
	}
}
