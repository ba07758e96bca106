package main

import "github.com/mmcloughlin/avo/build"

// inexact emits the kernels of kernel/inexact.go.
func inexact() {
	kernel("round", "dst, x *float32, n int, gain, lowest, highest, step float32", func(s isa) {
		gain, lowest, highest, step := s.scalar("gain"), s.scalar("lowest"), s.scalar("highest"), s.scalar("step")
		rounder, dst, x := s.float(3<<22), word("dst"), word("x")
		s.along(func() {
			level := s.op(build.VMINPS, highest, s.op(build.VMAXPS, lowest, s.mul(gain, at(x, 0))))
			build.VMOVUPS(s.mul(s.sub(s.add(level, rounder), rounder), step), at(dst, 0))
		}, dst, x)
	})
	pairwise("largest", "", func(s isa) func(x, y vec) vec {
		size := s.bits(0x7fffffff)
		return func(x, y vec) vec {
			return s.op(build.VPMAXUD, s.op(build.VANDPS, x, size), s.op(build.VANDPS, y, size))
		}
	})
	kernel("clipped", "out, targets, weights, energies *float32, rows, outRow, energyRow int, knee, gain float32", func(s isa) {
		out, targets, weights, energies := word("out"), word("targets"), word("weights"), word("energies")
		outRow, energyRow, knee, gain := stride("outRow"), stride("energyRow"), s.scalar("knee"), s.scalar("gain")
		minusKnee := s.sub(s.zero(), knee)
		while(word("rows"), 1, func() {
			for i := 0; i < groupBytes; i += s.bytes() {
				target := s.load(at(targets, i))
				miss := s.keepActive(s.sub(s.load(at(out, i)), target), target)
				held := s.op(build.VMINPS, knee, s.op(build.VMAXPS, minusKnee, miss))
				slope := s.mul(s.mul(held, gain), at(weights, i))
				build.VMOVUPS(slope, at(out, i))
				build.VMOVUPS(s.add(s.mul(slope, s.sub(s.add(miss, miss), held)), at(energies, i)), at(energies, i))
			}
			build.ADDQ(outRow, out)
			build.ADDQ(energyRow, energies)
			advance(targets, groupBytes)
		})
	})
}
