// Package reference is a slow, plain network in float64, for tests to check the kernels against.
package reference

import (
	"math"
	"math/rand/v2"

	"example.com/sounder/pkg/mlp"
)

var activations = map[mlp.Activation]func(float64) float64{
	mlp.SiLU:    func(u float64) float64 { return u / (1 + math.Exp(-u)) },
	mlp.Sigmoid: func(u float64) float64 { return 1 / (1 + math.Exp(-u)) },
	mlp.Tanh:    math.Tanh,
	mlp.ReLU:    func(u float64) float64 { return max(u, 0) },
}

// Smooth lists the activations that finite differences can be trusted on.
var Smooth = []mlp.Activation{mlp.SiLU, mlp.Sigmoid, mlp.Tanh}

// Logits returns the read-out's sums for one pattern.
func Logits(net *mlp.Net, x []float64) []float64 {
	for l := range net.Layers() {
		layer := net.Layer(net.Weights, l)
		sums := Widen(layer.Row(len(x)))
		for j := range sums {
			for i, v := range x {
				sums[j] += v * float64(layer.Row(i)[j])
			}
			if l < len(net.Hidden) {
				sums[j] = activations[net.Activation](sums[j])
			}
		}
		x = sums
	}
	return x
}

// Widen returns values as float64.
func Widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, v := range values {
		wide[i] = float64(v)
	}
	return wide
}

// Net returns a network with every weight and bias random.
func Net(shape mlp.Shape, rng *rand.Rand) *mlp.Net {
	net := mlp.New(shape)
	for l := range net.Layers() {
		layer := net.Layer(net.Weights, l)
		for i := range layer.Rows {
			for j := range layer.Cols {
				layer.Row(i)[j] = float32(rng.NormFloat64() / math.Sqrt(float64(layer.Rows)))
			}
		}
	}
	return net
}
