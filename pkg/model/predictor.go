package model

import (
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// Predictor runs a model without allocating. It is for one goroutine.
type Predictor struct {
	model   *Model
	scaling Standardiser
	runners []*mlp.Runner
	offsets []float32
	// x holds a batch in standard units, and outputs its squashed mean logits.
	x, outputs mlp.Matrix
	// Scratch for derivatives.
	pull, directions, slopes, jitter mlp.Matrix
}

// Predictor prepares the model for use.
func (m *Model) Predictor() *Predictor {
	p := &Predictor{model: m, scaling: m.Inputs.Standardiser(), offsets: m.Offsets(), x: kernel.NewMatrix(mlp.Batch, len(m.Lowest))}
	for _, net := range m.Nets {
		p.runners = append(p.runners, mlp.NewRunner(net))
	}
	return p
}

// Predict returns the outputs for each row of x: numbers in the targets' units, class
// probabilities, and NaN where an output is inactive.
func (m *Model) Predict(x dataset.Matrix) dataset.Matrix {
	y := dataset.NewMatrix(x.Rows, len(m.Seen))
	m.Predictor().Predict(x, y)
	return y
}

// Predict is Model.Predict, into y.
func (p *Predictor) Predict(x, y dataset.Matrix) {
	for first := 0; first < x.Rows; first += mlp.Batch {
		last := min(first+mlp.Batch, x.Rows)
		p.predict(x.Slice(first, last), y.Slice(first, last), (*mlp.Runner).Logits)
	}
}

func (p *Predictor) predict(x, y dataset.Matrix, logits func(*mlp.Runner, mlp.Matrix) mlp.Matrix) {
	for i := range x.Rows {
		p.scaling.Inputs(p.x.Row(i), x.Row(i))
	}
	p.outputs = p.mean(func(r *mlp.Runner) mlp.Matrix { return logits(r, p.x.Slice(0, x.Rows)) })
	heads := p.model.Heads()
	for i := range x.Rows {
		row := y.Row(i)
		heads.Squash(p.outputs.Row(i))
		kernel.Multiply(row, p.outputs.Row(i), p.model.Outputs.Spread)
		kernel.Add(row, row, p.offsets)
		if p.model.Active != nil {
			p.model.Active.Blank(x.Row(i), row)
		}
	}
}

// mean averages what each network gives, in the first one's matrix.
func (p *Predictor) mean(of func(*mlp.Runner) mlp.Matrix) mlp.Matrix {
	total := of(p.runners[0])
	cells := total.Data[:total.Rows*total.Stride]
	for _, r := range p.runners[1:] {
		kernel.Add(cells, cells, of(r).Data)
	}
	if len(p.runners) > 1 {
		kernel.Scale(cells, 1/float32(len(p.runners)), cells)
	}
	return total
}
