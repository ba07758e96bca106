package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// groupBytes is the size of the 16 floats that every kernel treats as a unit.
const groupBytes = 64

// isa is a vector instruction set, named by the bytes in its registers.
type isa int

const (
	avx2   isa = 32
	avx512 isa = 64
)

type vec = reg.VecVirtual

func (s isa) bytes() int { return int(s) }

// parts is how many registers hold one group.
func (s isa) parts() int { return groupBytes / s.bytes() }

func (s isa) vec() vec {
	if s == avx512 {
		return build.ZMM()
	}
	return build.YMM()
}

func (s isa) load(from operand.Mem) vec {
	v := s.vec()
	build.VMOVUPS(from, v)
	return v
}

func (s isa) broadcast(from operand.Mem) vec {
	v := s.vec()
	build.VBROADCASTSS(from, v)
	return v
}

func (s isa) zero() vec {
	v := s.vec()
	build.VXORPS(v, v, v)
	return v
}

// scalar broadcasts a 32-bit parameter.
func (s isa) scalar(name string) vec { return s.broadcast(address(name)) }

func (s isa) float(value float32) vec { return s.bits(math.Float32bits(value)) }

func (s isa) bits(value uint32) vec {
	g, x, v := build.GP32(), build.XMM(), s.vec()
	build.MOVL(operand.U32(value), g)
	build.VMOVD(g, x)
	build.VPBROADCASTD(x, v)
	return v
}

// op applies a three-operand instruction, giving a new register with "a op b".
func (s isa) op(instruction func(...operand.Op), a vec, b operand.Op) vec {
	v := s.vec()
	instruction(b, a, v)
	return v
}

func (s isa) add(a vec, b operand.Op) vec { return s.op(build.VADDPS, a, b) }
func (s isa) sub(a vec, b operand.Op) vec { return s.op(build.VSUBPS, a, b) }
func (s isa) mul(a vec, b operand.Op) vec { return s.op(build.VMULPS, a, b) }

func (s isa) shiftRight(a vec, by uint8) vec { return s.op(build.VPSRLD, a, operand.U8(by)) }

// keepActive returns value where target is a number, and zero where it is NaN.
func (s isa) keepActive(value, target vec) vec {
	const ordered = operand.U8(7)
	v := s.vec()
	if s == avx512 {
		k := build.K()
		build.VCMPPS(ordered, target, target, k)
		build.VMOVAPS_Z(value, k, v)
		return v
	}
	build.VCMPPS(ordered, target, target, v)
	build.VANDPS(value, v, v)
	return v
}

func address(param string) operand.Mem {
	basic, err := build.Param(param).Resolve()
	if err != nil {
		panic(err)
	}
	return basic.Addr
}

// word loads a pointer or an int parameter.
func word(param string) reg.Register { return build.Load(build.Param(param), build.GP64()) }

// stride loads a parameter that counts floats, as bytes.
func stride(param string) reg.Register {
	r := word(param)
	build.SHLQ(operand.U8(2), r)
	return r
}

func copyOf(r reg.Register) reg.Register {
	c := build.GP64()
	build.MOVQ(r, c)
	return c
}

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

func advance(r reg.Register, bytes int) { build.ADDQ(operand.U32(bytes), r) }

type label string

var labels int

func newLabel() label {
	labels++
	return label(fmt.Sprint("l", labels))
}

func (l label) here()                 { build.Label(string(l)) }
func (l label) ref() operand.LabelRef { return operand.LabelRef(l) }

// while runs body as long as count is at least step, taking step from it each time.
func while(count reg.Register, step int, body func()) {
	top, done := newLabel(), newLabel()
	build.CMPQ(count, operand.U32(step))
	build.JL(done.ref())
	top.here()
	body()
	build.SUBQ(operand.U32(step), count)
	build.CMPQ(count, operand.U32(step))
	build.JGE(top.ref())
	done.here()
}

// unlessNil runs body if the pointer is set.
func unlessNil(pointer reg.Register, body func()) {
	skip := newLabel()
	build.TESTQ(pointer, pointer)
	build.JZ(skip.ref())
	body()
	skip.here()
}

// along runs body over the parameter n's floats, one register at a time, moving the pointers on.
func (s isa) along(body func(), pointers ...reg.Register) {
	while(word("n"), s.bytes()/4, func() {
		body()
		for _, p := range pointers {
			advance(p, s.bytes())
		}
	})
}
