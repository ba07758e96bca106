package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
)

func elementwise() {
	pairwise("mix", ", a, b float32", func(s isa) func(x, y vec) vec {
		a, b := s.scalar("a"), s.scalar("b")
		return func(x, y vec) vec { return s.add(s.mul(x, a), s.mul(y, b)) }
	})
	pairwise("multiply", "", func(s isa) func(x, y vec) vec {
		return func(x, y vec) vec { return s.mul(x, y) }
	})
	pairwise("addCoarse", "", func(s isa) func(x, y vec) vec {
		coarsen := s.coarsener()
		return func(x, y vec) vec { return coarsen(s.add(coarsen(x), coarsen(y))) }
	})
	kernel("coarsen", "dst, x *float32, n int", func(s isa) {
		coarsen, dst, x := s.coarsener(), word("dst"), word("x")
		s.along(func() { build.VMOVUPS(coarsen(s.load(at(x, 0))), at(dst, 0)) }, dst, x)
	})
	normalise()
}

func pairwise(name, params string, prepare func(isa) func(x, y vec) vec) {
	kernel(name, "dst, x, y *float32, n int"+params, func(s isa) {
		combine, dst, x, y := prepare(s), word("dst"), word("x"), word("y")
		s.along(func() { build.VMOVUPS(combine(s.load(at(x, 0)), s.load(at(y, 0))), at(dst, 0)) }, dst, x, y)
	})
}

func (s isa) coarsener() func(vec) vec {
	half, keep := s.bits(0x8000), s.bits(0xffff0000)
	return func(x vec) vec { return s.op(build.VANDPS, s.op(build.VPADDD, x, half), keep) }
}

func normalise() {
	kernel("normalise", "grad, mean, square *float32, n int, "+
		"meanKeep, meanTake, squareKeep, squareTake, gain, tiny float32", func(s isa) {
		meanKeep, meanTake := s.scalar("meanKeep"), s.scalar("meanTake")
		squareKeep, squareTake := s.scalar("squareKeep"), s.scalar("squareTake")
		gain, tiny, one, minusOne := s.scalar("gain"), s.scalar("tiny"), s.float(1), s.float(-1)
		g, mean, square := word("grad"), word("mean"), word("square")
		s.along(func() {
			x := s.load(at(g, 0))
			m := s.add(s.mul(meanKeep, at(mean, 0)), s.mul(x, meanTake))
			m = s.sub(s.add(m, tiny), tiny)
			q := s.add(s.add(s.mul(squareKeep, at(square, 0)), s.mul(s.mul(x, x), squareTake)), tiny)
			build.VMOVUPS(m, at(mean, 0))
			build.VMOVUPS(q, at(square, 0))
			build.VSQRTPS(q, q)
			d := s.op(build.VDIVPS, s.mul(m, gain), q)
			build.VMOVUPS(s.op(build.VMINPS, one, s.op(build.VMAXPS, minusOne, d)), at(g, 0))
		}, g, mean, square)
	})
}

// noise follows kernel.noiseAt step for step.
func noise() {
	kernel("noise", "dst *float32, counters *uint32, n int, stepBy, salt uint32, unit float32", func(s isa) {
		dst, counters := word("dst"), word("counters")
		step, salt, unit := s.scalar("stepBy"), s.scalar("salt"), s.scalar("unit")
		first, second := s.bits(0x85ebca6b), s.bits(0xc2b2ae35)
		evenBytes, lowHalf, middle := s.bits(0x00ff00ff), s.bits(0xffff), s.bits(510)
		xor := func(a, b vec) vec { return s.op(build.VXORPS, a, b) }
		and := func(a, b vec) vec { return s.op(build.VANDPS, a, b) }
		counter := make([]vec, s.parts())
		for i := range counter {
			counter[i] = s.load(at(counters, i*s.bytes()))
		}
		while(word("n"), groupBytes/4, func() {
			for i, c := range counter {
				h := s.op(build.VPMULLD, xor(xor(c, s.shiftRight(c, 16)), salt), first)
				h = s.op(build.VPMULLD, xor(h, s.shiftRight(h, 13)), second)
				h = xor(h, s.shiftRight(h, 16))
				h = s.op(build.VPADDD, and(h, evenBytes), and(s.shiftRight(h, 8), evenBytes))
				h = s.op(build.VPSUBD, s.op(build.VPADDD, and(h, lowHalf), s.shiftRight(h, 16)), middle)
				build.VCVTDQ2PS(h, h)
				build.VMOVUPS(s.mul(h, unit), at(dst, i*s.bytes()))
				build.VPADDD(step, c, c)
			}
			advance(dst, groupBytes)
		})
	})
}

// transpose turns eight rows of n floats into n rows of eight. Wider registers gain nothing here.
func transpose() {
	declare("transpose", "dst, src *float32, n, dstRow, srcRow int")
	dst, src, dstRow, srcRow := word("dst"), word("src"), stride("dstRow"), stride("srcRow")
	while(word("n"), 4, func() {
		var r [4]vec
		from := copyOf(src)
		for i := range r {
			r[i] = build.YMM()
			build.VMOVUPS(at(from, 0), r[i].AsX())
			build.VINSERTF128(operand.U8(1), at(from, 0).Idx(srcRow, 4), r[i], r[i])
			build.ADDQ(srcRow, from)
		}
		for _, interleave := range []func(...operand.Op){build.VUNPCKLPS, build.VUNPCKHPS} {
			upper, lower := avx2.op(interleave, r[0], r[1]), avx2.op(interleave, r[2], r[3])
			for _, join := range []func(...operand.Op){build.VUNPCKLPD, build.VUNPCKHPD} {
				build.VMOVUPS(avx2.op(join, upper, lower), at(dst, 0))
				build.ADDQ(dstRow, dst)
			}
		}
		advance(src, 16)
	})
	finish()
}
