package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows rows of four registers (two for AVX2) leave just enough registers for the operands.
const tileRows = 6

// panel holds the pointers that move down a product, a tile at a time.
type panel struct {
	isa
	c, a, start, bias, rows reg.Register
}

func product() {
	kernel("product", "c, a, b, start, bias *float32, rows, depth, groups, "+
		"cRow, aRow, aCol, bRow, startRow, startGroup, biasRow, biasGroup int", func(s isa) {
		p := panel{s, word("c"), word("a"), word("start"), word("bias"), word("rows")}
		done := newLabel()
		for groups := 4; s == avx512 && groups > 1; groups-- {
			narrower := newLabel()
			build.CMPQ(address("groups"), operand.U32(groups))
			build.JNE(narrower.ref())
			p.allRows(groups)
			build.JMP(done.ref())
			narrower.here()
		}
		p.allRows(1)
		done.here()
	})
}

// allRows takes seven and eight rows as two short tiles, as a tile of one or two waits on itself.
func (p panel) allRows(groups int) {
	top := newLabel()
	top.here()
	for rows := tileRows; rows > 0; rows-- {
		skip := newLabel()
		build.CMPQ(p.rows, operand.U32(rows))
		build.JL(skip.ref())
		for left := tileRows + 1; rows > 4 && left <= tileRows+2; left++ {
			build.CMPQ(p.rows, operand.U32(left))
			build.JE(skip.ref())
		}
		p.tile(rows, groups)
		build.SUBQ(operand.U32(rows), p.rows)
		build.JMP(top.ref())
		skip.here()
	}
}

func (p panel) tile(rows, groups int) {
	sums := make([][]vec, rows)
	for i := range sums {
		for range groups * p.parts() {
			sums[i] = append(sums[i], p.zero())
		}
	}
	p.seed(sums, p.start, "start", func(from reg.Register, group []vec) {
		for j, v := range group {
			build.VMOVUPS(at(from, j*p.bytes()), v)
		}
	})
	p.seed(sums, p.bias, "bias", func(from reg.Register, group []vec) {
		bias := p.broadcast(at(from, 0))
		for _, v := range group {
			build.VADDPS(bias, v, v)
		}
	})
	p.accumulate(sums)
	cRow := stride("cRow")
	for _, row := range sums {
		for j, v := range row {
			build.VMOVUPS(v, at(p.c, j*p.bytes()))
		}
		build.ADDQ(cRow, p.c)
	}
}

// seed visits each group of the tile with its address in an optional operand.
func (p panel) seed(sums [][]vec, pointer reg.Register, name string, visit func(reg.Register, []vec)) {
	unlessNil(pointer, func() {
		rowStride, groupStride := stride(name+"Row"), stride(name+"Group")
		for _, row := range sums {
			from := copyOf(pointer)
			for j := 0; j < len(row); j += p.parts() {
				if j > 0 {
					build.ADDQ(groupStride, from)
				}
				visit(from, row[j:j+p.parts()])
			}
			build.ADDQ(rowStride, pointer)
		}
	})
}

// accumulate adds the products in order of depth, which is what makes every path round alike.
func (p panel) accumulate(sums [][]vec) {
	aRow, aCol, bRow, b := stride("aRow"), stride("aCol"), stride("bRow"), word("b")
	var thirds []reg.Register // an address reaches three rows from one base
	for i := range sums {
		if i%3 == 0 {
			thirds = append(thirds, copyOf(p.a))
		}
		build.ADDQ(aRow, p.a)
	}
	while(word("depth"), 1, func() {
		columns := make([]vec, len(sums[0]))
		for j := range columns {
			columns[j] = p.load(at(b, j*p.bytes()))
		}
		for i, row := range sums {
			from := at(thirds[i/3], 0)
			if i%3 > 0 {
				from = from.Idx(aRow, uint8(i%3))
			}
			factor := p.broadcast(from)
			for j, sum := range row {
				build.VFMADD231PS(columns[j], factor, sum)
			}
		}
		build.ADDQ(bRow, b)
		for _, third := range thirds {
			build.ADDQ(aCol, third)
		}
	})
}

// peak does nothing but independent multiply-adds, twelve to a step.
func peak() {
	kernel("peak", "steps int", func(s isa) {
		factor, sums := s.float(0.5), make([]vec, 12)
		for i := range sums {
			sums[i] = s.zero()
		}
		while(word("steps"), 1, func() {
			for _, sum := range sums {
				build.VFMADD231PS(factor, factor, sum)
			}
		})
	})
}
