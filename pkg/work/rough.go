package work

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// creditRoughSums is creditSums for units that round or are noisy. A small shift would be lost
// in them, and a large one must go both ways, or it would measure the slope somewhere else.
func (p *prober) creditRoughSums(layer int, pull mlp.Matrix, factor, size float32) {
	credit, shift := p.credit(layer), p.shifts[0].Data[:1]
	cells := credit.Rows * credit.Stride
	gains, moved := p.gains.Data[:cells], p.inUse(p.gains.Slice(0, credit.Rows))
	p.raised = Resize(p.raised, cells)
	for _, shift[0] = range [2]float32{size, -size} {
		copy(p.raised, gains)
		kernel.Fused(moved, kernel.Scalars{}, mlp.Matrix{},
			&kernel.Fusion{Start: p.sums[layer].AsStart(), Bias: kernel.Scalars{Data: shift}, Then: p.activation})
	}
	kernel.Mix(gains, factor/(2*size), p.raised, -factor/(2*size), gains)
	kernel.Multiply(credit.Data[:cells], gains, pull.Data)
}

// flattenClipped zeroes the slope of each unit whose value has hit the top of its grid.
// Elsewhere backpropagation looks straight through the rounding.
func flattenClipped(shape *mlp.Shape, slopes, values mlp.Matrix) {
	grid, rounds := shape.ValueGrid()
	if !rounds || shape.Activation != mlp.SiLU && shape.Activation != mlp.ReLU {
		return
	}
	for i := range slopes.Rows {
		for j, value := range values.Row(i) {
			if value >= grid.Highest*grid.Step {
				slopes.Row(i)[j] = 0
			}
		}
	}
}
