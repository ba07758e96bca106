package work

import (
	"math"
	"slices"
	"testing"

	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
)

func (f *fixture) sweep(t *testing.T, hidden float32, readout ...float32) []float32 {
	t.Helper()
	f.Lanes = 1
	task := f.task(Sweep, 0)
	task.Params = append([]float32{hidden}, readout...)
	return f.sum(t, 1, task, 0, 1).Body()
}

func TestTinyStepsAddUpToTheGradient(t *testing.T) {
	const step = 2e-5
	gains := []float32{1, 3, 0.5, 2}
	for _, hidden := range [][]int{nil, {6, 20, 5}} {
		f := newFixture(t, hidden, len(gains), 70, mlp.Tanh)
		moves := f.sweep(t, step, gains[0]*step, gains[1]*step, gains[2]*step, gains[3]*step)
		for i, before := range f.net.Weights {
			moves[i] = (before - moves[i]) / step
		}
		readout := f.Shape.Layer(moves, len(hidden))
		for i := range readout.Rows {
			for m, gain := range gains {
				readout.Row(i)[m] /= gain
			}
		}
		requireClose(t, &f.Shape, moves, f.slowCredits(), 0.03)
	}
}

func TestAHugeStepLandsOnTheTargetAndLeavesInactiveOutputsAlone(t *testing.T) {
	const outputs = 12
	f := newFixture(t, []int{5}, outputs, 1, mlp.SiLU)
	x := reference.Widen(f.inputs[0])
	before := reference.Logits(f.net, x)
	after := reference.Logits(&mlp.Net{Shape: f.Shape, Weights: f.sweep(t, 0, slices.Repeat([]float32{1e6}, outputs)...)}, x)
	inactive := 0
	for m, want := range reference.Widen(f.targets[0]) {
		if math.IsNaN(want) {
			want, inactive = before[m], inactive+1
		}
		if math.Abs(after[m]-want) > 1e-5 {
			t.Errorf("output %d went from %g to %g, want %g", m, before[m], after[m], want)
		}
	}
	if inactive == 0 {
		t.Error("the fixture has no inactive output")
	}
}
