// Package dontcare repeats the experiment of Jung et al., "Neural Network Training for Varying Output Node Dimension":
// it compares ways to train on maps whose columns end at different depths.
package dontcare

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/work"
)

// MinRounds gives each point of a curve a round of its own.
const MinRounds = curvePoints

// Experiment trains every treatment by backpropagation, alike in all but the step size.
type Experiment struct {
	// Train and Test have NaN for their inactive targets.
	Train, Test *dataset.Set
	Grid        figure.Grid
	Hidden      []int
	Activation  mlp.Activation
	PerPattern  bool
	Rounds      int
	Seeds       int
	// Progress, if set, is told of each finished fit, from several goroutines.
	Progress func(treatment, stage string, step float32, rms float64)
}

// Errors are a network's, on the active cells of the test patterns.
type Errors struct {
	RMS         float64 `json:"rms"`
	MSE         float64 `json:"mse"`
	AMSE        float64 `json:"amse"`
	BalancedMSE float64 `json:"balanced_mse"`
	// FloorRMS is over the cells that lie straight above an inactive one.
	FloorRMS float64 `json:"floor_rms"`
}

// Outcome is how one treatment did.
type Outcome struct {
	Name  string   `json:"name"`
	Step  float32  `json:"step"`
	Seeds []Errors `json:"seeds"`
	// Validation holds the RMS that each step gave on held-out training patterns.
	Validation []float64 `json:"validation"`
	// TrainCurve and TestCurve hold the first seed's RMS at even intervals.
	TrainCurve []float64 `json:"train_curve"`
	TestCurve  []float64 `json:"test_curve"`
	// sample is the first seed's map for the first test pattern.
	sample []float32
}

// Run tunes each treatment's step on the last fifth of the training patterns, then trains on all of them from each seed.
// The outcomes do not depend on the number of cores.
func (e *Experiment) Run(ctx context.Context) ([]Outcome, error) {
	all := treatments(highest(e.Train.Y), e.Grid.Rows)
	steps := e.steps()
	misses := make([]float64, len(all)*len(steps))
	err := onAllCores(ctx, len(misses), func(ctx context.Context, i int) (err error) {
		misses[i], err = e.validate(ctx, all[i/len(steps)], steps[i%len(steps)])
		return err
	})
	if err != nil {
		return nil, err
	}
	outcomes := make([]Outcome, len(all))
	for i, t := range all {
		tried := misses[i*len(steps):][:len(steps)]
		outcomes[i] = Outcome{Name: t.name, Step: steps[floats.MinIdx(tried)], Validation: tried, Seeds: make([]Errors, e.Seeds)}
	}
	floor := floorCells(e.Test.Y, e.Grid.Rows)
	return outcomes, onAllCores(ctx, len(all)*e.Seeds, func(ctx context.Context, i int) error {
		return e.measure(ctx, all[i%len(all)], i/len(all), floor, &outcomes[i%len(all)])
	})
}

func onAllCores(ctx context.Context, count int, do func(ctx context.Context, i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(work.DefaultThreads())
	for i := range count {
		group.Go(func() error { return do(ctx, i) })
	}
	return group.Wait()
}

// steps are tried in full, since the error is too bumpy in the step for a search to be fair.
func (e *Experiment) steps() []float32 {
	if e.PerPattern {
		return []float32{0.0625, 0.125, 0.25, 0.5, 1, 2, 4}
	}
	return []float32{0.5, 1, 2, 4, 8, 16, 32}
}

func (e *Experiment) validate(ctx context.Context, t treatment, step float32) (rms float64, err error) {
	part := func(from, to int) *dataset.Set {
		return &dataset.Set{Columns: e.Train.Columns, X: e.Train.X.Slice(from, to), Y: e.Train.Y.Slice(from, to)}
	}
	split := e.Train.Len() * 4 / 5
	l, err := e.learn(ctx, t, part(0, split), step, 0)
	if err != nil {
		return 0, err
	}
	held := part(split, e.Train.Len())
	rms = score.Between(l.predict(held, curvePoints-1), held.Y).RMS
	e.tell(t, "validation", step, rms)
	return rms, nil
}

func (e *Experiment) measure(ctx context.Context, t treatment, seed int, floor dataset.Matrix, o *Outcome) error {
	l, err := e.learn(ctx, t, e.Train, o.Step, uint64(seed+1))
	if err != nil {
		return err
	}
	predicted := l.predict(e.Test, curvePoints-1)
	s := score.Between(predicted, e.Test.Y)
	o.Seeds[seed] = Errors{s.RMS, s.MSE, s.AMSE, s.BalancedMSE, score.Between(predicted, floor).RMS}
	e.tell(t, "test", o.Step, s.RMS)
	if seed > 0 {
		return nil
	}
	o.sample = slices.Clone(predicted.Row(0))
	for check := range curvePoints {
		o.TrainCurve = append(o.TrainCurve, score.Between(l.predict(e.Train, check), e.Train.Y).RMS)
		o.TestCurve = append(o.TestCurve, score.Between(l.predict(e.Test, check), e.Test.Y).RMS)
	}
	return nil
}

func (e *Experiment) tell(t treatment, stage string, step float32, rms float64) {
	if e.Progress != nil {
		e.Progress(t.name, stage, step, rms)
	}
}
