package model

import (
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// Linearise is Predict for at most mlp.Batch rows. It also prepares the methods below, which give
// derivatives at those rows, in the data's units.
func (p *Predictor) Linearise(x, y dataset.Matrix) {
	if p.pull.Data == nil {
		p.pull, p.directions = kernel.NewMatrix(mlp.Batch, y.Cols), kernel.NewMatrix(mlp.Batch, x.Cols)
		p.slopes = kernel.NewMatrix(mlp.Batch, x.Cols)
	}
	for i := range x.Rows {
		p.scaling.Slopes(p.slopes.Row(i), x.Row(i))
	}
	p.predict(x, y, (*mlp.Runner).Linearise)
}

// Gradient sets each row of dst to the input gradient of that row's outputs, weighted by its row of pull.
func (p *Predictor) Gradient(pull, dst dataset.Matrix) {
	for i := range pull.Rows {
		kernel.Multiply(p.pull.Row(i), pull.Row(i), p.model.Outputs.Spread)
		p.model.Heads().Bend(p.pull.Row(i), p.outputs.Row(i))
	}
	gradients := p.mean(func(r *mlp.Runner) mlp.Matrix { return r.Pullback(p.pull.Slice(0, pull.Rows)) })
	for i := range pull.Rows {
		kernel.Multiply(dst.Row(i), gradients.Row(i), p.slopes.Row(i))
	}
}

// Changes sets row k of dst to the change in one row's outputs along row k of directions.
func (p *Predictor) Changes(row int, directions, dst dataset.Matrix) {
	p.push(row, directions.Rows, directions.Row, func(k int, change []float32) { copy(dst.Row(k), change) })
}

// JitterVariance sets dst to the first-order variance of one row's outputs under the model's jitter:
// the exact jitter term of the energy. The model must have a jitter.
func (p *Predictor) JitterVariance(row int, dst []float32) {
	if p.jitter.Data == nil {
		p.jitter = p.model.Energy.Jitter.Directions()
	}
	clear(dst)
	p.push(row, p.jitter.Rows, p.jitter.Row, func(_ int, change []float32) {
		kernel.Multiply(change, change, change)
		kernel.Add(dst, dst, change)
	})
}

func (p *Predictor) push(row, count int, direction func(k int) []float32, take func(k int, change []float32)) {
	for first := 0; first < count; first += mlp.Batch {
		batch := p.directions.Slice(0, min(mlp.Batch, count-first))
		for k := range batch.Rows {
			kernel.Multiply(batch.Row(k), direction(first+k), p.slopes.Row(row))
		}
		changes := p.mean(func(r *mlp.Runner) mlp.Matrix { return r.Push(row, batch) })
		for k := range changes.Rows {
			change := changes.Row(k)
			p.model.Heads().Bend(change, p.outputs.Row(row))
			kernel.Multiply(change, change, p.model.Outputs.Spread)
			take(first+k, change)
		}
	}
}
