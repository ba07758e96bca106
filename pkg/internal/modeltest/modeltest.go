// Package modeltest has a model of every kind, for testing what must agree with Model.Predict.
package modeltest

import (
	"math"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
)

// Plain returns a model of random networks with four inputs in very different units, and six numbers as outputs.
func Plain(activation mlp.Activation, members int, hidden ...int) *model.Model {
	m := &model.Model{Schema: dataset.NewSet(dataset.Matrix{Cols: 4}, dataset.Matrix{Cols: 6}).Columns,
		Inputs:  model.Scaling{Centre: []float32{3, 2000, 0.01, -5}, Spread: []float32{2, 900, 0.004, 1}},
		Outputs: model.Scaling{Centre: []float32{0, 120, -1e-3, 5, 0, 1e6}, Spread: []float32{1, 7, 1e-4, 2, 30, 1e5}},
		Lowest:  []float32{-1, 200, 0.002, -7}, Highest: []float32{7, 3800, 0.018, -3},
		Seen: slices.Repeat([]int{100}, 6), Energy: energy.Spec{Loss: energy.CrossEntropy}}
	for i := range members {
		net := mlp.New(mlp.Shape{Inputs: 4, Hidden: hidden, Activation: activation, Heads: mlp.Heads{{Link: mlp.Linear, Size: 6}}})
		random := noise.Key(i).Stream()
		for l := range net.Layers() {
			in, out := net.Fan(l)
			cells := make([]float32, (in+1)*out)
			for j := range cells {
				cells[j] = float32(1.5 * random.Normal() / math.Sqrt(float64(in)))
			}
			net.Unpack(l, cells)
		}
		m.Nets = append(m.Nets, net)
	}
	return m
}

// Models returns models that between them use everything that a model can hold.
func Models() map[string]*model.Model {
	models := map[string]*model.Model{"linear": Plain(mlp.SiLU, 1)}
	for _, activation := range mlp.Activations {
		models[string(activation)] = Plain(activation, 1, 20, 7, 33)
	}
	vary := func(name string, change func(*model.Model)) {
		models[name] = Plain(mlp.SiLU, 3, 17, 9)
		change(models[name])
	}
	vary("warps", func(m *model.Model) {
		m.Inputs.Warps = []model.Warp{{Column: 1, Pivot: 0, Knee: 50}, {Column: 2, Pivot: 0.009, Knee: 0.002}}
	})
	for activation, a := range map[mlp.Activation]mlp.Arithmetic{
		mlp.SiLU: {WeightBits: 4, ActivationBits: 4}, mlp.Sigmoid: {WeightBits: 12}, mlp.Tanh: {ActivationBits: 3},
		mlp.ReLU: {WeightBits: 8, ActivationBits: 8, Span: 8}, mlp.Threshold: {WeightBits: 2},
	} {
		m := Plain(activation, 1, 3, 20)
		m.Nets[0].Arithmetic = a
		mlp.NewRounder(&m.Nets[0].Shape).Round(m.Nets[0].Weights)
		models["quantised_"+string(activation)] = m
	}
	vary("constants", func(m *model.Model) { m.Inputs.Spread[3], m.Outputs.Spread[1], m.Seen[4] = 0, 0, 0 })
	vary("mask", func(m *model.Model) { m.Active = &active.Rule{Mask: []int{0, 1, 0, 3, 3, 0}} })
	vary("count", func(m *model.Model) { m.Active = active.Count(0, 6) })
	vary("profile", func(m *model.Model) {
		m.Active = &active.Rule{Profile: &active.Profile{Stations: []float64{0, 1, 4}, Levels: []float64{1.5, 3}, Knots: []active.Knot{
			{Height: active.Input(0)}, {At: active.Input(0), Height: active.Term{Constant: 1}}, {At: active.Term{Constant: 5}, Height: active.Input(0)}}}}
	})
	vary("classes", func(m *model.Model) {
		m.Schema.Targets = []dataset.Column{{Name: `kind */ "é"??/`, Levels: []string{"a", "b\n#error", `\`}},
			{Name: "size"}, {Name: "safe", Levels: []string{"no", "yes"}}, {Name: "cost"}}
		m.Outputs = model.Scaling{Centre: []float32{0, 0, 0, 5, 0, 1e6}, Spread: []float32{1, 1, 1, 2, 1, 1e5}}
		for _, net := range m.Nets {
			net.Heads = mlp.Heads{{Link: mlp.Softmax, Size: 3}, {Link: mlp.Linear, Size: 1}, {Link: mlp.Logistic, Size: 1}, {Link: mlp.Linear, Size: 1}}
		}
	})
	return models
}

// Rows returns inputs across the models' range, with some missing and some at zero.
func Rows(count int) dataset.Matrix {
	m, x, random := Plain(mlp.SiLU, 0), dataset.NewMatrix(count, 4), noise.Key(7).Stream()
	for i := range x.Data {
		x.Data[i] = m.Lowest[i%4] + float32(random.Float64())*(m.Highest[i%4]-m.Lowest[i%4])
		switch random.IntN(12) {
		case 0:
			x.Data[i] = float32(math.NaN())
		case 1:
			x.Data[i] = 0
		}
	}
	return x
}

// Text writes rows with spaces between their numbers.
func Text(x dataset.Matrix) string {
	var b strings.Builder
	for i := range x.Rows {
		for _, v := range x.Row(i) {
			b.WriteString(strconv.FormatFloat(float64(v), 'g', -1, 32) + " ")
		}
		b.WriteString("\n")
	}
	return b.String()
}

// Agree requires the numbers in text to be the model's predictions, to 1e-4 of each output's spread.
func Agree(t *testing.T, m *model.Model, x dataset.Matrix, text string) {
	t.Helper()
	want, got := m.Predict(x), strings.Fields(strings.NewReplacer(",", " ", "-nan", "nan").Replace(text))
	if len(got) != len(want.Data) {
		t.Fatalf("got %d numbers, want %d", len(got), len(want.Data))
	}
	for i, w := range want.Data {
		g, err := strconv.ParseFloat(got[i], 32)
		if err != nil || math.IsNaN(g) != (w != w) || math.Abs(g-float64(w)) > 1e-4*math.Abs(float64(m.Outputs.Spread[i%want.Cols])) {
			t.Fatalf("output %d for %v is %s, want %v", i%want.Cols, x.Row(i/want.Cols), got[i], w)
		}
	}
}

// Need skips the test, or fails it in CI, unless a command succeeds.
func Need(t *testing.T, what, program string, args ...string) {
	t.Helper()
	if err := exec.CommandContext(t.Context(), program, args...).Run(); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s: %v", what, err)
	} else if err != nil {
		t.Skipf("this test needs %s: %v", what, err)
	}
}
