package mlp_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
)

func TestWeightsRoundToTheirBits(t *testing.T) {
	defer kernel.Use(kernel.Current())
	for bits := mlp.MinBits; bits <= mlp.MaxBits; bits++ {
		shape := mlp.Shape{Inputs: 30, Hidden: []int{21}, Activation: mlp.SiLU, Heads: mlp.Heads{{Link: mlp.Linear, Size: 3}},
			Arithmetic: mlp.Arithmetic{WeightBits: bits}}
		float, net := reference.Net(shape, rand.New(rand.NewPCG(1, uint64(bits)))), mlp.New(shape)
		copy(net.Weights, float.Weights)
		mlp.NewRounder(&shape).Round(net.Weights)
		for _, path := range kernel.Paths() {
			kernel.Use(path)
			for _, from := range []*mlp.Net{float, net} {
				again := slices.Clone(from.Weights)
				if mlp.NewRounder(&shape).Round(again); !slices.Equal(again, net.Weights) {
					t.Fatalf("%d bits: rounding again on %s gives other weights", bits, path)
				}
			}
		}
		for l := range shape.Layers() {
			levels, steps := net.Levels(l)
			for i, level := range levels {
				step, top := steps[i%len(steps)], int16(1<<(bits-1)-1)
				miss := math.Abs(float64(float32(level)*step - float.Packed(l)[i]))
				if float32(level)*step != net.Packed(l)[i] || max(level, -level) > top || miss > float64(step)*(0.5+float64(max(level, -level)/top)/2) {
					t.Fatalf("%d bits: %v became level %d of step %v", bits, float.Packed(l)[i], level, step)
				}
			}
		}
	}
}

func TestUnitsTakeAsManyValuesAsTheirBitsAllow(t *testing.T) {
	defer kernel.Use(kernel.Current())
	for _, activation := range mlp.Activations {
		var first []float32
		for _, path := range kernel.Paths() {
			kernel.Use(path)
			shape, sums := mlp.Shape{Activation: activation, Arithmetic: mlp.Arithmetic{ActivationBits: 4}}, kernel.NewMatrix(1, 2000)
			for j := range sums.Row(0) {
				sums.Data[j] = float32(j-1000) / 64
			}
			shape.Kernel(nil).Apply(sums)
			if first == nil {
				first = sums.Data
			}
			want := map[bool]int{false: 16, true: 2}[activation == mlp.Threshold]
			if got := len(slices.Compact(slices.Sorted(slices.Values(sums.Row(0))))); got != want || !slices.Equal(first, sums.Data) {
				t.Errorf("%s on %s takes %d values, want %d and the same as on other paths", activation, path, got, want)
			}
		}
	}
}

func TestImpossibleArithmeticIsRefused(t *testing.T) {
	for _, a := range []mlp.Arithmetic{{WeightBits: 1}, {ActivationBits: 17}, {WeightBits: -4}, {Span: 3}, {Span: -4}, {Noise: -1}, {Noise: float32(math.NaN())}} {
		shape := mlp.Shape{Inputs: 1, Activation: mlp.SiLU, Heads: mlp.Heads{{Link: mlp.Linear, Size: 1}}, Arithmetic: a}
		if shape.Validate() == nil {
			t.Errorf("%+v was accepted", a)
		}
	}
}
