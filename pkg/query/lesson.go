package query

import (
	"context"
	"math"
	"os"
	"slices"
	"strconv"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
)

func tune(name string, value float64) float64 {
	if v, err := strconv.ParseFloat(os.Getenv("Q"+name), 64); err == nil {
		return v
	}
	return value
}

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

// fold is what one member is trained on, and the answers that are kept from it.
type fold struct {
	blocks shard.Set
	rows   int
	held   *dataset.Set
}

func newLesson(ledger *Ledger, data *dataset.Set, earlier *model.Model) (*lesson, error) {
	plan := ledger.Plan
	l, options := &lesson{plan: plan, data: data, questions: ledger.Labelled(), round: ledger.round()}, plan.Training
	if options.Hidden == nil && !l.wide() {
		options.Hidden = []int{min(max(int(tune("width", 16)), 8*len(plan.Inputs)), 64)}
		if tune("deep", 0) > 0 {
			options.Hidden = append(options.Hidden, int(tune("deep", 0)))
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
		if in.Low < in.High {
			b.Inputs.Centre[j], b.Inputs.Spread[j] = float32((in.Low+in.High)/2), float32((in.High-in.Low)/math.Sqrt(12)/tune("gain", 1))
		}
		b.Lowest[j], b.Highest[j] = min(b.Lowest[j], float32(in.Low)), max(b.Highest[j], float32(in.High))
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

// wide says that the targets are a map, which training's own defaults suit.
func (l *lesson) wide() bool { return len(l.data.Columns.Targets) >= 32 }

func (l *lesson) folds(ctx context.Context) ([]fold, error) {
	members := l.plan.Members
	folds := make([]fold, members)
	for i := range folds {
		var err error
		if members == 1 || l.data.Len() < 2*members {
			folds[i], err = l.fold(ctx, l.data, nil)
		} else {
			folds[i], err = l.fold(ctx, l.rows(func(row int) bool { return row%members != i }), l.rows(func(row int) bool { return row%members == i }))
		}
		if err != nil {
			return nil, err
		}
	}
	return folds, nil
}

func (l *lesson) fold(ctx context.Context, seen, held *dataset.Set) (fold, error) {
	blocks, err := l.Blocks(ctx, seen, seen.Len(), nil)
	return fold{blocks, seen.Len(), held}, err
}

func (l *lesson) rows(keep func(row int) bool) *dataset.Set {
	set := &dataset.Set{Columns: l.data.Columns, X: dataset.Matrix{Cols: l.data.X.Cols}, Y: dataset.Matrix{Cols: l.data.Y.Cols}}
	for row := range l.data.Len() {
		if keep(row) {
			set.X.Data, set.Y.Data = append(set.X.Data, l.data.X.Row(row)...), append(set.Y.Data, l.data.Y.Row(row)...)
			set.X.Rows, set.Y.Rows = set.X.Rows+1, set.Y.Rows+1
		}
	}
	return set
}

// job is one member's fit, which goes on from start if there is one.
func (l *lesson) job(name string, f fold, member int, penalty float64, start *mlp.Net, final bool) *train.Job {
	const batchBlocks = 32
	job := l.Job(name, f.blocks)
	job.Seed, job.Checks = job.Seed.At(l.round).At(member), 1
	gains := l.Blank.Inputs.Gains()
	for i := range gains {
		gains[i] *= float32(tune("js", 1))
	}
	job.Energy.Jitter = l.Blank.Energy.Jitter.Scaled(gains)
	if start != nil && len(start.Weights) == job.Shape.Len() {
		job.Start = start.Weights
	}
	rounds := int(tune("rounds", 100))
	if !l.wide() {
		job.Lanes, job.Blocks = 1, min(f.blocks.Len(), batchBlocks)
		rounds = int(float64(rounds) * math.Sqrt(float64(f.blocks.Len()/job.Blocks)))
	}
	if t := &job.Tuning; !l.wide() && job.Method == search.Guided {
		t.Decay, t.ReadoutDecay, t.InputShrink, t.Step, t.ReadoutStep = 0, 0, 0, float32(tune("step", 0.1)), float32(tune("step", 0.1))
	}
	if !l.wide() || l.plan.Penalty != nil {
		job.Tuning.L2 = float32(penalty / float64(f.rows))
	}
	if final || job.Start == nil {
		rounds *= 3
	}
	if o := l.Options; o.Rounds == 0 && o.Time == 0 && job.Method == search.Guided {
		job.Rounds = rounds * map[train.Effort]int{train.Quick: 1, train.Normal: 2, train.Best: 8}[o.Effort] / 2
	}
	return job
}

func (l *lesson) model(nets []*mlp.Net) *model.Model {
	m := *l.Blank
	m.Nets = nets
	return &m
}
