package linear

import (
	"math"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
)

// These keep the fit a small part of any training.
const (
	// sampleRows is about how many rows the linear model is fitted to. The means are of all rows.
	sampleRows      = 20_000
	maxInputs       = 1000
	maxClassOutputs = 100
	maxClassWeights = 1 << 14
	// maxGramCells limits the sums that outputs with their own sets of active rows need.
	maxGramCells = 1 << 23
)

// Fit finds the baselines of data whose targets are divided into heads.
func Fit(data dataset.Source, heads mlp.Heads) (*Model, error) {
	// With no hidden layer the activation is never applied.
	shape := mlp.Shape{Inputs: dataset.Width(data.Schema().Inputs), Activation: mlp.ReLU, Heads: heads}
	m, ragged, err := survey(data, &shape)
	if err != nil || !isQuickToFit(&shape, ragged) {
		return m, err
	}
	numbers, classes := newLeastSquares(m), newLogistic(&shape)
	x := make([]float32, shape.Inputs+1)
	x[shape.Inputs] = 1
	err = sample(data, func(inputs, targets []float32) {
		m.standardise(x, inputs)
		numbers.add(x, targets)
		classes.add(x, targets)
	})
	if err != nil {
		return nil, err
	}
	m.Net = mlp.New(shape)
	weights := shape.Layer(m.Net.Weights, 0)
	numbers.solve(weights)
	classes.solve(weights)
	return m, nil
}

func isQuickToFit(shape *mlp.Shape, ragged bool) bool {
	classOutputs := 0
	for _, head := range shape.Heads {
		if head.Link != mlp.Linear {
			classOutputs += head.Size
		}
	}
	return shape.Inputs <= maxInputs && classOutputs <= maxClassOutputs && classOutputs*shape.Inputs <= maxClassWeights &&
		(!ragged || shape.Outputs()*packedLen(shape.Inputs+1) <= maxGramCells) && shape.Count() <= maxGramCells
}

// sample picks rows by multiples of the golden ratio, which fall in step with no design of experiments.
func sample(data dataset.Source, visit func(x, y []float32)) error {
	const golden = 0x9e3779b97f4a7c15
	share, turn := sampleRows/float64(data.Len()), uint64(0)
	return data.Scan(func(x, y dataset.Matrix) error {
		for i := range x.Rows {
			if turn += golden; float64(turn) <= share*(1<<64) {
				visit(x.Row(i), y.Row(i))
			}
		}
		return nil
	})
}

type average struct {
	sum   float64
	count int
}

func (a average) value() float64 { return a.sum / float64(max(a.count, 1)) }

func accumulate(averages []average, row []float32) {
	for i, value := range row {
		if a := &averages[i]; value == value {
			a.sum += float64(value)
			a.count++
		}
	}
}

// survey returns a model with no Net, and whether some targets are missing.
func survey(data dataset.Source, shape *mlp.Shape) (m *Model, ragged bool, err error) {
	inputs, targets := make([]average, shape.Inputs), make([]average, shape.Outputs())
	squares := make([]float64, shape.Inputs)
	err = data.Scan(func(x, y dataset.Matrix) error {
		for i := range x.Rows {
			accumulate(inputs, x.Row(i))
			accumulate(targets, y.Row(i))
			for j, value := range x.Row(i) {
				if value == value {
					squares[j] += float64(value) * float64(value)
				}
			}
		}
		return nil
	})
	m = &Model{Gain: make([]float32, shape.Inputs)}
	for j, a := range inputs {
		m.Centre = append(m.Centre, float32(a.value()))
		meanSquare := squares[j] / float64(max(a.count, 1))
		// What is left of a constant column is rounding.
		if variance := meanSquare - float64(a.value()*a.value()); variance > 1e-13*meanSquare {
			m.Gain[j] = float32(min(1/math.Sqrt(variance), math.MaxFloat32))
		}
	}
	for _, a := range targets {
		m.Mean, ragged = append(m.Mean, float32(a.value())), ragged || a.count < data.Len()
	}
	return m, ragged, err
}
