package querylab

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// Spread is the error of one kind of campaign over many seeds.
type Spread struct {
	Lower  float64 `json:"lower_quartile"`
	Median float64 `json:"median"`
	Upper  float64 `json:"upper_quartile"`
	// Typical is the campaign with the median error.
	Typical *Outcome `json:"-"`
}

// Measure runs the default campaign, as changed by vary, on the seeds from 1.
func (p *Problem) Measure(ctx context.Context, seeds int, vary func(*query.Plan)) (*Spread, error) {
	outcomes := make([]*Outcome, seeds)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(work.DefaultThreads())
	for i := range outcomes {
		group.Go(func() (err error) {
			trainer, plan := &train.Trainer{Threads: work.NewThreads(1)}, p.Plan(uint64(i+1))
			defer trainer.Threads.Close()
			vary(&plan)
			outcomes[i], err = p.Try(ctx, trainer, plan)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	slices.SortStableFunc(outcomes, func(a, b *Outcome) int { return cmp.Compare(a.Error, b.Error) })
	errors := make([]float64, seeds)
	for i, o := range outcomes {
		errors[i] = o.Error
	}
	quantile := func(share float64) float64 { return stat.Quantile(share, stat.Empirical, errors, nil) }
	return &Spread{quantile(0.25), quantile(0.5), quantile(0.75), outcomes[(seeds-1)/2]}, nil
}

// Comparison sets queries beside random sampling with as many labels, and with twice as many.
type Comparison struct {
	Problem string  `json:"problem"`
	Labels  int     `json:"labels"`
	Classes bool    `json:"classes"`
	Queries *Spread `json:"queries"`
	Random  *Spread `json:"random"`
	Doubled *Spread `json:"random_doubled"`
}

// Compare gives all three the same learner and the same number of rounds.
func (p *Problem) Compare(ctx context.Context, seeds int) (c Comparison, err error) {
	c = Comparison{Problem: p.Name, Labels: p.Budget, Classes: p.Classes}
	if c.Queries, err = p.Measure(ctx, seeds, func(*query.Plan) {}); err != nil {
		return c, err
	}
	if c.Random, err = p.Measure(ctx, seeds, func(plan *query.Plan) { plan.Strategy = query.Random }); err != nil {
		return c, err
	}
	c.Doubled, err = p.Measure(ctx, seeds, func(plan *query.Plan) { plan.Strategy, plan.Budget = query.Random, 2*plan.Budget })
	return c, err
}
