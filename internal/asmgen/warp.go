package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (a isa) locate() {
	a.begin("locate", "(offsets []int32, fractions, rows []float32, y, maxX, maxY float32, pitch int)")
	offsets, across, u, n := base("offsets"), base("fractions"), base("rows"), length("offsets")
	down, v := lea(at(across, n)), lea(at(u, n))
	y, maxX, maxY, one, step := a.scalar("y"), a.scalar("maxX"), a.scalar("maxY"), a.constant(1), a.constant(float32(a.lanes))
	scalarPitch := XMM()
	VMOVQ(Load(Param("pitch"), GP64()), scalarPitch)
	pitch := a.broadcast(scalarPitch)
	var firstColumns [maxLanes]uint32
	for i := range firstColumns {
		firstColumns[i] = math.Float32bits(float32(i + border))
	}
	columns := a.load(table("firstColumns", firstColumns[:]...))
	loop(n, a.lanes, func(x reg.Register) {
		split := func(start, limit vec, flow, fractions reg.Register) vec {
			to, whole, floor := a.op(VADDPS, start, at(flow, x)), a.vec(), a.vec()
			clamp(to, one, limit)
			VCVTTPS2DQ(to, whole)
			VCVTDQ2PS(whole, floor)
			VMOVUPS(a.op(VSUBPS, to, floor), at(fractions, x))
			return whole
		}
		offset := a.op(VPADDD, split(columns, maxX, u, across), a.op(VPMULLD, split(y, maxY, v, down), pitch))
		VPSLLD(U8(2), offset, offset)
		VMOVUPS(offset, at(offsets, x))
		VADDPS(step, columns, columns)
	})
	end()
}

// A sampler holds the arguments of a warp kernel. These kernels work a pixel at a
// time, on whole texels, because plain loads beat gathers on every x86 core.
type sampler struct{ dst, texels, offsets, across, down, rowBytes, n reg.Register }

func (a isa) beginSampler(name string) sampler {
	a.begin(name, "(dst, texels []float32, offsets []int32, fractions []float32, pitch int)")
	s := sampler{
		dst: base("dst"), texels: base("texels"), offsets: base("offsets"), across: base("fractions"),
		rowBytes: Load(Param("pitch"), GP64()), n: length("offsets"),
	}
	s.down = lea(at(s.across, s.n))
	SHLQ(U8(4), s.rowBytes)
	return s
}

// offset loads the texel offset of pixel x+i.
func (s sampler) offset(x reg.Register, i int) reg.Register {
	offset := GP64()
	MOVLQSX(at(s.offsets, x).Offset(4*i), offset)
	return offset
}

func (a isa) bilinear() {
	s := a.beginSampler("bilinear")
	half := isa{lanes: 8}
	below := lea(Mem{Base: s.texels, Index: s.rowBytes, Scale: 1})
	const unroll = 4
	loop(s.n, unroll, func(x reg.Register) {
		for i := range unroll {
			offset := s.offset(x, i)
			both, right, across := half.load(at(s.texels, offset)), XMM(), XMM()
			VFNMADD231PS(half.op(VSUBPS, both, at(below, offset)), half.broadcast(at(s.down, x).Offset(4*i)), both)
			VEXTRACTF128(U8(1), both, right)
			VSUBPS(both.AsX(), right, right)
			VBROADCASTSS(at(s.across, x).Offset(4*i), across)
			VFMADD213PS(both.AsX(), across, right)
			VMOVUPS(right, Mem{Base: s.dst, Disp: i * texelBytes})
		}
		ADDQ(U8(unroll*texelBytes), s.dst)
	})
	end()
}

