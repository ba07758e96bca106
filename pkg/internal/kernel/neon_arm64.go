package kernel

import "math"

// productNEON computes one group of columns. It always reads start and bias.
//
//go:noescape
func productNEON(c, a, b, start, bias *float32, rows, depth, cRow, aRow, aCol, bRow, startRow, biasRow int)

//go:noescape
func curveNEON(c, table *float32, n int)

//go:noescape
func rectifyNEON(c *float32, n int)

// Adding minus zero changes no float, not even the sign of a zero.
var noStart, noBias = Scalars{Data: make([]float32, Group)}, Scalars{Data: []float32{math.Float32frombits(1 << 31)}}

func (p *panel) runNEON() {
	if p.start.Data == nil {
		p.start = noStart
	}
	if p.bias.Data == nil {
		p.bias = noBias
	}
	for g := range p.c.Cols / Group {
		c, a, b, start, bias := p.addresses(g, 1)
		productNEON(c, a, b, start, bias, p.c.Rows, p.b.Rows, p.c.Stride, p.a.Row, p.a.Col, p.b.Stride, p.start.Row, p.bias.Row)
	}
}

func (a *Activation) applyNEON(row []float32) {
	if a.curve != nil {
		curveNEON(&row[0], &a.curve.rate[0], len(row))
	} else {
		rectifyNEON(&row[0], len(row))
	}
}
