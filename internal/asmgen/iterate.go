package main

import (
	"math"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// iterate uses approximate reciprocals: their error, at most 2⁻¹¹, scales a step and does not add up.
func (a isa) iterate() {
	a.begin("iterate", "(rows, above, hasRight []float32, data, primal, dual float32) float32")
	n := length("hasRight")
	plane := planes(n)
	small := a.constant(tiny)
	change := a.primalStep(n, plane, small)
	a.dualStep(n, plane, small)

	sum, shuffled := a.foldTo128(change), XMM()
	VMOVHLPS(sum, sum, shuffled)
	VADDPS(shuffled, sum, sum)
	VMOVSHDUP(sum, shuffled)
	VADDSS(shuffled, sum, sum)
	result(sum)
	end()
}

func (a isa) primalStep(n reg.Register, plane func(reg.Register, int) Mem, small vec) (change vec) {
	rows, above := base("rows"), base("above")
	data, primal := a.scalar("data"), a.scalar("primal")
	minusData := a.op(VSUBPS, a.zero(), data)
	change = a.zero()
	// Left of the first column lies the end of another plane, which must not count.
	one := math.Float32bits(1)
	hasLeft := a.load(table("hasLeft", append([]uint32{0}, slices.Repeat([]uint32{one}, maxLanes-1)...)...))
	ones := a.constant(1)
	loop(n, a.lanes, func(reg.Register) {
		flow := [2]vec{a.load(plane(rows, planeU)), a.load(plane(rows, planeV))}
		gradient := [2]vec{a.load(plane(rows, planeGX)), a.load(plane(rows, planeGY))}
		t, norm := a.load(plane(rows, planeResidual)), a.load(small)
		for c := range flow {
			VFMADD231PS(gradient[c], flow[c], t)
			VFMADD231PS(gradient[c], gradient[c], norm)
		}
		a.reciprocal(norm)
		VMULPS(norm, t, t)
		clamp(t, minusData, data)
		var updates [2]vec
		for c := range flow {
			px, py := planeUX+2*c, planeUY+2*c
			update := a.load(plane(rows, px))
			VFNMADD231PS(plane(rows, px).Offset(-4), hasLeft, update)
			VADDPS(a.op(VSUBPS, a.load(plane(rows, py)), plane(above, py)), update, update)
			VMULPS(primal, update, update)
			VFNMADD231PS(t, gradient[c], update)
			VMOVUPS(a.op(VADDPS, flow[c], update), plane(rows, c))
			updates[c] = update
		}
		VMOVUPS(ones, hasLeft)
		squares := a.op(VMULPS, updates[0], updates[0])
		VFMADD231PS(updates[1], updates[1], squares)
		VADDPS(squares, change, change)
		ADDQ(U8(a.bytes()), rows)
		ADDQ(U8(a.bytes()), above)
	})
	return change
}

func (a isa) dualStep(n reg.Register, plane func(reg.Register, int) Mem, small vec) {
	rows, above, hasRight := base("rows"), base("above"), base("hasRight")
	dual, one := a.scalar("dual"), a.constant(1)
	loop(n, a.lanes, func(x reg.Register) {
		mask := a.load(at(hasRight, x))
		for c := range 2 {
			here := a.load(plane(above, c))
			dx := a.op(VMULPS, a.op(VSUBPS, a.load(plane(above, c).Offset(4)), here), mask)
			dy := a.op(VSUBPS, a.load(plane(rows, c)), here)
			square, shrink := a.load(small), a.vec()
			VFMADD231PS(dy, dy, square)
			VFMADD231PS(dx, dx, square)
			if a.wide() {
				VRSQRT14PS(square, shrink)
			} else {
				VRSQRTPS(square, shrink)
			}
			VFMADD213PS(one, a.op(VMULPS, square, dual), shrink)
			a.reciprocal(shrink)
			for axis, d := range []vec{dx, dy} {
				p := plane(above, planeUX+2*c+axis)
				VFMADD213PS(p, dual, d)
				VMOVUPS(a.op(VMULPS, d, shrink), p)
			}
		}
		ADDQ(U8(a.bytes()), rows)
		ADDQ(U8(a.bytes()), above)
	})
}

func (a isa) reciprocal(v vec) {
	if a.wide() {
		VRCP14PS(v, v)
	} else {
		VRCPPS(v, v)
	}
}
