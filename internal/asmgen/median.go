package main

import (
	"fmt"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

var sortingNetworks = map[int][][2]int{
	3: {{0, 2}, {0, 1}, {1, 2}},
	5: {{0, 3}, {1, 4}, {0, 2}, {1, 3}, {0, 1}, {2, 4}, {1, 2}, {3, 4}, {2, 3}},
}

// rank sorts values, emitting only what ranks from to to, inclusive, depend on.
func (a isa) rank(values []vec, from, to int) []vec {
	network := sortingNetworks[len(values)]
	needed := make([]bool, len(values))
	for i := from; i <= to; i++ {
		needed[i] = true
	}
	emit := make([][2]bool, len(network))
	for step, pair := range slices.Backward(network) {
		emit[step] = [2]bool{needed[pair[0]], needed[pair[1]]}
		either := emit[step][0] || emit[step][1]
		needed[pair[0]], needed[pair[1]] = either, either
	}
	for step, pair := range network {
		x, y := values[pair[0]], values[pair[1]]
		if emit[step][0] {
			values[pair[0]] = a.op(VMINPS, x, y)
		}
		if emit[step][1] {
			values[pair[1]] = a.op(VMAXPS, x, y)
		}
	}
	return values
}

func (a isa) median(side int) {
	a.begin(fmt.Sprint("median", side), "(dst []float32, window, sorted *[5][]float32)")
	radius, last := side/2, side-1
	rowsOf := func(name string) []reg.Register {
		array, rows := Dereference(Param(name)), make([]reg.Register, side)
		for r := range rows {
			rows[r] = Load(array.Index(r).Base(), GP64())
		}
		return rows
	}
	window, sorted := rowsOf("window"), rowsOf("sorted")
	values := make([]vec, side)

	// One more vector at each end covers the repeated edges.
	loop(lea(Mem{Base: length("dst"), Disp: 2 * a.lanes}), a.lanes, func(x reg.Register) {
		start := 4 * (maxLanes - a.lanes)
		for r := range values {
			values[r] = a.load(at(window[r], x).Offset(start))
		}
		for r, v := range a.rank(values, 0, last) {
			VMOVUPS(v, at(sorted[r], x).Offset(start))
		}
	})

	dst := base("dst")
	loop(length("dst"), a.lanes, func(x reg.Register) {
		var low, high vec
		diagonal := make([]vec, side)
		for r := range side {
			for i := range values {
				values[i] = a.load(at(sorted[r], x).Offset(4 * (maxLanes + i - radius)))
			}
			c := last - r
			if side == 3 {
				diagonal[r] = a.rank(values, c, c)[c]
				continue
			}
			diagonal[r] = a.rank(values, max(c-1, 0), min(c+1, last))[c]
			if c > 0 {
				low = a.fold(VMAXPS, low, values[c-1])
			}
			if c < last {
				high = a.fold(VMINPS, high, values[c+1])
			}
		}
		median := a.rank(diagonal, radius, radius)[radius]
		if side == 5 {
			median = a.rank([]vec{low, median, high}, 1, 1)[1]
		}
		VMOVUPS(median, at(dst, x))
	})
	end()
}

func (a isa) fold(instruction func(...Op), sum, v vec) vec {
	if sum == nil {
		return v
	}
	return a.op(instruction, sum, v)
}
