// Package mlp is the multilayer perceptron: its shape, its weights, and how to run it.
package mlp

import (
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/kernel"
)

// Limits on a network's size.
const (
	MaxHiddenLayers = 64
	MaxHiddenUnits  = 8192
	MaxWeights      = 1 << 26
)

// Matrix is a row-major matrix whose rows are padded for the vector kernels.
type Matrix = kernel.Matrix

// Shape is a network without its weights.
type Shape struct {
	Inputs     int        `json:"inputs"`
	Hidden     []int      `json:"hidden"`
	Activation Activation `json:"activation"`
	// Heads divide the outputs, in order.
	Heads      Heads      `json:"heads"`
	Arithmetic Arithmetic `json:"arithmetic,omitzero"`
}

// Validate refuses a shape that is malformed or past the limits.
func (s *Shape) Validate() error {
	if s.Activation.Kernel() == nil {
		return badinput.Errorf("unknown activation %q: choose one of %v", s.Activation, Activations)
	}
	if err := s.Heads.validate(); err != nil {
		return err
	}
	if err := s.Arithmetic.validate(); err != nil {
		return err
	}
	if len(s.Hidden) > MaxHiddenLayers {
		return badinput.Errorf("%d hidden layers are more than the limit of %d", len(s.Hidden), MaxHiddenLayers)
	}
	if s.Inputs < 1 || slices.ContainsFunc(s.Hidden, func(units int) bool { return units < 1 }) {
		return badinput.Errorf("a network needs an input, and a unit in each hidden layer: got %d inputs and hidden layers %v", s.Inputs, s.Hidden)
	}
	if slices.ContainsFunc(s.Hidden, func(units int) bool { return units > MaxHiddenUnits }) || s.HiddenUnits() > MaxHiddenUnits {
		return badinput.Errorf("hidden layers %v have more than the limit of %d units in all", s.Hidden, MaxHiddenUnits)
	}
	if s.Inputs > MaxWeights || s.Count() > MaxWeights {
		return badinput.Errorf("the network would have more than the limit of %d weights: use fewer columns or hidden units", MaxWeights)
	}
	return nil
}

// Outputs is the number of outputs.
func (s *Shape) Outputs() int {
	total := 0
	for _, head := range s.Heads {
		total += head.Size
	}
	return total
}

// HiddenUnits is the number of units in all hidden layers.
func (s *Shape) HiddenUnits() int {
	total := 0
	for _, units := range s.Hidden {
		total += units
	}
	return total
}

// Layers is the number of layers of weights. The last is the read-out.
func (s *Shape) Layers() int { return len(s.Hidden) + 1 }

// Fan returns the numbers of inputs and units of layer l.
func (s *Shape) Fan(l int) (in, out int) {
	if in = s.Inputs; l > 0 {
		in = s.Hidden[l-1]
	}
	if l < len(s.Hidden) {
		return in, s.Hidden[l]
	}
	return in, s.Outputs()
}

// Count is the number of weights and biases.
func (s *Shape) Count() int {
	total := 0
	for l := range s.Layers() {
		in, out := s.Fan(l)
		total += (in + 1) * out
	}
	return total
}

// Len is the length of a weight vector, which is Count and some padding that stays zero.
func (s *Shape) Len() int { return s.offset(s.Layers()) }

// Layer returns layer l of a weight vector, or of anything laid out like one:
// a row for each input, then a row of biases.
func (s *Shape) Layer(weights []float32, l int) Matrix {
	in, out := s.Fan(l)
	return kernel.View(weights[s.offset(l):], in+1, out)
}

func (s *Shape) offset(layer int) int {
	total := 0
	for l := range layer {
		in, out := s.Fan(l)
		total += (in + 1) * kernel.Stride(out)
	}
	return total
}
