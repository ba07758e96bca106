package work

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/noise"
)

// perturb draws every block, with a random drift and shaping.
func (f *fixture) perturb(layer int) (*Task, Perturbing) {
	task := &Task{Kind: Perturb, Round: 3, Blocks: f.Train.Len(), Weights: f.net.Weights, Params: NewPerturbing(&f.Shape, layer, 3)}
	if f.Energy.Loss == energy.Worst {
		task.Kind = PerturbWorst
	}
	p := ViewPerturbing(&f.Shape, task.Params)
	for k, m := range []mlp.Matrix{p.Drift, p.Shaping, {Data: p.Steps, Rows: 1, Cols: len(p.Steps)}} {
		for i := range m.Rows {
			noise.Key(k).At(i).Fill(m.Row(i))
			kernel.Scale(m.Row(i), 0.2, m.Row(i))
		}
	}
	return task, p
}

// candidate spells out the weights of one of a task's candidates.
func (f *fixture) candidate(task *Task, p Perturbing, c int) []float32 {
	var drawn Perturbations
	drawn.Draw(&f.Spec, &p, task.Round)
	weights := slices.Clone(task.Weights)
	layer := f.Shape.Layer(weights, p.Layer)
	for i := range layer.Rows {
		for j := range layer.Cols {
			if c >= Centre {
				layer.Row(i)[j] += p.Drift.Row(i)[j]
			}
			if pair := (c - FirstPair) / 2; c >= FirstPair {
				layer.Row(i)[j] += float32(1-2*(c%2)) * drawn.Inputs.Row(pair)[i] * drawn.Units.Row(pair)[j]
			}
		}
	}
	mlp.NewRounder(&f.Shape).Layer(layer)
	return weights
}

func TestEachCandidateGetsTheEnergyOfItsOwnWeights(t *testing.T) {
	for name, change := range map[string]func(*Spec){
		"squared":   func(*Spec) {},
		"huber":     func(s *Spec) { s.Energy.Loss = energy.Huber },
		"worst":     func(s *Spec) { s.Energy.Loss = energy.Worst },
		"jitter":    func(s *Spec) { s.Energy.Jitter = &energy.Jitter{Deviations: []float32{0.3, 0, 0.1}} },
		"4 bits":    func(s *Spec) { s.Shape.Arithmetic = mlp.Arithmetic{WeightBits: 4, ActivationBits: 4} },
		"threshold": func(s *Spec) { s.Shape.Activation = mlp.Threshold },
		"sigmoids":  func(s *Spec) { s.Shape.Heads[0].Link = mlp.Logistic },
	} {
		f := newFixture(t, []int{5, 18}, 20, 600, mlp.SiLU)
		change(&f.Spec)
		for layer := range f.Shape.Layers() {
			task, p := f.perturb(layer)
			sums := f.sum(t, 1, task, 0, f.Lanes)
			if !slices.Equal(sums, f.sum(t, 3, task, 0, f.Lanes)) {
				t.Errorf("%s: threads change the sums of layer %d", name, layer)
			}
			energies, _ := p.Sums(&f.Spec, sums.Body())
			for c := range p.Candidates() {
				got := 0.
				for _, e := range energies.Row(c) {
					got += float64(e)
				}
				if task.Kind == Perturb {
					got /= float64(sums.Mass())
				}
				want := f.sum(t, 1, &Task{Kind: Score, Round: task.Round, Blocks: task.Blocks, Weights: f.candidate(task, p, c)}, 0, f.Lanes).Energy()
				if math.Abs(got/want-1) > 1e-4 || c == Incumbent && math.Abs(sums.Energy()/want-1) > 1e-4 {
					t.Errorf("%s: candidate %d of layer %d has %v, want %v", name, c, layer, got, want)
				}
			}
		}
	}
}

func TestSampledOutputsEstimateTheWholeEnergy(t *testing.T) {
	f := newFixture(t, []int{5}, 7*sampledOutputs+3, 600, mlp.SiLU)
	task, _ := f.perturb(0)
	mean := 0.
	const rounds = 20
	for task.Round = range rounds {
		mean += f.sum(t, 1, task, 0, f.Lanes).Energy() / rounds
	}
	if want := f.sum(t, 1, f.task(Score, 0), 0, f.Lanes).Energy(); math.Abs(mean/want-1) > 0.02 {
		t.Fatalf("got %v, want %v", mean, want)
	}
}

func TestMalformedPerturbationsAreRefused(t *testing.T) {
	f := newFixture(t, []int{5}, 2, 64, mlp.SiLU)
	for _, at := range []int{0, 1} {
		for _, value := range []float32{-1, 1e9, float32(math.NaN())} {
			task, _ := f.perturb(0)
			if task.Params[at] = value; f.Check(task) == nil {
				t.Errorf("parameter %d may be %v", at, value)
			}
		}
	}
	task, _ := f.perturb(0)
	if task.Params = task.Params[:20]; f.Check(task) == nil {
		t.Error("short parameters were accepted")
	}
}

func TestLanesRoundAsPredictionsDo(t *testing.T) {
	for _, activation := range mlp.Activations {
		t.Run(fmt.Sprint(activation), func(t *testing.T) {
			f := newFixture(t, []int{9, 20}, 3, 200, activation)
			exact := f.sum(t, 1, f.task(Score, 0), 0, f.Lanes).Energy()
			f.Shape.Arithmetic = mlp.Arithmetic{WeightBits: 3, ActivationBits: 3}
			f.net.Shape = f.Shape
			mlp.NewRounder(&f.Shape).Round(f.net.Weights)
			runner, x, total := mlp.NewRunner(f.net), kernel.NewMatrix(1, 3), 0.
			for row, inputs := range f.inputs {
				copy(x.Row(0), inputs)
				for j, output := range runner.Logits(x).Row(0) {
					if miss := float64(output - f.targets[row][j]); miss == miss {
						total += miss * miss
					}
				}
			}
			sums := f.sum(t, 1, f.task(Score, 0), 0, f.Lanes)
			if want := total / float64(sums.Mass()); math.Abs(sums.Energy()/want-1) > 1e-6 || sums.Energy() == exact {
				t.Fatalf("got %v, want %v; unrounded it is %v", sums.Energy(), want, exact)
			}
		})
	}
}

// With one ReLU unit that never turns off, noise adds its variance times the square of the read-out's weight.
func TestNoiseHasItsStatedSizeAndIsDrawnAfresh(t *testing.T) {
	f := newFixture(t, []int{1}, 1, 8000, mlp.ReLU)
	f.Shape.Layer(f.net.Weights, 0).Row(3)[0] = 10
	readout := f.Shape.Layer(f.net.Weights, 1)
	readout.Row(0)[0], readout.Row(1)[0] = 2, -20
	task := f.task(Score, 0)
	quiet := f.sum(t, 1, task, 0, f.Lanes).Energy()
	f.Shape.Arithmetic.Noise = 1.5
	first := f.sum(t, 1, task, 0, f.Lanes).Energy()
	task.Round++
	if second := f.sum(t, 2, task, 0, f.Lanes).Energy(); math.Abs(first-quiet-9) > 0.5 || first == second {
		t.Fatalf("the energy goes from %v to %v and %v, and should rise by 9", quiet, first, second)
	}
}
