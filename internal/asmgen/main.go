// Command asmgen writes the assembly twins of the kernels in the package that -pkg names.
// Each kernel is described once, and emitted for AVX2 and for AVX-512.
package main

import (
	"flag"
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/gotypes"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These mirror the packages, whose tests hold the twins equal.
const (
	maxLanes   = 16
	texelBytes = 16
	border     = 4
	cubicSteps = 32
	tiny       = 1e-12
)

const (
	planeU = iota
	planeV
	planeUX
	planeUY
	planeVX
	planeVY
	planeGX
	planeGY
	planeResidual
)

func main() {
	flag.Parse()
	ConstraintExpr("amd64")
	kernels := map[string]func(isa){"flow": isa.flow, "motion": isa.vote, "vec": isa.linearAlgebra}[flag.Lookup("pkg").Value.String()]
	for _, a := range []isa{{"AVX2", 8}, {"AVX512", 16}} {
		kernels(a)
	}
	Generate()
}

func (a isa) flow() {
	a.widen()
	a.resample()
	a.texels()
	a.locate()
	a.bilinear()
	a.bicubic()
	a.linearise()
	a.median(3)
	a.median(5)
	a.iterate()
	a.bracket()
	a.accumulate()
}

type (
	vec = reg.VecVirtual
	isa struct {
		suffix string
		lanes  int
	}
)

func (a isa) wide() bool { return a.lanes == maxLanes }
func (a isa) bytes() int { return 4 * a.lanes }

func (a isa) begin(name, signature string) {
	TEXT(name+a.suffix, NOSPLIT, "func"+signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

func (a isa) vec() vec {
	if a.wide() {
		return ZMM()
	}
	return YMM()
}

func (a isa) load(from Op) vec {
	v := a.vec()
	VMOVUPS(from, v)
	return v
}

// op returns a new register holding x ∘ y. Only y may be in memory.
func (a isa) op(instruction func(...Op), x, y Op) vec {
	v := a.vec()
	instruction(y, x, v)
	return v
}

func (a isa) broadcast(from Op) vec {
	v := a.vec()
	VBROADCASTSS(from, v)
	return v
}

// scalar and result avoid avo's Load and Store, whose MOVSS is an SSE instruction. Among AVX ones that can cost hundreds of cycles.
func (a isa) scalar(name string) vec { return a.broadcast(address(Param(name))) }

func result(x reg.Register) { VMOVSS(x, address(ReturnIndex(0))) }

func address(c gotypes.Component) Mem {
	basic, err := c.Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

func (a isa) constant(value float32) vec {
	return a.broadcast(table(fmt.Sprintf("float%08x", math.Float32bits(value)), math.Float32bits(value)))
}

func (a isa) zero() vec {
	v := a.vec()
	VXORPS(v, v, v)
	return v
}

// clamp maps NaN to low: on NaN these instructions return their second source.
func clamp(v vec, low, high Op) {
	VMAXPS(low, v, v)
	VMINPS(high, v, v)
}

var tables = map[string]Mem{}

func table(name string, words ...uint32) Mem {
	if _, ok := tables[name]; !ok {
		tables[name] = GLOBL(name, RODATA|NOPTR)
		for i, word := range words {
			DATA(4*i, U32(word))
		}
	}
	return tables[name]
}

func base(name string) reg.Register   { return Load(Param(name).Base(), GP64()) }
func length(name string) reg.Register { return Load(Param(name).Len(), GP64()) }

// at addresses float i of an array.
func at(array, i reg.Register) Mem { return Mem{Base: array, Index: i, Scale: 4} }

func lea(m Mem) reg.Register {
	r := GP64()
	LEAQ(m, r)
	return r
}

var loops int

// loop emits: for i := 0; i < n; i += step { body(i) }.
func loop(n reg.Register, step int, body func(i reg.Register)) {
	loops++
	top, test := fmt.Sprintf("loop%d", loops), fmt.Sprintf("test%d", loops)
	i := GP64()
	XORQ(i, i)
	JMP(LabelRef(test))
	Label(top)
	body(i)
	ADDQ(U8(step), i)
	Label(test)
	CMPQ(i, n)
	JLT(LabelRef(top))
}

// planes returns a function that addresses the interleaved rows of a level, each n floats long.
func planes(n reg.Register) func(rows reg.Register, plane int) Mem {
	one := GP64()
	IMUL3Q(U8(4), n, one)
	three, five := lea(Mem{Base: one, Index: one, Scale: 2}), lea(Mem{Base: one, Index: one, Scale: 4})
	seven := lea(Mem{Base: five, Index: one, Scale: 2})
	return func(rows reg.Register, plane int) Mem {
		m := [...]Mem{
			{}, {Index: one, Scale: 1}, {Index: one, Scale: 2}, {Index: three, Scale: 1}, {Index: one, Scale: 4},
			{Index: five, Scale: 1}, {Index: three, Scale: 2}, {Index: seven, Scale: 1}, {Index: one, Scale: 8},
		}[plane]
		m.Base = rows
		return m
	}
}
