package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Predicates of VCMPPS.
const (
	less    = U8(0x11)
	atMost  = U8(0x12)
	atLeast = U8(0x1d)
)

func (a isa) bracket() {
	a.begin("bracket", "(dst, src []float32, low, high float32) (below, within int)")
	dst, src, low, high := base("dst"), base("src"), a.scalar("low"), a.scalar("high")
	order := lea(NewDataAddr(Symbol{Name: "·packOrder"}, 0))
	below, within := GP64(), GP64()
	XORQ(below, below)
	XORQ(within, within)
	loop(length("src"), a.lanes, func(x reg.Register) {
		v, packed, under, inside := a.load(at(src, x)), a.vec(), GP64(), GP64()
		if a.wide() {
			isUnder, isInside := K(), K()
			VCMPPS(less, low, v, isUnder)
			VCMPPS(atMost, high, v, isInside)
			KANDNW(isInside, isUnder, isInside)
			KMOVW(isUnder, under.As32())
			KMOVW(isInside, inside.As32())
			VCOMPRESSPS(v, isInside, v)
			packed = v
		} else {
			isUnder, isInside := a.vec(), a.vec()
			VCMPPS(less, low, v, isUnder)
			VCMPPS(atMost, high, v, isInside)
			VANDNPS(isInside, isUnder, isInside)
			VMOVMSKPS(isUnder, under.As32())
			VMOVMSKPS(isInside, inside.As32())
			VPMOVZXBD(Mem{Base: order, Index: inside, Scale: 8}, packed)
			VPERMPS(v, packed, packed)
		}
		VMOVUPS(packed, at(dst, within))
		POPCNTQ(under, under)
		POPCNTQ(inside, inside)
		ADDQ(under, below)
		ADDQ(inside, within)
	})
	Store(below, Return("below"))
	Store(within, Return("within"))
	end()
}

func (a isa) accumulate() {
	a.begin("accumulate", "(sumX, sumY, sumSpeed, x, y []float32, c *struct{ scale, medianX, medianY, bound, limit, weight float32 })")
	c := Load(Param("c"), GP64())
	field := func(i int) vec { return a.broadcast(Mem{Base: c, Disp: 4 * i}) }
	scale, medians, bound, limit, weight := field(0), [2]vec{field(1), field(2)}, field(3), field(4), field(5)
	zero := a.zero()
	minusBound := a.op(VSUBPS, zero, bound)
	sums, flow := []reg.Register{base("sumX"), base("sumY"), base("sumSpeed")}, []reg.Register{base("x"), base("y")}
	loop(length("sumX"), a.lanes, func(i reg.Register) {
		var d [3]vec
		var largest vec
		for axis := range flow {
			d[axis] = a.load(at(flow[axis], i))
			VFMSUB213PS(medians[axis], scale, d[axis])
			largest = a.fold(VMAXPS, largest, a.op(VMAXPS, d[axis], a.op(VSUBPS, zero, d[axis])))
			clamp(d[axis], minusBound, bound)
		}
		d[2] = a.op(VMULPS, d[0], d[0])
		VFMADD231PS(d[1], d[1], d[2])
		VSQRTPS(d[2], d[2])
		kept := a.vec()
		if a.wide() {
			inside := K()
			VCMPPS(atLeast, largest, limit, inside)
			VMOVUPS_Z(weight, inside, kept)
		} else {
			VCMPPS(atLeast, largest, limit, kept)
			VANDPS(weight, kept, kept)
		}
		for j, sum := range sums {
			VFMADD213PS(at(sum, i), kept, d[j])
			VMOVUPS(d[j], at(sum, i))
		}
	})
	end()
}
