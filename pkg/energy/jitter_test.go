package energy_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distmv"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/train"
)

func TestJitterTermIsTheVarianceOfTheOutputs(t *testing.T) {
	for name, covariance := range map[string][][]float64{
		"scalar":    {{4e-4, 0, 0}, {0, 4e-4, 0}, {0, 0, 4e-4}},
		"per input": {{1e-4, 0, 0}, {0, 9e-4, 0}, {0, 0, 1e-12}},
		"full":      {{4e-4, 5e-4, -1e-4}, {5e-4, 9e-4, 0}, {-1e-4, 0, 2e-4}},
	} {
		for _, heads := range []mlp.Heads{{{Link: mlp.Linear, Size: 3}}, {{Link: mlp.Softmax, Size: 3}}, {{Link: mlp.Logistic, Size: 3}}} {
			jitter, err := energy.FromCovariance(covariance)
			if err != nil {
				t.Fatal(err)
			}
			if name != "full" {
				jitter.Factor = nil
			}
			net := reference.Net(mlp.Shape{Inputs: 3, Hidden: []int{9, 7}, Activation: mlp.Tanh, Heads: heads}, rand.New(rand.NewPCG(3, 4)))
			x := []float32{0.3, -0.8, 0.5}
			want := sampledVariance(net, x, covariance)
			for way, got := range map[string]float64{"exact": exactTerm(net, x, jitter), "estimated": estimatedTerm(net, x, jitter)} {
				if math.Abs(got/want-1) > 0.05 {
					t.Errorf("%s, %v: the %s term is %g, and the variance %g", name, heads, way, got, want)
				}
			}
		}
	}
}

const draws = 16000

func sampledVariance(net *mlp.Net, x []float32, covariance [][]float64) (total float64) {
	normal, _ := distmv.NewNormal(reference.Widen(x), mat.NewSymDense(3, slices.Concat(covariance...)), rand.NewPCG(5, 6))
	var outputs [3][]float64
	for range draws {
		u := reference.Logits(net, normal.Rand(nil))
		y := []float32{float32(u[0]), float32(u[1]), float32(u[2])}
		net.Heads.Squash(y)
		for m := range outputs {
			outputs[m] = append(outputs[m], float64(y[m]))
		}
	}
	for _, values := range outputs {
		total += stat.Variance(values, nil)
	}
	return total
}

func exactTerm(net *mlp.Net, x []float32, jitter *energy.Jitter) float64 {
	same := model.Scaling{Centre: make([]float32, 3), Spread: []float32{1, 1, 1}}
	m := &model.Model{Inputs: same, Outputs: same, Nets: []*mlp.Net{net}, Seen: []int{1, 1, 1}, Lowest: x, Highest: x, Energy: energy.Spec{Jitter: jitter}}
	predictor, variances := m.Predictor(), make([]float32, 3)
	predictor.Linearise(dataset.Matrix{Data: x, Rows: 1, Cols: 3}, dataset.NewMatrix(1, 3))
	predictor.JitterVariance(0, variances)
	return float64(variances[0] + variances[1] + variances[2])
}

// estimatedTerm gives each pair its own mean as its target, which leaves only the jitter term.
func estimatedTerm(net *mlp.Net, x []float32, jitter *energy.Jitter) (total float64) {
	matrix := func() mlp.Matrix { return kernel.NewMatrix(3, kernel.Group) }
	meter, runner, rows := energy.NewMeter(energy.Spec{Loss: energy.Squared}, &net.Shape), mlp.NewRunner(net), kernel.NewMatrix(kernel.Group, 3)
	z, unit, targets, pair := matrix(), matrix(), matrix(), [2]mlp.Matrix{matrix(), matrix()}
	weights := energy.PerPattern(slices.Repeat([]float32{1}, kernel.Group))
	for block := range draws / kernel.Group {
		jitter.Draw(z, unit, noise.Key(1).At(block))
		for side, logits := range pair {
			kernel.Transpose(rows, z)
			for j := range rows.Rows {
				kernel.Mix(rows.Row(j), 1, x, energy.Gap*float32(1-2*side), rows.Row(j))
			}
			kernel.Transpose(logits, runner.Logits(rows))
		}
		kernel.Mix(targets.Data, 0.5, pair[0].Data, 0.5, pair[1].Data)
		kernel.Transpose(rows, targets)
		for j := range rows.Rows {
			net.Heads.Squash(rows.Row(j))
		}
		kernel.Transpose(targets, rows)
		var energies energy.PerPattern
		meter.PairResidual(pair[0], pair[1], targets.Data, &weights, &energies)
		for _, e := range energies {
			total += float64(e) / draws
		}
	}
	return total
}

// Jitter as large as the input's own spread halves the slope of a line, as noise in the input would.
func TestJitterHalvesTheSlopeOfALine(t *testing.T) {
	const rows = 2048
	x, y := dataset.NewMatrix(rows, 1), dataset.NewMatrix(rows, 1)
	for i := range rows {
		x.Data[i] = float32(math.Sqrt(12) * ((float64(i)+0.5)/rows - 0.5))
		y.Data[i] = 3 * x.Data[i]
	}
	for _, method := range search.Methods {
		m, err := train.Train(t.Context(), dataset.NewSet(x, y), train.Options{Method: method, Hidden: []int{}, Jitter: "1", Rounds: 600})
		if err != nil {
			t.Fatal(err)
		}
		ends := m.Predict(dataset.Matrix{Data: []float32{0, 1}, Rows: 2, Cols: 1}).Data
		if slope := float64(ends[1] - ends[0]); math.Abs(slope-1.5) > 0.06 {
			t.Errorf("%s found the slope %v", method, slope)
		}
	}
}

func TestImpossibleCovariancesAreRefused(t *testing.T) {
	for name, covariance := range map[string][][]float64{
		"ragged":     {{1, 0}, {0}},
		"negative":   {{-1}},
		"NaN":        {{1, math.NaN()}, {0, 1}},
		"lopsided":   {{1, 0.5}, {0.1, 1}},
		"indefinite": {{1, 0.9, -0.9}, {0.9, 1, 0.9}, {-0.9, 0.9, 1}},
	} {
		if _, err := energy.FromCovariance(covariance); err == nil {
			t.Errorf("a %s covariance was accepted", name)
		}
	}
}
