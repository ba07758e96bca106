package mlp_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
)

var depths = [][]int{nil, {1}, {8}, {17, 70, 5}}

func shapeOf(inputs int, hidden []int, outputs int, activation mlp.Activation) mlp.Shape {
	return mlp.Shape{Inputs: inputs, Hidden: hidden, Activation: activation, Heads: mlp.Heads{{Link: mlp.Linear, Size: outputs}}}
}

func randomRows(rng *rand.Rand, rows, cols int) mlp.Matrix {
	m := kernel.NewMatrix(rows, cols)
	for i := range rows {
		for j := range cols {
			m.Row(i)[j] = float32(rng.NormFloat64())
		}
	}
	return m
}

func requireNear(t *testing.T, shape mlp.Shape, got []float32, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(g float32, w float64) bool { return math.Abs(float64(g)-w) < 2e-5 }) {
		t.Fatalf("%+v:\ngot  %v\nwant %v", shape, got, want)
	}
}

func TestLogitsMatchTheReference(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, activation := range append(slices.Clone(reference.Smooth), mlp.ReLU) {
		for _, hidden := range depths {
			net := reference.Net(shapeOf(3, hidden, 19, activation), rng)
			runner := mlp.NewRunner(net)
			for _, rows := range []int{mlp.Batch, 1} {
				x := randomRows(rng, rows, 3)
				logits := runner.Logits(x)
				for i := range rows {
					requireNear(t, net.Shape, logits.Row(i), reference.Logits(net, reference.Widen(x.Row(i))))
				}
			}
		}
	}
}

// slope is the change in the logits along a direction, by central differences.
func slope(net *mlp.Net, x, direction []float32) []float64 {
	const h = 1e-6
	up, down := reference.Widen(x), reference.Widen(x)
	for i, d := range direction {
		up[i], down[i] = up[i]+h*float64(d), down[i]-h*float64(d)
	}
	change := reference.Logits(net, up)
	for j, below := range reference.Logits(net, down) {
		change[j] = (change[j] - below) / (2 * h)
	}
	return change
}

func TestBothDerivativesMatchFiniteDifferences(t *testing.T) {
	const inputs, outputs, rows = 4, 3, 5
	rng := rand.New(rand.NewPCG(2, 2))
	for _, activation := range append(slices.Clone(reference.Smooth), mlp.ReLU) {
		for _, hidden := range depths {
			net := reference.Net(shapeOf(inputs, hidden, outputs, activation), rng)
			x, pull, directions := randomRows(rng, rows, inputs), randomRows(rng, rows, outputs), randomRows(rng, 2, inputs)
			runner := mlp.NewRunner(net)
			runner.Linearise(x)
			for row := range rows {
				gradient := make([]float64, inputs)
				for i := range gradient {
					axis := make([]float32, inputs)
					axis[i] = 1
					for j, change := range slope(net, x.Row(row), axis) {
						gradient[i] += change * float64(pull.Row(row)[j])
					}
				}
				requireNear(t, net.Shape, runner.Pullback(pull).Row(row), gradient)
				requireNear(t, net.Shape, runner.Push(row, directions).Row(1), slope(net, x.Row(row), directions.Row(1)))
			}
		}
	}
}

func TestStoredNetsComeBackExactly(t *testing.T) {
	net := reference.Net(shapeOf(5, []int{17, 3}, 2, mlp.Tanh), rand.New(rand.NewPCG(3, 3)))
	text, err := json.Marshal(net)
	if err != nil {
		t.Fatal(err)
	}
	var back mlp.Net
	if err := json.Unmarshal(text, &back); err != nil || !slices.Equal(back.Weights, net.Weights) {
		t.Fatalf("the weights changed, or: %v", err)
	}
	wider := strings.Replace(string(text), `"inputs":5`, `"inputs":6`, 1)
	if err := json.Unmarshal([]byte(wider), &back); err == nil {
		t.Fatal("too few weights were accepted")
	}
}

func TestShapesPastTheLimitsAreRefused(t *testing.T) {
	for want, shape := range map[string]mlp.Shape{
		"unknown activation": shapeOf(1, nil, 1, "gelu"),
		"needs an input":     shapeOf(1, []int{4, 0}, 1, mlp.SiLU),
		"hidden layers are":  shapeOf(1, slices.Repeat([]int{1}, mlp.MaxHiddenLayers+1), 1, mlp.SiLU),
		"units in all":       shapeOf(1, []int{math.MaxInt, math.MaxInt}, 1, mlp.SiLU),
		"weights":            shapeOf(1<<20, []int{1000}, 1, mlp.SiLU),
		"cannot make":        shapeOf(1, nil, 0, mlp.SiLU),
	} {
		if err := shape.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
