package work

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
)

// requireClose compares the credits of each layer alone, so that a small one cannot hide.
func requireClose(t *testing.T, shape *mlp.Shape, got []float32, want []float64, tolerance float64) {
	t.Helper()
	for layer := range shape.Layers() {
		g := reference.Widen(shape.Layer(got, layer).Data)
		w := want[:len(g)]
		want = want[len(g):]
		if miss := floats.Distance(g, w, 2) / floats.Norm(w, 2); !(miss < tolerance) {
			t.Fatalf("%v %s, layer %d: the credits are off by %.2g of their length", shape.Hidden, shape.Activation, layer, miss)
		}
	}
}

func TestEnergyAndCreditsMatchTheReference(t *testing.T) {
	for _, activation := range reference.Smooth {
		for _, hidden := range [][]int{nil, {5}, {6, 4, 5}} {
			f := newFixture(t, hidden, 4, 300, activation)
			if score := f.sum(t, 1, f.task(Score, 0), 0, 4); math.Abs(score.Energy()*float64(score.Mass())/f.slowEnergy()-1) > 1e-5 {
				t.Fatalf("%v: the energy is %v, want %v", hidden, score[0], f.slowEnergy())
			}
			want := f.slowCredits()
			requireClose(t, &f.Shape, f.sum(t, 1, f.task(Gradient, 0), 0, 4).Body(), want, 1e-3)
			requireClose(t, &f.Shape, f.sum(t, 1, f.task(Probe, 1), 0, 4).Body(), want, 1e-2)
		}
	}
}

func TestSomeProbesAreRightOnAverage(t *testing.T) {
	const rounds = 200
	f := newFixture(t, []int{6, 6, 6}, 4, 300, mlp.SiLU)
	task, mean := f.task(Probe, 0.3), Floats(f.Shape.Len())
	for task.Round = range rounds {
		kernel.Mix(mean, 1, mean, 1./rounds, f.sum(t, 1, task, 0, 4).Body())
	}
	requireClose(t, &f.Shape, mean, reference.Widen(f.sum(t, 1, f.task(Gradient, 0), 0, 4).Body()), 0.08)
}

func TestJitteredCreditsAreTheSlopeOfTheJitteredEnergy(t *testing.T) {
	f := newFixture(t, []int{6, 5}, 2*OutputChunk+3, 100, mlp.Tanh)
	f.Energy.Jitter = &energy.Jitter{Deviations: []float32{1, 0, 0.5}}
	gradient := f.sum(t, 1, f.task(Gradient, 0), 0, 4).Body()
	requireClose(t, &f.Shape, f.sum(t, 1, f.task(Probe, 1), 0, 4).Body(), reference.Widen(gradient), 2e-2)

	length := floats.Norm(reference.Widen(gradient), 2)
	along := func(distance float64) float64 {
		task := f.task(Score, 0)
		task.Weights = Floats(len(gradient))
		kernel.Mix(task.Weights, 1, f.net.Weights, float32(distance/length), gradient)
		return float64(f.sum(t, 1, task, 0, 4)[0])
	}
	if slope := (along(0.01) - along(-0.01)) / 0.02; math.Abs(slope/(2*length)-1) > 2e-3 {
		t.Errorf("the energy's slope is %v, and its credits say %v", slope, 2*length)
	}
}

func TestTurnsCoverEveryOutput(t *testing.T) {
	f := newFixture(t, []int{6, 5}, 2*OutputChunk+3, 300, mlp.SiLU)
	task := f.task(Probe, 1)
	*ViewProbing(&f.Shape, task.Params).Turns = 2
	total := f.sum(t, 1, task, 0, 4)
	task.Round++
	kernel.Mix(total, 0.5, total, 0.5, f.sum(t, 1, task, 0, 4))
	readout := f.Shape.Layer(total.Body(), 2).Data
	kernel.Scale(readout, 2, readout)

	want := f.sum(t, 1, f.task(Gradient, 0), 0, 4)
	requireClose(t, &f.Shape, total.Body(), reference.Widen(want.Body()), 1e-2)
	if math.Abs(total.Energy()/want.Energy()-1) > 1e-5 {
		t.Errorf("the turns' mean energy is %v, want %v", total.Energy(), want.Energy())
	}
}

func TestSumsDoNotDependOnWhoComputesThem(t *testing.T) {
	defer kernel.Use(kernel.Current())
	f := newFixture(t, []int{9, 20}, OutputChunk+9, 700, mlp.SiLU)
	f.Lanes, f.Energy.Jitter = 8, &energy.Jitter{Deviations: []float32{0.1, 0.2, 0.3}}
	for _, coarse := range []bool{false, true} {
		task := f.task(Probe, 0.5)
		task.Round, task.Blocks, task.Coarse = 3, 2, coarse
		want := f.sum(t, 1, task, 0, 8)
		for _, path := range kernel.Paths() {
			kernel.Use(path)
			if !slices.Equal(f.sum(t, 3, task, 0, 8), want) {
				t.Errorf("three threads on %s give other sums", path)
			}
		}
		pieces := f.sum(t, 2, task, 0, 1)
		task.Add(pieces, pieces, f.sum(t, 1, task, 1, 1))
		task.Add(pieces, pieces, f.sum(t, 2, task, 2, 2))
		if task.Add(pieces, pieces, f.sum(t, 2, task, 4, 4)); !slices.Equal(pieces, want) {
			t.Error("subtrees add up to other sums")
		}
	}
}

func TestLanesGoThroughAllTheirBlocks(t *testing.T) {
	f := newFixture(t, nil, 1, 16*25, mlp.SiLU)
	for lane := range f.Lanes {
		var drawn, want []int
		for block := lane; block < f.Train.Len(); block += f.Lanes {
			want = append(want, block, block)
		}
		for round := range len(want) / 2 {
			task := &Task{Round: round, Blocks: 2}
			drawn = append(drawn, f.Draw(task, lane, 0), f.Draw(task, lane, 1))
		}
		if slices.Sort(drawn); !slices.Equal(drawn, want) {
			t.Errorf("lane %d drew %v in two passes", lane, drawn)
		}
	}
}

func TestMalformedTasksAreRefused(t *testing.T) {
	f := newFixture(t, []int{4, 4}, 1, 64, mlp.SiLU)
	for name, spoil := range map[string]func(*Task){
		"kind":    func(task *Task) { task.Kind = 200 },
		"round":   func(task *Task) { task.Round = -1 },
		"blocks":  func(task *Task) { task.Blocks = 0 },
		"held":    func(task *Task) { task.Held = true },
		"weights": func(task *Task) { task.Weights = task.Weights[1:] },
		"turns":   func(task *Task) { *ViewProbing(&f.Shape, task.Params).Turns = 2 },
		"params":  func(task *Task) { task.Params = nil },
	} {
		task := f.task(Probe, 1)
		if spoil(task); f.Check(task) == nil {
			t.Errorf("bad %s passed", name)
		}
	}
}
