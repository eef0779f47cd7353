package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (a isa) widen() {
	a.begin("widen", "(dst []float32, src []uint8)")
	dst, src := base("dst"), base("src")
	loop(length("dst"), a.lanes, func(x reg.Register) {
		v := a.vec()
		VPMOVZXBD(Mem{Base: src, Index: x, Scale: 1}, v)
		VCVTDQ2PS(v, v)
		VMOVUPS(v, at(dst, x))
	})
	end()
}

// resample permutes where a gather would be slow: one vector of outputs reads
// at most two vectors of adjacent inputs.
func (a isa) resample() {
	a.begin("resample", "(dst, top, bottom []float32, index []int32, fraction []float32, topWeight, bottomWeight float32)")
	dst, top, bottom, index, fraction := base("dst"), base("top"), base("bottom"), base("index"), base("fraction")
	topWeight, bottomWeight := a.scalar("topWeight"), a.scalar("bottomWeight")
	loop(length("dst"), a.lanes, func(x reg.Register) {
		first := GP64()
		MOVLQSX(at(index, x), first)
		relative := a.op(VPSUBD, a.load(at(index, x)), a.broadcast(at(index, x)))
		mixed := func(offset int) vec {
			v := a.op(VMULPS, topWeight, at(top, first).Offset(offset))
			VFMADD231PS(at(bottom, first).Offset(offset), bottomWeight, v)
			return v
		}
		left := a.pick(mixed(0), mixed(a.bytes()), relative)
		right := a.pick(mixed(4), mixed(4+a.bytes()), relative)
		VFMADD231PS(at(fraction, x), a.op(VSUBPS, right, left), left)
		VMOVUPS(left, at(dst, x))
	})
	end()
}

// pick overwrites low with the given lanes of low and high laid end to end.
func (a isa) pick(low, high, lanes vec) vec {
	if a.wide() {
		VPERMT2PS(high, lanes, low)
		return low
	}
	fromHigh := a.vec()
	VPSLLD(U8(28), lanes, fromHigh)
	VPERMPS(low, lanes, low)
	VPERMPS(high, lanes, high)
	VBLENDVPS(fromHigh, high, low, low)
	return low
}

func (a isa) texels() {
	a.begin("texels", "(dst, line, above, below []float32)")
	dst, line, above, below := base("dst"), base("line"), base("above"), base("below")
	half, one := a.constant(0.5), a.constant(1)
	loop(length("above"), a.lanes, func(x reg.Register) {
		gx := a.op(VMULPS, a.op(VSUBPS, a.load(at(line, x).Offset(8)), at(line, x)), half)
		gy := a.op(VMULPS, a.op(VSUBPS, a.load(at(below, x)), at(above, x)), half)
		for i, v := range a.transpose([4]vec{a.load(at(line, x).Offset(4)), gx, gy, one}) {
			VMOVUPS(v.AsX(), Mem{Base: dst, Disp: i * texelBytes})
			for quarter := 1; quarter < a.lanes/4; quarter++ {
				to := Mem{Base: dst, Disp: (4*quarter + i) * texelBytes}
				if a.wide() {
					VEXTRACTF32X4(U8(quarter), v, to)
				} else {
					VEXTRACTF128(U8(quarter), v, to)
				}
			}
		}
		ADDQ(U32(a.lanes*texelBytes), dst)
	})
	end()
}

// transpose transposes the 4x4 block in each 128 bits.
func (a isa) transpose(v [4]vec) [4]vec {
	low01, high01 := a.op(VUNPCKLPS, v[0], v[1]), a.op(VUNPCKHPS, v[0], v[1])
	low23, high23 := a.op(VUNPCKLPS, v[2], v[3]), a.op(VUNPCKHPS, v[2], v[3])
	return [4]vec{
		a.op(VUNPCKLPD, low01, low23), a.op(VUNPCKHPD, low01, low23),
		a.op(VUNPCKLPD, high01, high23), a.op(VUNPCKHPD, high01, high23),
	}
}
