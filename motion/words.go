package motion

import (
	"context"
	"math/rand/v2"
	"slices"

	"actionrec/internal/parallel"
	"actionrec/internal/vec"
)

// batch is how many points are scored at once.
const batch = 96

// nearest returns a function that writes the place of each point's nearest centre.
func nearest(centres [][]float32) func(dst []int, points [][]float32) {
	// The largest ⟨x, c⟩ − |c|²/2 is the least distance. A last value of 1 on each point brings in the second term.
	length := len(centres[0])
	extended := vec.Matrix(len(centres), length+1)
	for k, centre := range centres {
		extended[k][copy(extended[k], centre)] = -vec.Dot(centre, centre) / 2
	}
	packed := vec.Pack(extended)
	return func(dst []int, points [][]float32) {
		// Few rows, so that their scores stay in cache.
		const rows = 24
		x, scores := vec.Matrix(rows, length+1), vec.Matrix(rows, len(centres))
		for part := range slices.Chunk(points, rows) {
			for i, point := range part {
				x[i][copy(x[i], point)] = 1
			}
			packed.Products(scores, x[:len(part)])
			for i := range part {
				dst[i] = vec.Largest(scores[i])
			}
			dst = dst[len(part):]
		}
	}
}

// inShares splits points into fixed shares, whatever the threads, and calls work on each with its first point's place.
func inShares(points [][]float32, threads int, work func(share, first int, points [][]float32)) {
	parallel.For(shares, threads, func(share int) {
		first := share * len(points) / shares
		work(share, first, points[first:(share+1)*len(points)/shares])
	})
}

const shares = 32

// kMeans runs Lloyd's algorithm from random points, and returns the centres and each point's.
// With fewer than k points, some centres are the same.
func kMeans(ctx context.Context, points [][]float32, k int, random *rand.Rand, threads int) (centres [][]float32, owners []int) {
	const rounds = 10
	centres, owners = vec.Matrix(k, len(points[0])), make([]int, len(points))
	order := random.Perm(len(points))
	for c, centre := range centres {
		copy(centre, points[order[c%len(order)]])
	}
	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		assign := nearest(centres)
		inShares(points, threads, func(_, first int, points [][]float32) { assign(owners[first:], points) })
		counts := make([]float32, k)
		for i, owner := range owners {
			counts[owner]++
			vec.Scale(centres[owner], 1-1/counts[owner])
			vec.Add(centres[owner], 1/counts[owner], points[i])
		}
	}
	return centres, owners
}

// Words are centres in 8 bits, which suits descriptors that lie within ±1. A level v means v/wordScale − 1.
type Words [][]byte

const wordScale = 127

func wordsOf(centres [][]float32) (words Words) {
	for _, centre := range centres {
		word := make([]byte, len(centre))
		for d, value := range centre {
			word[d] = byte((min(max(value, -1), 1)+1)*wordScale + 0.5)
		}
		words = append(words, word)
	}
	return words
}

func (w Words) centres() [][]float32 {
	centres := vec.Matrix(len(w), len(w[0]))
	for k, word := range w {
		for d, level := range word {
			centres[k][d] = float32(level)/wordScale - 1
		}
	}
	return centres
}
