package model_test

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/modeltest"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
)

// plainly predicts in float64, by the formulas of the manual.
func plainly(m *model.Model, row []float64) []float64 {
	x := make([]float64, len(row))
	for i, v := range row {
		centre, spread := float64(m.Inputs.Centre[i]), float64(m.Inputs.Spread[i])
		x[i] = (v - centre) / spread
		for _, w := range m.Inputs.Warps {
			if pivot, knee := float64(w.Pivot), float64(w.Knee); w.Column == i {
				x[i] = (math.Asinh((v-pivot)/knee) - math.Asinh((centre-pivot)/knee)) * math.Hypot(centre-pivot, knee) / spread
			}
		}
		if spread == 0 || math.IsNaN(v) {
			x[i] = 0
		}
	}
	y := make([]float64, len(m.Seen))
	for _, net := range m.Nets {
		for j, logit := range reference.Logits(net, x) {
			y[j] += logit / float64(len(m.Nets))
		}
	}
	rest := y
	for _, head := range m.Heads() {
		total := map[mlp.Link]float64{mlp.Logistic: 1}[head.Link]
		for _, logit := range rest[:head.Size] {
			total += math.Exp(logit)
		}
		for j := 0; j < head.Size && head.Link != mlp.Linear; j++ {
			rest[j] = math.Exp(rest[j]) / total
		}
		rest = rest[head.Size:]
	}
	for j := range y {
		if y[j] = y[j]*float64(m.Outputs.Spread[j]) + float64(m.Outputs.Centre[j]); m.Seen[j] == 0 {
			y[j] = math.NaN()
		}
	}
	return y
}

func agreesWithTheManual(t *testing.T, m *model.Model, x dataset.Matrix) {
	t.Helper()
	want := dataset.Matrix{Rows: x.Rows, Cols: len(m.Seen)}
	for i := range x.Rows {
		for _, v := range plainly(m, reference.Widen(x.Row(i))) {
			want.Data = append(want.Data, float32(v))
		}
	}
	modeltest.Agree(t, m, x, modeltest.Text(want))
}

func TestPredictFollowsTheManual(t *testing.T) {
	for _, name := range []string{"linear", "relu", "warps", "constants", "classes"} {
		t.Run(name, func(t *testing.T) { agreesWithTheManual(t, modeltest.Models()[name], modeltest.Rows(2*mlp.Batch+5)) })
	}
}

func TestDerivativesMatchFiniteDifferences(t *testing.T) {
	for _, name := range []string{"tanh", "warps", "classes"} {
		m := modeltest.Models()[name]
		m.Energy.Jitter = &energy.Jitter{Deviations: m.Inputs.Spread}
		x, p := dataset.Matrix{Rows: 1, Cols: 4, Data: []float32{2, 700, 0.012, -4.5}}, m.Predictor()
		p.Linearise(x, dataset.NewMatrix(1, 6))
		variance := make([]float32, 6)
		p.JitterVariance(0, variance)
		for j, spread := range m.Outputs.Spread {
			pull, gradient := dataset.NewMatrix(1, 6), dataset.NewMatrix(1, 4)
			pull.Data[j] = 1
			p.Gradient(pull, gradient)
			var wantVariance float64
			for i, unit := range m.Inputs.Spread {
				up, down := reference.Widen(x.Data), reference.Widen(x.Data)
				up[i], down[i] = up[i]+1e-4*float64(unit), down[i]-1e-4*float64(unit)
				want := (plainly(m, up)[j] - plainly(m, down)[j]) / 2e-4
				direction, change := dataset.NewMatrix(1, 4), dataset.NewMatrix(1, 6)
				direction.Data[i] = unit
				p.Changes(0, direction, change)
				for _, got := range []float32{gradient.Data[i] * unit, change.Data[j]} {
					if !(math.Abs(float64(got)-want) < 1e-4*float64(spread)) {
						t.Errorf("%s: output %d changes by %v along input %d, want %v", name, j, got, i, want)
					}
				}
				wantVariance += want * want
			}
			if !(math.Abs(float64(variance[j])/wantVariance-1) < 1e-3) {
				t.Errorf("%s: output %d has the variance %v, want %v", name, j, variance[j], wantVariance)
			}
		}
	}
}

func TestASavedModelComesBackWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model.json")
	for name, m := range modeltest.Models() {
		if err := m.Save(path); err != nil {
			t.Fatal(err)
		}
		if back, err := model.Load(path); err != nil || !reflect.DeepEqual(back, m) {
			t.Errorf("%s came back changed: %v", name, err)
		}
	}
}

// The sample has a warp, a category, a class and two networks. It must never be made again.
func TestAVersion1FileStillPredictsTheSame(t *testing.T) {
	m, err := model.Load("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	if got, want := model.EncodedNames(m.Schema.Inputs), []string{"length_m", "deflection_mm", "material=aluminium", "material=steel", "material=titanium"}; !slices.Equal(got, want) {
		t.Errorf("the inputs are %q, want %q", got, want)
	}
	x := dataset.Matrix{Rows: 2, Cols: 5, Data: []float32{1.32, 1.462, 0, 0, 1, 1.09, 0.357, 0, 1, 0}}
	modeltest.Agree(t, m, x, "1.9716287 0.90427446 1.9744642 0.8800469")
	agreesWithTheManual(t, m, x)
}

func TestADamagedFileIsRefused(t *testing.T) {
	sample, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ old, new, why string }{
		{`"version":1`, `"version":2`, "format version 2"},
		{`"sounder-model"`, `"other"`, "not written by Sounder"},
		{`"hidden":[`, `"hidden":[3,`, "weights"},
		{`"centre":[`, `"centre":[0,`, "scaling"},
		{`"nets":[`, `"nets":[null,`, "a network"},
		{`"knee":`, `"knee":-`, "scaling"},
		{`"column":`, `"column":9`, "scaling"},
		{"}\n", "", "unexpected end"},
	} {
		path := filepath.Join(t.TempDir(), "model.json")
		if err := os.WriteFile(path, bytes.Replace(sample, []byte(c.old), []byte(c.new), 1), 0o644); err != nil {
			t.Fatal(err)
		}
		if _, err := model.Load(path); !badinput.Is(err) || !strings.Contains(err.Error(), c.why) {
			t.Errorf("with %s: got %v, want %q", c.new, err, c.why)
		}
	}
}
