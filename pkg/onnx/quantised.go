package onnx

import (
	"example.com/sounder/pkg/mlp"
)

// weights adds a layer's weights. Quantised ones are stored as whole numbers, with a step for each unit.
func (g *graph) weights(name string, net *mlp.Net, l int) string {
	in, out := net.Fan(l)
	if net.Arithmetic.WeightBits == 0 {
		return initializer(g, name, float32s, net.Packed(l)[:in*out], in, out)
	}
	levels, steps := net.Levels(l)
	if net.Arithmetic.WeightBits > 8 {
		initializer(g, name, int16s, levels, in, out)
	} else {
		small := make([]int8, len(levels))
		for i, level := range levels {
			small[i] = int8(level)
		}
		initializer(g, name, int8s, small, in, out)
	}
	// A runtime may fuse DequantizeLinear into a product that rounds its other operand too.
	return g.op("Mul", g.opWith("Cast", "to", int64(float32s), name), initializer(g, name+stepsSuffix, float32s, steps, out))
}

const stepsSuffix = ".steps"

// storedWeights returns the weights that graph.weights wrote, or nil.
func (t *tracer) storedWeights(name string, in, out int) []float64 {
	weights, steps := t.get(name).constant, t.get(name+stepsSuffix).constant
	if weights == nil || len(weights.cells) != in*out {
		return nil
	}
	for i := 0; steps != nil && len(steps.cells) == out && i < in*out; i++ {
		weights.cells[i] *= steps.cells[i%out]
	}
	return weights.cells
}

// round is Grid.Round, if rounds is set. ONNX also sends a tie to the even level.
func (g *graph) round(x string, of func() (grid mlp.Grid, rounds bool)) string {
	grid, rounds := of()
	if !rounds {
		return x
	}
	level := g.op("Min", g.op("Max", g.op("Mul", x, g.floats(grid.Gain)), g.floats(grid.Lowest)), g.floats(grid.Highest))
	return g.op("Mul", g.op("Round", level), g.floats(grid.Step))
}
