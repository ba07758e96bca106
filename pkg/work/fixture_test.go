package work

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/shard"
)

// fixture is a random network and random patterns, a third of whose targets are don't care.
type fixture struct {
	*Fit
	net             *mlp.Net
	inputs, targets [][]float32
}

func newFixture(t testing.TB, hidden []int, outputs, patterns int, activation mlp.Activation) *fixture {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 2))
	shape := mlp.Shape{Inputs: 3, Hidden: hidden, Activation: activation, Heads: mlp.Heads{{Link: mlp.Linear, Size: outputs}}}
	f := &fixture{Fit: &Fit{Spec: Spec{Shape: shape, Energy: energy.Spec{Loss: energy.Squared}, Seed: 5, Lanes: 4}}}
	f.net = reference.Net(shape, rng)
	builder := shard.NewBuilder(f.Layout(), patterns, 1, nil)
	for range patterns {
		row := make([]float32, shape.Inputs+outputs)
		for i := range row {
			if row[i] = 2*rng.Float32() - 1; i > shape.Inputs && rng.IntN(3) == 0 {
				row[i] = float32(math.NaN())
			}
		}
		x, y := row[:shape.Inputs], row[shape.Inputs:]
		f.inputs, f.targets = append(f.inputs, x), append(f.targets, y)
		if err := builder.Add(x, y, 1, energy.CountActive(y)); err != nil {
			t.Fatal(err)
		}
	}
	var err error
	if f.Train, err = builder.Finish(); err != nil {
		t.Fatal(err)
	}
	return f
}

// task draws every block. A Probe task tries each unit's own axis with the given chance.
func (f *fixture) task(kind Kind, chance float32) *Task {
	task := &Task{Kind: kind, Blocks: f.Train.Len(), Weights: f.net.Weights}
	if kind == Probe {
		task.Params = Floats(ProbingLen(&f.Shape))
		probing := ViewProbing(&f.Shape, task.Params)
		*probing.Size, *probing.Turns = 0.003, 1
		for i := range probing.Scales {
			probing.Scales[i] = 1 / float32(i+1)
		}
		for i := range probing.Chances {
			probing.Axes.Row(i)[i], probing.Chances[i] = 1, chance
		}
	}
	return task
}

func (f *fixture) sum(t testing.TB, threads int, task *Task, first, count int) Sums {
	t.Helper()
	pool := NewThreads(threads)
	defer pool.Close()
	sums, err := pool.Summer(f.Fit).Sum(task, first, count)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Clone(sums)
}

// slowEnergy is the summed squared miss, in float64.
func (f *fixture) slowEnergy() (total float64) {
	for row, x := range f.inputs {
		for j, output := range reference.Logits(f.net, reference.Widen(x)) {
			if miss := output - float64(f.targets[row][j]); miss == miss {
				total += miss * miss
			}
		}
	}
	return total
}

// slowCredits is half of slowEnergy's gradient, by central differences.
func (f *fixture) slowCredits() []float64 {
	const h = 1. / 1024
	credits := make([]float64, f.Shape.Len())
	for i, w := range f.net.Weights {
		if w == 0 {
			continue // padding
		}
		f.net.Weights[i] = w + h
		up := f.slowEnergy()
		f.net.Weights[i] = w - h
		credits[i] = (up - f.slowEnergy()) / (4 * h)
		f.net.Weights[i] = w
	}
	return credits
}
