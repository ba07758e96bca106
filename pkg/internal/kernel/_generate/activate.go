package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The rows of a curve's table, in the order of kernel.curve.
const (
	rate = iota
	lowest
	highest
	rounder
	power5
	power4
	power3
	power2
	power1
	power0
	floor
	slope
	height
	offset
	constants
)

func activate() {
	kernel("curve", "c, table *float32, rows, n, cRow int", func(s isa) {
		table := word("table")
		var k [constants]operand.Op
		for i := range k {
			// AVX2 has too few registers to hold the table.
			k[i] = at(table, i*groupBytes)
			if s == avx512 {
				k[i] = s.load(at(table, i*groupBytes))
			}
		}
		overRows(s, func(c reg.Register, count int) { s.curve(c, count, k) })
	})
	kernel("rectify", "c *float32, rows, n, cRow int", func(s isa) {
		zero := s.zero()
		overRows(s, func(c reg.Register, count int) {
			for i := range count {
				cell := at(c, i*s.bytes())
				build.VMOVUPS(s.op(build.VMAXPS, zero, cell), cell)
			}
		})
	})
}

// overRows takes each row four registers at a time, so that their long chains overlap.
func overRows(s isa, body func(c reg.Register, count int)) {
	row, cRow := word("c"), stride("cRow")
	while(word("rows"), 1, func() {
		c, n := copyOf(row), word("n")
		for _, count := range []int{4, 1} {
			while(n, count*s.bytes()/4, func() {
				body(c, count)
				advance(c, count*s.bytes())
			})
		}
		build.ADDQ(cRow, row)
	})
}

// curve follows kernel.curve.at step for step.
func (s isa) curve(c reg.Register, count int, k [constants]operand.Op) {
	t, whole, e := make([]vec, count), make([]vec, count), make([]vec, count)
	cell := func(i int) operand.Mem { return at(c, i*s.bytes()) }
	steps := []func(i int){
		func(i int) { t[i] = s.mul(s.load(cell(i)), k[rate]) },
		func(i int) { build.VMAXPS(k[lowest], t[i], t[i]) },
		func(i int) { build.VMINPS(k[highest], t[i], t[i]) },
		func(i int) { whole[i] = s.add(t[i], k[rounder]) },
		func(i int) { build.VSUBPS(s.sub(whole[i], k[rounder]), t[i], t[i]) },
		func(i int) { e[i] = s.vec(); build.VMOVUPS(k[power5], e[i]) },
	}
	for power := power4; power <= power0; power++ {
		steps = append(steps, func(i int) { build.VFMADD213PS(k[power], t[i], e[i]) })
	}
	steps = append(steps,
		func(i int) { build.VPADDD(s.op(build.VPSLLD, whole[i], operand.U8(23)), e[i], e[i]) },
		func(i int) { build.VADDPS(k[floor], e[i], e[i]) },
		func(i int) {
			top := s.vec()
			build.VMOVUPS(k[slope], top)
			build.VFMADD213PS(k[height], s.load(cell(i)), top)
			build.VDIVPS(e[i], top, e[i])
		},
		func(i int) { build.VMOVUPS(s.add(e[i], k[offset]), cell(i)) },
	)
	for _, step := range steps {
		for i := range count {
			step(i)
		}
	}
}