func (a isa) bicubic() {
	s := a.beginSampler("bicubic")
	weights := lea(NewDataAddr(Symbol{Name: "·cubicWeights"}, 0))
	steps, half := a.constant(cubicSteps), a.constant(0.5)
	SUBQ(s.rowBytes, s.texels)
	threeRows := lea(Mem{Base: s.rowBytes, Index: s.rowBytes, Scale: 2})
	entries := AllocLocal(2 * a.bytes())
	loop(s.n, a.lanes, func(x reg.Register) {
		for axis, fractions := range []reg.Register{s.across, s.down} {
			entry := a.load(at(fractions, x))
			VFMADD213PS(half, steps, entry)
			VCVTTPS2DQ(entry, entry)
			VPSLLD(U8(4), entry, entry)
			VMOVUPS(entry, entries.Offset(axis*a.bytes()))
		}
		for i := range a.lanes {
			corner, across, down := lea(at(s.texels, s.offset(x, i)).Offset(-texelBytes)), GP64(), GP64()
			MOVLQSX(entries.Offset(4*i), across)
			MOVLQSX(entries.Offset(a.bytes()+4*i), down)
			rows := []Mem{
				{Base: corner}, {Base: corner, Index: s.rowBytes, Scale: 1},
				{Base: corner, Index: s.rowBytes, Scale: 2}, {Base: corner, Index: threeRows, Scale: 1},
			}
			var rowWeights [4]vec
			for j := range rows {
				rowWeights[j] = a.broadcast(at(weights, down).Offset(j * texelBytes))
			}
			var sum vec
			for part := 0; part < 4*texelBytes; part += a.bytes() {
				columns := a.op(VMULPS, rowWeights[0], rows[0].Offset(part))
				for j := 1; j < len(rows); j++ {
					VFMADD231PS(rows[j].Offset(part), rowWeights[j], columns)
				}
				if part == 0 {
					sum = a.op(VMULPS, columns, at(weights, across))
				} else {
					VFMADD231PS(at(weights, across).Offset(part), columns, sum)
				}
			}
			VMOVUPS(a.foldTo128(sum), Mem{Base: s.dst, Disp: i * texelBytes})
		}
		ADDQ(U32(a.lanes*texelBytes), s.dst)
	})
	end()
}

// foldTo128 adds up the 128-bit parts of v, which it overwrites.
func (a isa) foldTo128(v vec) vec {
	if a.wide() {
		upper := YMM()
		VEXTRACTF64X4(U8(1), v, upper)
		VADDPS(upper, v.AsY(), v.AsY())
	}
	sum := XMM()
	if a.wide() {
		VEXTRACTF32X4(U8(1), v.AsY(), sum)
	} else {
		VEXTRACTF128(U8(1), v, sum)
	}
	VADDPS(v.AsX(), sum, sum)
	return sum
}

func (a isa) linearise() {
	a.begin("linearise", "(rows, warped, first []float32)")
	rows, warped, first, n := base("rows"), base("warped"), base("first"), length("first")
	plane := planes(n)
	loop(n, a.lanes, func(x reg.Register) {
		var texels [4]vec
		for i := range texels {
			texels[i] = a.vec()
			VMOVUPS(Mem{Base: warped, Disp: i * texelBytes}, texels[i].AsX())
			for quarter := 1; quarter < a.lanes/4; quarter++ {
				from := Mem{Base: warped, Disp: (4*quarter + i) * texelBytes}
				if a.wide() {
					VINSERTF32X4(U8(quarter), from, texels[i], texels[i])
				} else {
					VINSERTF128(U8(quarter), from, texels[i], texels[i])
				}
			}
		}
		channels := a.transpose(texels)
		residual, gx, gy, weight := channels[0], channels[1], channels[2], channels[3]
		VFNMADD231PS(at(first, x), weight, residual)
		VFNMADD231PS(plane(rows, planeU), gx, residual)
		VFNMADD231PS(plane(rows, planeV), gy, residual)
		VMOVUPS(gx, plane(rows, planeGX))
		VMOVUPS(gy, plane(rows, planeGY))
		VMOVUPS(residual, plane(rows, planeResidual))
		ADDQ(U8(a.bytes()), rows)
		ADDQ(U32(a.lanes*texelBytes), warped)
	})
	end()
}
