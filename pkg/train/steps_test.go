package train

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/search"
)

// countedCurves has four outputs, of which the first input says how many are active: all, a half, a quarter and
// an eighth of the time. The rest hold padding.
func countedCurves(rows int, padding float32) *dataset.Set {
	random := rand.New(rand.NewPCG(3, 4))
	set := dataset.NewSet(dataset.NewMatrix(rows, 2), dataset.NewMatrix(rows, 4))
	for i := range rows {
		count, x := []int{1, 1, 1, 1, 2, 2, 3, 4}[i%8], 2*random.Float64()-1
		copy(set.X.Row(i), []float32{float32(count), float32(x)})
		for m := range 4 {
			if set.Y.Row(i)[m] = padding; m < count {
				set.Y.Row(i)[m] = float32(math.Sin(2*x + float64(m)))
			}
		}
	}
	return set
}

func TestSSMDividesEachOutputsStepByItsShare(t *testing.T) {
	firstStep := func(steps Steps) []float32 {
		steps.Step = 0.1
		m, err := Train(t.Context(), countedCurves(64, 0), Options{Method: search.Backprop, Hidden: []int{3}, Rounds: 1, Steps: steps, Active: active.Count(0, 4)})
		if err != nil {
			t.Fatal(err)
		}
		return m.Nets[0].Layer(m.Nets[0].Weights, 1).Row(0)
	}
	plain := firstStep(Steps{})
	for steps, gains := range map[Steps][]float32{{SSM: true}: {1, 2, 4, 8}, {SSMCap: 3}: {1, 2, 3, 3}} {
		for m, weight := range firstStep(steps) {
			if got := weight / plain[m]; !(math.Abs(float64(got-gains[m])) < 1e-4) {
				t.Errorf("%+v: output %d has a gain of %g, want %g", steps, m, got, gains[m])
			}
		}
	}
}

func TestSSMWidensClassicPerturbationsOfRareOutputs(t *testing.T) {
	// The first round perturbs the read-out, which starts at zero, and keeps or drops each output alone.
	firstMove := func(steps Steps) []float32 {
		m, err := Train(t.Context(), countedCurves(64, 0), Options{Method: search.Classic, Hidden: []int{3}, Rounds: 1, Steps: steps, Active: active.Count(0, 4)})
		if err != nil {
			t.Fatal(err)
		}
		return m.Nets[0].Layer(m.Nets[0].Weights, 1).Row(3)
	}
	plain, modified := firstMove(Steps{}), firstMove(Steps{SSM: true})
	if plain[0] != modified[0] || !(modified[1]/plain[1] > 1.5) {
		t.Errorf("the biases move by %v, and with SSM by %v", plain, modified)
	}
}

func TestBackpropLearnsWhateverThePadding(t *testing.T) {
	for _, steps := range []Steps{{}, {SSM: true}, {PerPattern: true}, {PerPattern: true, SSM: true}} {
		for _, amse := range []bool{false, true} {
			options := Options{Method: search.Backprop, Hidden: []int{12}, Rounds: 120, Steps: steps, AMSE: amse, Active: active.Count(0, 4)}
			var misses []float64
			for _, padding := range []float32{0, 1e6} {
				m, err := Train(t.Context(), countedCurves(64, padding), options)
				if err != nil {
					t.Fatal(err)
				}
				scores, err := score.Of(m, countedCurves(512, 9))
				if err != nil {
					t.Fatal(err)
				}
				misses = append(misses, scores.RMS)
			}
			if misses[0] != misses[1] || misses[0] > 0.25 {
				t.Errorf("%+v, AMSE %v: the RMS is %v", steps, amse, misses)
			}
		}
	}
}

func TestGoingOnFromAModelKeepsIgnoringItsPadding(t *testing.T) {
	first, err := Train(t.Context(), countedCurves(64, 0), Options{Hidden: []int{8}, Rounds: 20, Active: active.Count(0, 4)})
	if err != nil {
		t.Fatal(err)
	}
	var weights [][]float32
	for _, padding := range []float32{0, 1e6} {
		m, err := Train(t.Context(), countedCurves(64, padding), Options{From: first, Rounds: 20})
		if err != nil || m.Active == nil {
			t.Fatalf("the rule is lost, or %v", err)
		}
		weights = append(weights, m.Nets[0].Weights)
	}
	if !slices.Equal(weights[0], weights[1]) {
		t.Error("the padding changed the model")
	}
}
