package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	tileRows    = 6
	tileColumns = 64
	sliceBytes  = 24
)

func (a isa) linearAlgebra() {
	a.dot()
	a.add()
	a.tile()
	a.largest()
	a.chiSquared()
}

// strip is how many floats dot and add take a step: enough for several sums at once.
const strip = 64

func (a isa) dot() {
	a.begin("dot", "(x, y []float32) float32")
	x, y, sums := base("x"), base("y"), make([]vec, strip/a.lanes)
	for v := range sums {
		sums[v] = a.zero()
	}
	loop(length("x"), strip, func(i reg.Register) {
		for v, sum := range sums {
			VFMADD231PS(at(y, i).Offset(v*a.bytes()), a.load(at(x, i).Offset(v*a.bytes())), sum)
		}
	})
	var total vec
	for _, sum := range sums {
		total = a.fold(VADDPS, total, sum)
	}
	a.reduce(VADDPS, total)
	end()
}

func (a isa) add() {
	a.begin("add", "(dst []float32, weight float32, x []float32)")
	dst, weight, x := base("dst"), a.scalar("weight"), base("x")
	loop(length("dst"), strip, func(i reg.Register) {
		for offset := 0; offset < 4*strip; offset += a.bytes() {
			sum := a.load(at(dst, i).Offset(offset))
			VFMADD231PS(at(x, i).Offset(offset), weight, sum)
			VMOVUPS(sum, at(dst, i).Offset(offset))
		}
	})
	end()
}

func (a isa) tile() {
	a.begin("tile", "(dst, x *[6][]float32, panel []float32)")
	// As many sums as leave registers for one row of the panel and one value of x.
	vectors := 2
	if a.wide() {
		vectors = 4
	}
	row := func(name string, r int) reg.Register {
		pointer := Load(Param(name), GP64())
		MOVQ(Mem{Base: pointer, Disp: r * sliceBytes}, pointer)
		return pointer
	}
	var x [tileRows]reg.Register
	for r := range x {
		x[r] = row("x", r)
	}
	depth := length("panel")
	SHRQ(U8(6), depth)
	for offset := 0; offset < 4*tileColumns; offset += vectors * a.bytes() {
		var sums [tileRows][]vec
		for r := range sums {
			for range vectors {
				sums[r] = append(sums[r], a.zero())
			}
		}
		panel := base("panel")
		loop(depth, 1, func(d reg.Register) {
			var columns []vec
			for v := range vectors {
				columns = append(columns, a.load(Mem{Base: panel, Disp: offset + v*a.bytes()}))
			}
			for r := range sums {
				value := a.broadcast(at(x[r], d))
				for v, column := range columns {
					VFMADD231PS(column, value, sums[r][v])
				}
			}
			ADDQ(U32(4*tileColumns), panel)
		})
		for r := range sums {
			dst := row("dst", r)
			for v, sum := range sums[r] {
				to := Mem{Base: dst, Disp: offset + v*a.bytes()}
				VADDPS(to, sum, sum)
				VMOVUPS(sum, to)
			}
		}
	}
	end()
}

// reduce returns the result of an instruction over all of v's lanes.
func (a isa) reduce(instruction func(...Op), v vec) {
	half, quarter := YMM(), XMM()
	if a.wide() {
		VEXTRACTF64X4(U8(1), v, half)
		instruction(half, v.AsY(), v.AsY())
		VEXTRACTF32X4(U8(1), v.AsY(), quarter)
	} else {
		VEXTRACTF128(U8(1), v, quarter)
	}
	instruction(quarter, v.AsX(), v.AsX())
	for _, swap := range []U8{0x4e, 0xb1} {
		VPERMILPS(swap, v.AsX(), quarter)
		instruction(quarter, v.AsX(), v.AsX())
	}
	result(v.AsX())
}

func (a isa) largest() {
	a.begin("largest", "(x []float32, floor float32) float32")
	x, most := base("x"), a.scalar("floor")
	loop(length("x"), a.lanes, func(i reg.Register) { VMAXPS(at(x, i), most, most) })
	a.reduce(VMAXPS, most)
	end()
}

func (a isa) chiSquared() {
	a.begin("chiSquared", "(x, y []float32) float32")
	x, y, sum, small := base("x"), base("y"), a.zero(), a.constant(tiny)
	loop(length("x"), a.lanes, func(i reg.Register) {
		first, second := a.load(at(x, i)), a.load(at(y, i))
		difference := a.op(VSUBPS, first, second)
		VFMADD231PS(difference, a.op(VDIVPS, difference, a.op(VADDPS, a.op(VADDPS, first, second), small)), sum)
	})
	a.reduce(VADDPS, sum)
	end()
}
