package search

import (
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// eigenbasis follows the eigenvectors of a slowly changing symmetric matrix, by one step of
// orthogonal iteration at a time. Solving afresh would cost as much as the rounds themselves,
// and would round differently on each architecture.
type eigenbasis struct {
	// axes has a vector in each row, and columns is its transpose.
	axes, columns mlp.Matrix
	// stretched holds the axes times the matrix, from the last step.
	stretched, overlaps mlp.Matrix
}

func newEigenbasis(axes mlp.Matrix) *eigenbasis {
	n := axes.Rows
	e := &eigenbasis{axes, kernel.NewMatrix(n, n), kernel.NewMatrix(n, n), kernel.NewMatrix(1, n)}
	for i := range n {
		e.axes.Row(i)[i], e.columns.Row(i)[i] = 1, 1
	}
	return e
}

func (e *eigenbasis) follow(moment mlp.Matrix) {
	var trace float32
	for i := range moment.Rows {
		trace += abs(moment.Row(i)[i])
	}
	if !(trace > 1e-30) {
		return
	}
	kernel.Product(e.stretched, e.axes.Plain(), moment)
	// The ridge keeps an axis that the moment sends to zero where it is.
	const ridge = 1e-6
	kernel.Mix(e.axes.Data, 1/trace, e.stretched.Data, ridge, e.axes.Data)
	for i := range e.axes.Rows {
		e.straighten(i)
	}
}

// straighten makes axis i a unit vector at right angles to the earlier ones.
func (e *eigenbasis) straighten(i int) {
	axis, overlaps := e.axes.Slice(i, 1), e.overlaps.Columns(0, i)
	row := axis.Row(0)
	square := dot(row, row)
	for pass := 0; i > 0 && pass < 2; pass++ {
		kernel.Product(overlaps, axis.Plain(), e.columns.Columns(0, i))
		kernel.Scale(overlaps.Padded(0), -1, overlaps.Padded(0))
		kernel.AddProduct(axis, overlaps.Plain(), e.axes.Slice(0, i))
		// Gram-Schmidt leaves too much behind in float32 only if it has taken most of the axis away.
		before := square
		if square = dot(row, row); square > before/4 {
			break
		}
	}
	kernel.Scale(axis.Padded(0), float32(1/math.Sqrt(square+1e-40)), axis.Padded(0))
	for j, v := range row {
		e.columns.Data[j*e.columns.Stride+i] = v
	}
}

// dot is the same with or without fusing, since a product of two float32 is exact in float64.
func dot(x, y []float32) float64 {
	var even, odd float64
	y = y[:len(x)]
	for i := 1; i < len(x); i += 2 {
		even, odd = even+float64(x[i-1])*float64(y[i-1]), odd+float64(x[i])*float64(y[i])
	}
	if last := len(x) - 1; last%2 == 0 {
		even += float64(x[last]) * float64(y[last])
	}
	return even + odd
}

func abs(x float32) float32 { return max(x, -x) }
