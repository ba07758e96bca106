package linear

import (
	"slices"

	"gonum.org/v1/gonum/optimize"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// logistic fits the class outputs by their summed cross-entropy plus half the squared weights.
type logistic struct {
	heads mlp.Heads
	// outputs lists where the heads' outputs lie among all.
	outputs    []int
	side       int
	x, targets []float32
}

func newLogistic(shape *mlp.Shape) *logistic {
	l, first := &logistic{side: shape.Inputs + 1}, 0
	for _, head := range shape.Heads {
		if head.Link != mlp.Linear {
			l.heads = append(l.heads, head)
			for i := range head.Size {
				l.outputs = append(l.outputs, first+i)
			}
		}
		first += head.Size
	}
	return l
}

// add takes standardised inputs that end in a 1.
func (l *logistic) add(x, targets []float32) {
	if l.heads == nil {
		return
	}
	l.x = append(l.x, x...)
	for _, j := range l.outputs {
		l.targets = append(l.targets, targets[j])
	}
}

// solve replaces the class outputs' columns of weights.
func (l *logistic) solve(weights mlp.Matrix) {
	if len(l.x) == 0 {
		return
	}
	size := l.side * len(l.outputs)
	var at []float64
	var cost float64
	slopes := make([]float64, size)
	// The optimiser asks for the cost and its slopes apart, and one pass gives both.
	evaluate := func(w []float64) float64 {
		if !slices.Equal(w, at) {
			at, cost = append(at[:0], w...), l.cost(w, slopes)
		}
		return cost
	}
	problem := optimize.Problem{Func: evaluate, Grad: func(dst, w []float64) { evaluate(w); copy(dst, slopes) }}
	// A line search that runs into float32's rounding ends in an error, at the best point found.
	result, _ := optimize.Minimize(problem, make([]float64, size), &optimize.Settings{FuncEvaluations: 80, GradientThreshold: 1e-4}, &optimize.LBFGS{})
	for cell, weight := range result.X {
		weights.Row(cell / len(l.outputs))[l.outputs[cell%len(l.outputs)]] = float32(weight)
	}
}

// cost is per row. It also writes its derivatives to slopes.
func (l *logistic) cost(w, slopes []float64) float64 {
	width, rows := len(l.outputs), len(l.x)/l.side
	weights, halves := kernel.NewMatrix(l.side, width), kernel.NewMatrix(l.side, width)
	for cell, weight := range w {
		weights.Row(cell / width)[cell%width] = float32(weight)
	}
	chunk, outputs, total := kernel.NewMatrix(chunkRows, width), make([]float32, width), 0.
	for first := 0; first < rows; first += chunkRows {
		x, logits := l.x[first*l.side:], chunk.Slice(0, min(chunkRows, rows-first))
		kernel.Product(logits, kernel.Scalars{Data: x, Row: l.side, Col: 1}, weights)
		for i := range logits.Rows {
			total += float64(energy.CrossEntropy.Pattern(l.heads, logits.Row(i), l.targets[(first+i)*width:], outputs))
		}
		kernel.AddProduct(halves, kernel.Scalars{Data: x, Row: 1, Col: l.side}, logits)
	}
	for cell, weight := range w {
		if isBias := cell/width == l.side-1; isBias {
			weight = 0
		}
		total += float64(weight * weight / 2)
		slopes[cell] = (float64(2*halves.Row(cell / width)[cell%width]) + weight) / float64(rows)
	}
	return total / float64(rows)
}
