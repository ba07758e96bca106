package query

import (
	"context"
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
)

// batchBlocks is the most blocks in a round. Up to there, every round sees every answer.
const batchBlocks = 32

var efforts = map[train.Effort]float64{train.Quick: 0.5, train.Normal: 1, train.Best: 4}

// lesson is the answers of one moment, made ready to train on.
type lesson struct {
	*train.Problem
	plan Plan
	data *dataset.Set
	// questions has an element for each row of data.
	questions []*Question
	round     int
	// continues says that the earlier networks still fit the columns and their scaling.
	continues bool
}

// fold is what one member is trained on.
type fold struct {
	blocks shard.Set
	rows   int
}

func newLesson(ledger *Ledger, data *dataset.Set, earlier *model.Model) (*lesson, error) {
	plan := ledger.Plan
	l, options := &lesson{plan: plan, data: data, questions: ledger.Labelled(), round: ledger.round()}, plan.Training
	if options.Hidden == nil && !l.wide() {
		width := min(max(16, 8*len(plan.Inputs)), 64)
		// A second layer fits peaks far better, and only makes a boundary rougher.
		if options.Hidden = []int{width}; !l.classifies() {
			options.Hidden = []int{width, 16}
		}
	}
	var err error
	if l.Problem, err = train.Prepare(data, options); err != nil {
		return nil, err
	}
	// The answers crowd where they were chosen to, so the bounds say better than they do what is typical.
	b := l.Blank
	b.Inputs.Warps, b.Ties = nil, nil
	for j, in := range plan.Inputs {
		low, high := min(b.Lowest[j], float32(in.Low)), max(b.Highest[j], float32(in.High))
		b.Lowest[j], b.Highest[j], b.Inputs.Centre[j], b.Inputs.Spread[j] = low, high, (low+high)/2, (high-low)/float32(math.Sqrt(12))
	}
	if l.continues = earlier != nil && stillSuits(earlier, b); l.continues {
		b.Inputs, b.Outputs = earlier.Inputs, earlier.Outputs
	}
	return l, nil
}

// stillSuits is false after a new class, or an answer far larger than any before.
func stillSuits(earlier, now *model.Model) bool {
	sameLevels := func(a, b dataset.Column) bool { return slices.Equal(a.Levels, b.Levels) }
	alike := func(a, b float32) bool { return a <= 3*b && b <= 3*a }
	return len(earlier.Lowest) == len(now.Lowest) && slices.EqualFunc(earlier.Schema.Targets, now.Schema.Targets, sameLevels) &&
		slices.EqualFunc(earlier.Outputs.Spread, now.Outputs.Spread, alike)
}

func (l *lesson) classifies() bool {
	return slices.ContainsFunc(l.data.Columns.Targets, func(c dataset.Column) bool { return c.Levels != nil })
}

// wide says that the targets are a map, which training's own defaults suit.
func (l *lesson) wide() bool { return len(l.data.Columns.Targets) >= 32 }

// holdsOut says that member i is not trained on rows i, i + Members, and so on.
func (l *lesson) holdsOut() bool { return l.plan.Members > 1 && l.data.Len() >= 2*l.plan.Members }

func (l *lesson) folds(ctx context.Context) (folds []fold, err error) {
	folds = make([]fold, l.plan.Members)
	for i := 0; i < len(folds) && err == nil; i++ {
		seen := &dataset.Set{Columns: l.data.Columns, X: dataset.Matrix{Cols: l.data.X.Cols}, Y: dataset.Matrix{Cols: l.data.Y.Cols}}
		for row := range l.data.Len() {
			if row%len(folds) != i || !l.holdsOut() {
				seen.X.Data, seen.Y.Data = append(seen.X.Data, l.data.X.Row(row)...), append(seen.Y.Data, l.data.Y.Row(row)...)
				seen.X.Rows, seen.Y.Rows = seen.X.Rows+1, seen.Y.Rows+1
			}
		}
		folds[i], err = l.fold(ctx, seen)
	}
	return folds, err
}

func (l *lesson) fold(ctx context.Context, seen *dataset.Set) (fold, error) {
	blocks, err := l.Blocks(ctx, seen, seen.Len(), nil)
	return fold{blocks, seen.Len()}, err
}

// job is one member's fit, which goes on from start if there is one.
func (l *lesson) job(name string, f fold, member, rung int, start *mlp.Net, final bool) *train.Job {
	job := l.Job(name, f.blocks)
	job.Seed, job.Checks = job.Seed.At(l.round).At(member), 1
	job.Energy.Jitter = l.Blank.Energy.Jitter.Scaled(l.Blank.Inputs.Gains())
	penalty := l.penalty(rung)
	job.Tuning.L2, job.Tuning.ReadoutRelief = float32(penalty/float64(f.rows)), float32(1-readoutPenalty/max(penalty, readoutPenalty))
	if start != nil && len(start.Weights) == job.Shape.Len() {
		job.Start = start.Weights
	}
	if job.Method != search.Guided {
		return job
	}
	rounds := 100.
	if t := &job.Tuning; !l.wide() {
		job.Lanes, job.Blocks = 1, min(f.blocks.Len(), batchBlocks)
		rounds *= math.Sqrt(float64(f.blocks.Len()) / float64(job.Blocks))
		if t.Decay, t.ReadoutDecay, t.InputShrink, t.Step, t.ReadoutStep = 0, 0, 0, 0.04, 0.04; l.classifies() {
			t.Step, t.ReadoutStep = 0.1, 0.3
		}
	}
	switch {
	case final && !l.classifies() && !l.wide():
		rounds *= 10
	case final || job.Start == nil:
		rounds *= 3
	case l.classifies() && l.holdsOut():
		// A little noise revives units that a strong penalty has silenced.
		job.Start = mlp.Random(job.Shape, job.Seed.For("revival")).Weights
		kernel.Mix(job.Start, 0.2, job.Start, 1, start.Weights)
	}
	if o := l.Options; o.Rounds == 0 && o.Time == 0 {
		job.Rounds = int(rounds * efforts[o.Effort])
	}
	return job
}

func (l *lesson) model(nets []*mlp.Net) *model.Model {
	m := *l.Blank
	m.Nets = nets
	return &m
}
