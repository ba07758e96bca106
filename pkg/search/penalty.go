package search

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// Penalty is what L2 adds to each pattern's energy at these weights.
func (t Tuning) Penalty(shape *mlp.Shape, weights []float32) float64 {
	var squares float64
	for l := 0; t.L2 > 0 && l < shape.Layers(); l++ {
		w := withoutBiases(shape, weights, l)
		squares += float64(float64(t.layerL2(shape, l)) * dot(w, w))
	}
	return squares
}

func (t Tuning) layerL2(shape *mlp.Shape, l int) float32 {
	if l == len(shape.Hidden) {
		return t.L2 * (1 - t.ReadoutRelief)
	}
	return t.L2
}

// penalise adds the penalty's share to credits that were summed over some patterns.
func (d *descent) penalise(credits []float32, patterns float32) {
	shape := &d.Spec.Shape
	for l := 0; d.Tuning.L2 > 0 && l < shape.Layers(); l++ {
		c := withoutBiases(shape, credits, l)
		kernel.Mix(c, 1, c, d.Tuning.layerL2(shape, l)*patterns, withoutBiases(shape, d.weights, l))
	}
}

func withoutBiases(shape *mlp.Shape, weights []float32, l int) []float32 {
	layer := shape.Layer(weights, l)
	return layer.Data[:(layer.Rows-1)*layer.Stride]
}
