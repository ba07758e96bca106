package mlp

import "example.com/sounder/pkg/internal/kernel"

// Activation is the function of the hidden units.
type Activation string

// The activations.
const (
	SiLU    Activation = "silu"
	Sigmoid Activation = "sigmoid"
	Tanh    Activation = "tanh"
	ReLU    Activation = "relu"
	// Threshold is 1 where the sum is above zero, and 0 elsewhere.
	Threshold Activation = "threshold"
)

// Activations lists every activation.
var Activations = []Activation{SiLU, Sigmoid, Tanh, ReLU, Threshold}

// Kernel returns the code of the activation, or nil if it is unknown. Shape.Kernel adds
// the rounding that a threshold and a quantised network need.
func (a Activation) Kernel() *kernel.Activation {
	switch a {
	case SiLU:
		return kernel.SiLU
	case Sigmoid:
		return kernel.Sigmoid
	case Tanh:
		return kernel.Tanh
	case ReLU, Threshold:
		return kernel.ReLU
	}
	return nil
}

// Slopes replaces each of a layer's sums by the activation's derivative there.
// values holds the activations of the same sums.
func (a Activation) Slopes(sums, values Matrix) {
	if a == SiLU {
		kernel.Sigmoid.Apply(sums)
	}
	for i := range sums.Rows {
		row := sums.Row(i)
		for j, v := range values.Row(i)[:len(row)] {
			row[j] = a.slope(row[j], v)
		}
	}
}

func (a Activation) slope(gate, value float32) float32 {
	switch {
	case a == SiLU:
		return gate + float32(value*(1-gate))
	case a == Sigmoid:
		return value * (1 - value)
	case a == Tanh:
		return 1 - float32(value*value)
	case a == ReLU && value > 0:
		return 1
	}
	return 0
}
