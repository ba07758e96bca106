// Package inexact measures how well each way of training copes with few bits and with noise.
package inexact

import (
	"context"
	"math"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// Way is how a float network is made fit for inexact arithmetic.
type Way string

// The ways. All but the first go on training the float network through the inexact forward pass.
const (
	Rounded  Way = "backprop, then rounded"
	Backprop Way = "backprop through"
	Guided   Way = "guided"
	Classic  Way = "classic"
)

// Ways lists every way.
var Ways = []Way{Rounded, Backprop, Guided, Classic}

// Task is data to learn, and the network to learn it with.
type Task struct {
	// Name and Unit label the results.
	Name, Unit  string
	Train, Test dataset.Source
	Options     train.Options
	// Clean says that the labels have no noise, so that no way of training need restrain its weights.
	Clean bool
}

// Experiment trains every way in every arithmetic, from each seed.
type Experiment struct {
	Bits  []int
	Noise []float32
	Seeds int
	// Progress, if set, is told of each measurement, from several goroutines.
	Progress func(task string, a mlp.Arithmetic, way Way, testError float64)
}

// Outcome holds a task's test errors, one for each seed: the percentage misclassified, or else the RMS.
type Outcome struct {
	Task  string    `json:"task"`
	Unit  string    `json:"unit"`
	Float []float64 `json:"float"`
	Rows  []Row     `json:"rows"`
}

// Row holds the errors in one arithmetic.
type Row struct {
	mlp.Arithmetic
	Errors map[Way][]float64 `json:"errors"`
}

// Run measures one task. The outcome does not depend on the number of cores.
func (e *Experiment) Run(ctx context.Context, task Task) (*Outcome, error) {
	o := &Outcome{Task: task.Name, Unit: task.Unit, Float: make([]float64, e.Seeds)}
	for _, bits := range e.Bits {
		o.Rows = append(o.Rows, e.newRow(mlp.Arithmetic{WeightBits: bits, ActivationBits: bits}))
	}
	for _, size := range e.Noise {
		o.Rows = append(o.Rows, e.newRow(mlp.Arithmetic{Noise: size}))
	}
	for seed := range e.Seeds {
		b, err := newBench(ctx, task, seed)
		if err != nil {
			return nil, err
		}
		if o.Float[seed], err = b.testError(ctx, b.float); err != nil {
			return nil, err
		}
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(work.DefaultThreads())
		for _, row := range o.Rows {
			for _, way := range Ways {
				group.Go(func() error {
					net, err := b.adapt(ctx, row.Arithmetic, way)
					if err == nil {
						row.Errors[way][seed], err = b.testError(ctx, net)
					}
					if err == nil && e.Progress != nil {
						e.Progress(task.Name, row.Arithmetic, way, row.Errors[way][seed])
					}
					return err
				})
			}
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (e *Experiment) newRow(a mlp.Arithmetic) Row {
	row := Row{a, map[Way][]float64{}}
	for _, way := range Ways {
		row.Errors[way] = make([]float64, e.Seeds)
	}
	return row
}

// bench is one seed's blocks and float network.
type bench struct {
	problem     *train.Problem
	train, test shard.Set
	float       *mlp.Net
	clean       bool
}

func newBench(ctx context.Context, task Task, seed int) (b *bench, err error) {
	b, task.Options.Seed = &bench{clean: task.Clean}, uint64(seed+1)
	if b.problem, err = train.Prepare(task.Train, task.Options); err != nil {
		return nil, err
	}
	if b.train, err = b.problem.Blocks(ctx, task.Train, b.problem.Rows, nil); err != nil {
		return nil, err
	}
	tested, err := train.Prepare(task.Test, task.Options)
	if err != nil {
		return nil, err
	}
	if b.test, err = b.problem.Blocks(ctx, task.Test, tested.Rows, nil); err != nil {
		return nil, err
	}
	if b.float, err = b.fit(ctx, backpropagated(b.problem.Job("float", b.train))); err != nil {
		return nil, err
	}
	// The other ways will train for longer, which must not pass for coping better.
	b.float, err = b.adapt(ctx, mlp.Arithmetic{}, Backprop)
	return b, err
}

// backpropagated gives backpropagation the guided search's step rule, which is far stronger than
// plain steps, so that the two differ only in how they find the slope.
func backpropagated(job *train.Job) *train.Job {
	job.Method, job.Tuning.Normalised = search.Backprop, true
	return job
}

func (b *bench) adapt(ctx context.Context, a mlp.Arithmetic, way Way) (*mlp.Net, error) {
	problem := *b.problem
	if way == Classic {
		problem.Options.Method = search.Classic
	}
	job := problem.Onward(b.float, a, b.train)
	switch way {
	case Rounded:
		net := mlp.New(job.Shape)
		copy(net.Weights, b.float.Weights)
		mlp.NewRounder(&net.Shape).Round(net.Weights)
		return net, nil
	case Backprop:
		backpropagated(job)
	}
	return b.fit(ctx, job)
}

func (b *bench) fit(ctx context.Context, job *train.Job) (*mlp.Net, error) {
	if t := &job.Tuning; b.clean {
		t.L2, t.Decay, t.ReadoutDecay, t.InputShrink = 0, 0, 0, 0
	}
	trainer := train.Trainer{Threads: work.NewThreads(1)}
	defer trainer.Threads.Close()
	outcome, err := trainer.Fit(ctx, job)
	if err != nil {
		return nil, err
	}
	return outcome.Net(job), nil
}

// testError runs the test rows through the network's own arithmetic, noise included.
func (b *bench) testError(ctx context.Context, net *mlp.Net) (float64, error) {
	scoring := &work.Fit{Spec: work.Spec{Shape: net.Shape, Energy: energy.Spec{Loss: energy.Misclassified}, Lanes: 1}, Train: b.test}
	if net.Heads.AllLinear() {
		scoring.Energy.Loss = energy.Squared
	}
	threads := work.NewThreads(1)
	defer threads.Close()
	sums, err := threads.Summer(scoring).Sum(&work.Task{Kind: work.Score, Blocks: b.test.Len(), Weights: net.Weights}, 0, 1)
	switch {
	case err != nil:
		return 0, err
	case net.Heads.AllLinear():
		// The cells of a map share one spread.
		return math.Sqrt(sums.Energy()) * float64(b.problem.Blank.Outputs.Spread[0]), ctx.Err()
	}
	return 100 * sums.Energy(), ctx.Err()
}
