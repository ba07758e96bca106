package dontcare

import (
	"cmp"
	"context"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// The treatments' names.
const (
	filled     = "fill"
	smeared    = "smear"
	byExperts  = "experts"
	plain      = "don't care"
	onAMSE     = "don't care, AMSE"
	withSSM    = "SSM, AMSE"
	withCapped = "SSM up to 4, AMSE"
)

const (
	experts = 4
	ssmCap  = 4
	// roundBlocks is 256 rows. Experts share them out, so that every treatment sees as many rows in as many steps.
	roundBlocks = 16
	// curvePoints is how many times a fit is checked.
	curvePoints = 8
)

// treatment is one way to train on patterns with inactive outputs.
type treatment struct {
	name    string
	options train.Options
	// pad, if set, gives the inactive targets values.
	pad     func(dataset.Source) dataset.Source
	experts bool
}

func treatments(fill float32, depths int) []treatment {
	return []treatment{
		{name: filled, pad: func(data dataset.Source) dataset.Source { return Fill(data, fill) }},
		{name: smeared, pad: func(data dataset.Source) dataset.Source { return Smear(data, depths) }},
		{name: byExperts, experts: true},
		{name: plain},
		{name: onAMSE, options: train.Options{AMSE: true}},
		{name: withSSM, options: train.Options{AMSE: true, Steps: train.Steps{SSM: true}}},
		{name: withCapped, options: train.Options{AMSE: true, Steps: train.Steps{SSMCap: ssmCap}}},
	}
}

// learner is what a treatment makes: for each expert, of which most have one, its best model so far at each check.
type learner struct {
	gate   gate
	depths int
	stages [][]*model.Model
}

// learn trains on one core.
func (e *Experiment) learn(ctx context.Context, t treatment, data *dataset.Set, step float32, seed uint64) (*learner, error) {
	o := t.options
	o.Method, o.Hidden, o.Activation, o.Rounds, o.Seed = search.Backprop, e.Hidden, e.Activation, e.Rounds, seed
	o.Step, o.PerPattern = step, e.PerPattern
	l, parts := &learner{depths: e.Grid.Rows}, []dataset.Source{data}
	if t.pad != nil {
		parts[0] = t.pad(data)
	}
	if t.experts {
		shapes := outlines(data.Y, l.depths)
		l.gate, parts = newGate(shapes, experts), nil
		for _, rows := range l.gate.route(shapes) {
			parts = append(parts, &dataset.Set{Columns: data.Columns, X: pick(data.X, rows), Y: pick(data.Y, rows)})
		}
	}
	for _, part := range parts {
		stages, err := fit(ctx, part, o, roundBlocks/len(parts))
		if err != nil {
			return nil, err
		}
		l.stages = append(l.stages, stages)
	}
	return l, nil
}

func fit(ctx context.Context, data dataset.Source, options train.Options, blocks int) ([]*model.Model, error) {
	problem, err := train.Prepare(data, options)
	if err != nil {
		return nil, err
	}
	set, err := problem.Blocks(ctx, problem.Data, problem.Rows, nil)
	if err != nil {
		return nil, err
	}
	job := problem.Job("fit", set)
	job.Lanes, job.Blocks, job.Checks = 1, blocks, curvePoints
	var stages []*model.Model
	keep := func(weights []float32) {
		m := *problem.Blank
		m.Nets = []*mlp.Net{{Shape: job.Shape, Weights: slices.Clone(weights)}}
		stages = append(stages, &m)
	}
	trainer := train.Trainer{Threads: work.NewThreads(1), Progress: func(p train.Progress) {
		if p.Candidate != nil && p.Rounds > 0 {
			keep(p.Best)
		}
	}}
	defer trainer.Threads.Close()
	_, err = trainer.Fit(ctx, job)
	return stages, err
}

// predict gives the maps of a set's patterns at one of the checks. An output that an expert never saw takes the value above it.
func (l *learner) predict(set *dataset.Set, check int) dataset.Matrix {
	if l.gate == nil {
		return l.complete(l.stages[0][check], set.X)
	}
	y := dataset.NewMatrix(set.Len(), set.Y.Cols)
	for expert, rows := range l.gate.route(outlines(set.Y, l.depths)) {
		part := l.complete(l.stages[expert][check], pick(set.X, rows))
		for i, row := range rows {
			copy(y.Row(row), part.Row(i))
		}
	}
	return y
}

func (l *learner) complete(m *model.Model, x dataset.Matrix) dataset.Matrix {
	y := m.Predict(x)
	if slices.Contains(m.Seen, 0) {
		smear(y.Data, l.depths)
	}
	return y
}

func pick(m dataset.Matrix, rows []int) dataset.Matrix {
	picked := dataset.NewMatrix(len(rows), m.Cols)
	for i, row := range rows {
		copy(picked.Row(i), m.Row(row))
	}
	return picked
}

// highest is the largest active target.
func highest(y dataset.Matrix) float32 {
	return slices.MaxFunc(y.Data, cmp.Compare)
}
