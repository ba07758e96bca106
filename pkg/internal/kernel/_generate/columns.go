package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// downColumns runs cell for each register of each row of a group, adding what it returns to the
// 16 floats at total. The pointers move on by their strides; a nil stride is one group.
func (s isa) downColumns(total reg.Register, moving [][2]reg.Register, cell func(offset int) vec) {
	sums := make([]vec, s.parts())
	for i := range sums {
		sums[i] = s.load(at(total, i*s.bytes()))
	}
	while(word("rows"), 1, func() {
		for i, sum := range sums {
			build.VADDPS(cell(i*s.bytes()), sum, sum)
		}
		for _, m := range moving {
			if m[1] == nil {
				advance(m[0], groupBytes)
			} else {
				build.ADDQ(m[1], m[0])
			}
		}
	})
	for i, sum := range sums {
		build.VMOVUPS(sum, at(total, i*s.bytes()))
	}
}

func residuals() {
	kernel("residual", "out, targets, weights, energies *float32, rows, outRow int", func(s isa) {
		out, targets, weights := word("out"), word("targets"), word("weights")
		moving := [][2]reg.Register{{out, stride("outRow")}, {targets}}
		s.downColumns(word("energies"), moving, func(i int) vec {
			target := s.load(at(targets, i))
			miss := s.keepActive(s.sub(s.load(at(out, i)), target), target)
			weighted := s.mul(miss, at(weights, i))
			build.VMOVUPS(weighted, at(out, i))
			return s.mul(weighted, miss)
		})
	})
	kernel("pairResidual", "up, down, targets, weights, energies *float32, rows, outRow int, gain float32", func(s isa) {
		up, down, targets, weights := word("up"), word("down"), word("targets"), word("weights")
		outRow, half, gain := stride("outRow"), s.float(0.5), s.scalar("gain")
		s.downColumns(word("energies"), [][2]reg.Register{{up, outRow}, {down, outRow}, {targets}}, func(i int) vec {
			target, u, d := s.load(at(targets, i)), s.load(at(up, i)), s.load(at(down, i))
			miss := s.keepActive(s.sub(s.mul(s.add(u, d), half), target), target)
			slope := s.keepActive(s.mul(s.sub(u, d), gain), target)
			weightedMiss, weightedSlope := s.mul(miss, at(weights, i)), s.mul(slope, at(weights, i))
			shared, opposed := s.mul(weightedMiss, half), s.mul(weightedSlope, gain)
			build.VMOVUPS(s.add(shared, opposed), at(up, i))
			build.VMOVUPS(s.sub(shared, opposed), at(down, i))
			return s.add(s.mul(weightedMiss, miss), s.mul(weightedSlope, slope))
		})
	})
}

func response() {
	kernel("response", "sums, moved, rest, pull *float32, rows, movedRow, restRow int", func(s isa) {
		moved, rest, pull, restRow := word("moved"), word("rest"), word("pull"), stride("restRow")
		moving := [][2]reg.Register{{moved, stride("movedRow")}, {rest, restRow}, {pull, restRow}}
		s.downColumns(word("sums"), moving, func(i int) vec {
			return s.mul(s.sub(s.load(at(moved, i)), at(rest, i)), at(pull, i))
		})
	})
}
