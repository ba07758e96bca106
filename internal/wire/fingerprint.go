package wire

import (
	"crypto/sha256"
	"math"
	"slices"
	"sync"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

// Fingerprint hashes the sums of small tasks of every kind, with every activation, link and loss.
// Two processes that agree on it round alike.
var Fingerprint = sync.OnceValues(func() ([]byte, error) {
	threads, hash := work.NewThreads(1), sha256.New()
	defer threads.Close()
	for i, activation := range mlp.Activations {
		fit, err := sampleFit(activation, i)
		if err != nil {
			return nil, err
		}
		summer := threads.Summer(fit)
		for _, task := range sampleTasks(fit) {
			sums, err := summer.Sum(&task, 0, fit.Lanes)
			if err != nil {
				return nil, err
			}
			hash.Write(shard.Bytes(sums))
		}
	}
	return hash.Sum(nil), nil
})

func sampleFit(activation mlp.Activation, variant int) (*work.Fit, error) {
	fit := &work.Fit{Spec: work.Spec{Lanes: 2, Seed: noise.Key(variant),
		Energy: energy.Spec{Loss: energy.Losses[variant%len(energy.Losses)]},
		Shape: mlp.Shape{Inputs: 3, Hidden: []int{5, 4}, Activation: activation,
			Heads: mlp.Heads{{Link: mlp.Linear, Size: 2}, {Link: mlp.Logistic, Size: 1}, {Link: mlp.Softmax, Size: 2}}}}}
	if variant < 2 {
		fit.Energy.Jitter = &energy.Jitter{Deviations: []float32{0.1, 0.2, 0.3}}
	} else {
		fit.Lanes = 1
	}
	if activation == mlp.Tanh {
		fit.Shape.Arithmetic = mlp.Arithmetic{WeightBits: 4, ActivationBits: 4, Noise: 0.1}
	}
	const patterns = 2 * shard.Rows
	builder, values := shard.NewBuilder(fit.Layout(), patterns, fit.Seed, nil), make([]float32, 4)
	for i := range patterns {
		fit.Seed.At(i).Fill(values)
		class := float32(i % 2)
		if err := builder.Add(values[:3], []float32{values[3], float32(math.NaN()), class, class, 1 - class}, 1, 4); err != nil {
			return nil, err
		}
	}
	var err error
	fit.Train, err = builder.Finish()
	return fit, err
}

// sampleTasks returns a task of each kind that suits the fit. A test fails if a kind is missing.
func sampleTasks(fit *work.Fit) []work.Task {
	spec := &fit.Spec
	params := work.Floats(work.ProbingLen(&spec.Shape))
	probing := work.ViewProbing(&spec.Shape, params)
	*probing.Size, *probing.Turns, probing.Scales[0] = 0.01, 1, 1
	for i := range probing.Chances {
		probing.Chances[i], probing.Axes.Row(i)[i] = 0.5, 1
	}
	perturbations := work.NewPerturbing(&spec.Shape, int(fit.Seed)/2%spec.Shape.Layers(), 2)
	perturbing := work.ViewPerturbing(&spec.Shape, perturbations)
	perturbing.Steps[0] = 0.1
	for i := range perturbing.Shaping.Rows {
		perturbing.Shaping.Row(i)[i] = 1
	}
	tasks := []work.Task{{Kind: work.Score}, {Kind: work.Gradient}, {Kind: work.Probe, Params: params},
		{Kind: work.Sweep, Params: slices.Repeat([]float32{0.01}, 1+spec.Shape.Outputs())},
		{Kind: work.Perturb, Params: perturbations}, {Kind: work.PerturbWorst, Params: perturbations}}
	for i := range tasks {
		tasks[i].Blocks, tasks[i].Coarse, tasks[i].Weights = 1, fit.Seed%2 == 1, mlp.Random(fit.Shape, fit.Seed).Weights
	}
	return slices.DeleteFunc(tasks, func(task work.Task) bool { return fit.Check(&task) != nil })
}
