package score

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/linear"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
)

var nan = float32(math.NaN())

func matrix(rows ...[]float32) dataset.Matrix {
	return dataset.Matrix{Rows: len(rows), Cols: len(rows[0]), Data: slices.Concat(rows...)}
}

// line is a network whose logits are its one input times each slope.
func line(heads mlp.Heads, slopes ...float32) *mlp.Net {
	net := mlp.New(mlp.Shape{Inputs: 1, Activation: mlp.ReLU, Heads: heads})
	copy(net.Weights, slopes)
	return net
}

func modelOf(net *mlp.Net, targets ...dataset.Column) *model.Model {
	n := net.Outputs()
	return &model.Model{Schema: &dataset.Schema{Inputs: make([]dataset.Column, 1), Targets: targets}, Nets: []*mlp.Net{net},
		Inputs:  model.Scaling{Centre: []float32{0}, Spread: []float32{1}},
		Outputs: model.Scaling{Centre: make([]float32, n), Spread: slices.Repeat([]float32{1}, n)},
		Seen:    slices.Repeat([]int{1}, n), Lowest: []float32{0}, Highest: []float32{1}}
}

func scoreOf(t *testing.T, m *model.Model, x []float32, y dataset.Matrix) *Scores {
	t.Helper()
	s, err := Of(m, &dataset.Set{Columns: m.Schema, X: dataset.Matrix{Rows: len(x), Cols: 1, Data: x}, Y: y})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func near(t *testing.T, name string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-5*math.Abs(want)) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

var twoNumbers = mlp.Heads{{Link: mlp.Linear, Size: 2}}

func numbersModel() *model.Model {
	return modelOf(line(twoNumbers, 1, 2), dataset.Column{Name: "a"}, dataset.Column{Name: "b"})
}

// The model gives (1, 2), (2, 4) and (3, 6), so it misses by (1, 3) and (2, don't care).
func TestNumbersFollowTheirDefinitions(t *testing.T) {
	m := numbersModel()
	m.Energy.Jitter = &energy.Jitter{Deviations: []float32{0.5}}
	m.Baseline = &linear.Model{Mean: []float32{1, 3}, Centre: []float32{0}, Gain: []float32{1}, Net: line(twoNumbers, 2, 4)}
	s := scoreOf(t, m, []float32{1, 2, 3}, matrix([]float32{2, 5}, []float32{0, nan}, []float32{nan, nan}))
	if s.Rows != 2 || s.Skipped != 1 || s.Accuracy != nil || s.Targets[1].R2 != nil {
		t.Errorf("%+v", s)
	}
	near(t, "RMS", s.RMS, math.Sqrt(14./3))
	near(t, "MSE", s.MSE, (10./2+4./2)/2)
	near(t, "AMSE", s.AMSE, (10./2/2+4./2)/2)
	near(t, "balanced MSE", s.BalancedMSE, (5./2/2+9./2)/2)
	near(t, "energy", s.Energy, (14+0.25*(1+4+1))/3)
	near(t, "the mean's RMS", *s.Mean.RMS, math.Sqrt((1+4+1)/3.))
	near(t, "the line's RMS", *s.Linear.RMS, math.Sqrt((0+1+16)/3.))
	near(t, "a's RMS", *s.Targets[0].RMS, math.Sqrt(5./2))
	near(t, "a's R2", *s.Targets[0].R2, 1-5./2)
	near(t, "b's linear RMS", *s.Targets[1].Linear.RMS, 1)
}

func TestClassesBesideANumber(t *testing.T) {
	heads := mlp.Heads{{Link: mlp.Logistic, Size: 1}, {Link: mlp.Linear, Size: 1}, {Link: mlp.Softmax, Size: 3}}
	m := modelOf(line(heads, 1, 1, -1, 0, 1), dataset.Column{Name: "sign", Levels: []string{"-", "+"}}, dataset.Column{Name: "x"},
		dataset.Column{Name: "zone", Levels: []string{"low", "mid", "high"}})
	m.Baseline = &linear.Model{Mean: []float32{0.9, 0, 0.2, 0.5, 0.3}}
	s := scoreOf(t, m, []float32{-1, 1, 2}, matrix([]float32{0, -4, 1, 0, 0}, []float32{0, nan, 0, 1, 0}, []float32{nan, nan, 0, 0, 1}))
	if got := fmt.Sprint(s.Rows, s.Targets[0].Confusion, s.Targets[2].Confusion, s.Linear); got != "3 [[1 1] [0 0]] [[1 0 0] [0 0 1] [0 0 1]] <nil>" {
		t.Error(got)
	}
	near(t, "RMS", s.RMS, 3)
	near(t, "accuracy", *s.Accuracy, 3./5)
	near(t, "the commonest class's accuracy", *s.Mean.Accuracy, 1./5)
	near(t, "cross-entropy", *s.Targets[0].CrossEntropy, (math.Log(1+1/math.E)+math.Log(1+math.E))/2)
}

func TestPaddingIsDontCareButUnseenOutputsAreCounted(t *testing.T) {
	m := numbersModel()
	m.Active, m.Seen[1] = active.Count(0, 2), 0
	s := scoreOf(t, m, []float32{1, 2}, matrix([]float32{1, 99}, []float32{2, 4}))
	if s.RMS != 0 || s.Unpredicted != 1 || len(s.Targets) != 1 || s.Mean != nil {
		t.Errorf("%+v", s)
	}
}

func TestPoolOfFoldsScoresAsTheWhole(t *testing.T) {
	m, x, y := numbersModel(), dataset.NewMatrix(1000, 1), dataset.NewMatrix(1000, 2)
	for i := range y.Data {
		x.Data[i/2], y.Data[i] = float32(i%17), float32(i%23)
	}
	var pool Pool
	for _, cut := range [][2]int{{0, 3}, {3, 1000}} {
		if err := pool.Add(m, dataset.NewSet(x.Slice(cut[0], cut[1]), y.Slice(cut[0], cut[1]))); err != nil {
			t.Fatal(err)
		}
	}
	whole := Between(m.Predict(x), y)
	near(t, "RMS", pool.Scores().RMS, whole.RMS)
	near(t, "AMSE", pool.Scores().AMSE, whole.AMSE)
}

func TestOverflowIsBadInput(t *testing.T) {
	if _, err := Of(numbersModel(), dataset.NewSet(matrix([]float32{3e38}), matrix([]float32{1, 1}))); !badinput.Is(err) {
		t.Error(err)
	}
}
