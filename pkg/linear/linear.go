// Package linear fits what a network has to beat: the targets' means, and a linear model of them.
package linear

import (
	"errors"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// Model holds the baselines of some training data.
type Model struct {
	// Mean is that of each output, which for a class is its share of the rows.
	Mean []float32 `json:"mean"`
	// Centre and Gain standardise the inputs.
	Centre []float32 `json:"centre"`
	Gain   []float32 `json:"gain"`
	// Net has no hidden layer: least squares for numbers, and logistic regression for classes.
	// It is nil where the data is too wide for a quick fit.
	Net *mlp.Net `json:"net,omitempty"`
}

// Check tells whether a model, perhaps read from a file, fits patterns of the given size.
func (m *Model) Check(inputs, outputs int) error {
	if len(m.Mean) != outputs || len(m.Centre) != inputs || len(m.Gain) != inputs ||
		m.Net != nil && (m.Net.Inputs != inputs || m.Net.Outputs() != outputs) {
		return errors.New("the baseline does not fit the inputs and outputs")
	}
	return nil
}

// standardise fills a missing input with its mean.
func (m *Model) standardise(dst, x []float32) {
	for i, value := range x {
		if dst[i] = (value - m.Centre[i]) * m.Gain[i]; value != value {
			dst[i] = 0
		}
	}
}

// Predictor runs the linear model. It is for one goroutine.
type Predictor struct {
	model  *Model
	runner *mlp.Runner
	x      mlp.Matrix
}

// Predictor prepares the model, which must have a Net, for use.
func (m *Model) Predictor() *Predictor {
	return &Predictor{m, mlp.NewRunner(m.Net), kernel.NewMatrix(mlp.Batch, len(m.Gain))}
}

// Predict returns the outputs for at most mlp.Batch rows. They are valid until the next call.
func (p *Predictor) Predict(x dataset.Matrix) mlp.Matrix {
	for i := range x.Rows {
		p.model.standardise(p.x.Row(i), x.Row(i))
	}
	y := p.runner.Logits(p.x.Slice(0, x.Rows))
	for i := range x.Rows {
		p.model.Net.Heads.Squash(y.Row(i))
	}
	return y
}
