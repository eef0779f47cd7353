package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (a isa) vote() {
	a.begin("vote", "(sums, right, left, below, above []float32, stride int, stillSquared float32)")
	sums, right, left, below, above := base("sums"), base("right"), base("left"), base("below"), base("above")
	bin := planes(Load(Param("stride"), GP64()))
	zero, one, root2, still := a.zero(), a.constant(1), a.constant(math.Sqrt2), a.scalar("stillSquared")
	loop(length("right"), a.lanes, func(i reg.Register) {
		x, y := a.op(VSUBPS, a.load(at(right, i)), at(left, i)), a.op(VSUBPS, a.load(at(below, i)), at(above, i))
		square, moving := a.op(VMULPS, x, x), a.vec()
		VFMADD231PS(y, y, square)
		if a.wide() {
			mask := K()
			VCMPPS(less, square, still, mask)
			VMOVUPS_Z(one, mask, moving)
		} else {
			VCMPPS(less, square, still, moving)
			VANDPS(one, moving, moving)
		}
		add := func(which int, v vec) { VMOVUPS(a.op(VADDPS, v, bin(sums, which)), bin(sums, which)) }
		add(8, a.op(VSUBPS, one, moving))
		x, y = a.op(VMULPS, x, moving), a.op(VMULPS, y, moving)
		for quarter := range 4 {
			add(2*quarter, a.op(VMAXPS, a.op(VSUBPS, x, a.op(VMAXPS, y, a.op(VSUBPS, zero, y))), zero))
			add(2*quarter+1, a.op(VMULPS, a.op(VMAXPS, a.op(VMINPS, x, y), zero), root2))
			x, y = y, a.op(VSUBPS, zero, x)
		}
		ADDQ(U8(a.bytes()), sums)
	})
	end()
}
