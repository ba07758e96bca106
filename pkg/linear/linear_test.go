package linear

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
)

var nan = float32(math.NaN())

func randomSet(rows, inputs, outputs int) (*dataset.Set, *rand.Rand) {
	random := rand.New(rand.NewPCG(1, 2))
	set := dataset.NewSet(dataset.NewMatrix(rows, inputs), dataset.NewMatrix(rows, outputs))
	for i := range set.X.Data {
		set.X.Data[i] = float32((5 + random.NormFloat64()) * math.Pow10(i%inputs-2))
	}
	return set, random
}

func fit(t *testing.T, set *dataset.Set, heads ...mlp.Head) (*Model, dataset.Matrix) {
	t.Helper()
	m, err := Fit(set, heads)
	if err != nil {
		t.Fatal(err)
	}
	y, p := dataset.NewMatrix(set.Len(), set.Y.Cols), m.Predictor()
	for i := range y.Rows {
		copy(y.Row(i), p.Predict(set.X.Slice(i, i+1)).Row(0))
	}
	return m, y
}

func TestEachOutputIsFittedToItsOwnRows(t *testing.T) {
	const rows, inputs, outputs, side = 700, 4, 60, 5
	set, random := randomSet(rows, inputs, outputs)
	for i := range rows {
		x, floor := set.X.Row(i), 1+random.IntN(side)
		for j := range outputs {
			set.Y.Row(i)[j] = 1000 + float32(j%15)*x[2] + x[3]*x[0] + float32(random.NormFloat64())
			if j%side >= floor || j%37 == 0 && i%7 == 0 {
				set.Y.Row(i)[j] = nan
			}
		}
	}
	m, got := fit(t, set, mlp.Head{Link: mlp.Linear, Size: outputs})
	for j := range outputs {
		var design, values []float64
		var active []int
		for i := range rows {
			if x, y := set.X.Row(i), set.Y.Row(i)[j]; y == y {
				design = append(design, float64(x[0]), float64(x[1]), float64(x[2]), float64(x[3]), 1)
				values, active = append(values, float64(y)), append(active, i)
			}
		}
		a, b := mat.NewDense(len(values), inputs+1, design), mat.NewVecDense(len(values), values)
		var weights, want mat.VecDense
		if err := weights.SolveVec(a, b); err != nil {
			t.Fatal(err)
		}
		want.MulVec(a, &weights)
		for k, i := range active {
			if math.Abs(float64(got.Row(i)[j])-want.AtVec(k)) > 3e-3 {
				t.Fatalf("row %d, output %d: %v, and QR gives %v", i, j, got.Row(i)[j], want.AtVec(k))
			}
		}
		if mean := mat.Sum(b) / float64(len(values)); math.Abs(float64(m.Mean[j])-mean) > 1e-3 {
			t.Errorf("output %d has mean %v, want %v", j, m.Mean[j], mean)
		}
	}
}

func TestTiedConstantAndMissingColumnsAreHarmless(t *testing.T) {
	set, _ := randomSet(3*sampleRows/2, 5, 2)
	for i := range set.Len() {
		x := set.X.Row(i)
		x[0], x[1], x[4] = -(x[2] + x[3]), 0.1, nan
		copy(set.Y.Row(i), []float32{3*x[2] - x[3], nan})
	}
	_, got := fit(t, set, mlp.Head{Link: mlp.Linear, Size: 2})
	for i := range set.Len() {
		if want := set.Y.Row(i)[0]; !(math.Abs(float64(got.Row(i)[0]-want)) < 2e-3) || got.Row(i)[1] != 0 {
			t.Fatalf("row %d: %v, want %v and 0", i, got.Row(i), want)
		}
	}
}

// At the minimum, each weight balances the summed misses times its input.
func TestLogisticRegressionReachesItsMinimum(t *testing.T) {
	set, random := randomSet(400, 3, 5)
	for i := range set.Len() {
		x, y := set.X.Row(i), set.Y.Row(i)
		y[0], y[1] = x[2], float32(min(max(int(x[2]-4+float32(random.NormFloat64())), 0), 1))
		y[2+min(max(int(10*x[1]-3.5+float32(random.NormFloat64())), 0), 2)] = 1
		if i%9 == 0 {
			y[1] = nan
		}
	}
	m, got := fit(t, set, mlp.Head{Link: mlp.Linear, Size: 1}, mlp.Head{Link: mlp.Logistic, Size: 1}, mlp.Head{Link: mlp.Softmax, Size: 3})
	weights := m.Net.Layer(m.Net.Weights, 0)
	for j := 1; j < set.Y.Cols; j++ {
		for input := range set.X.Cols {
			slope := float64(weights.Row(input)[j])
			for i := range set.Len() {
				if y := set.Y.Row(i)[j]; y == y {
					slope += float64((got.Row(i)[j] - y) * (set.X.Row(i)[input] - m.Centre[input]) * m.Gain[input])
				}
			}
			if !(math.Abs(slope) < 0.1) {
				t.Errorf("the cost has slope %v in the weight from input %d to output %d", slope, input, j)
			}
		}
	}
}

func TestVeryWideDataGetsOnlyItsMeans(t *testing.T) {
	set := dataset.NewSet(dataset.NewMatrix(2, maxInputs+1), dataset.Matrix{Rows: 2, Cols: 1, Data: []float32{1, 2}})
	if m, err := Fit(set, mlp.Heads{{Link: mlp.Linear, Size: 1}}); err != nil || m.Net != nil || m.Mean[0] != 1.5 {
		t.Errorf("%+v, %v", m.Mean, err)
	}
}
