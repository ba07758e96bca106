package train

import (
	"context"
	"fmt"
	"time"

	"example.com/sounder/pkg/linear"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/shard"
)

// spoolFrom is the size in bytes from which blocks are kept on disk.
const spoolFrom = 400 << 20

// Result is a trained model, and how its training went.
type Result struct {
	Model *model.Model
	// Rounds counts those of every fit. Elapsed is the training time.
	Rounds  int
	Elapsed time.Duration
	// Stalled says that the search stopped improving early, or never began to.
	Stalled bool
	// HeldRows is how many rows the trials were scored on, if there were any.
	HeldRows int
	// Warnings tell of targets that were left out.
	Warnings []string
	// Folds holds the pooled scores of Options.Folds.
	Folds *score.Scores
}

// solver makes one model, by however many fits.
type solver struct {
	Result
	trainer *Trainer
	spool   *shard.Spool
	// prefix tells its fits from those of the run's other models.
	prefix string
}

// Solve makes a model for a prepared problem.
func (t *Trainer) Solve(ctx context.Context, p *Problem) (*Result, error) {
	s := &solver{trainer: t}
	if p.Options.Folds > 0 {
		if err := s.crossValidate(ctx, p); err != nil {
			return nil, err
		}
	}
	if err := s.solve(ctx, p); err != nil {
		return nil, err
	}
	return &s.Result, nil
}

// crossValidate scores the whole of training, its choices too, on rows that it has not seen.
func (s *solver) crossValidate(ctx context.Context, p *Problem) error {
	var pool score.Pool
	options, parts := p.Options, p.folds()
	options.Folds = 0
	for fold := range parts.sizes {
		rest, held := parts.hold(fold)
		inner := &solver{trainer: s.trainer, prefix: fmt.Sprintf("fold %d: ", fold+1)}
		problem, err := Prepare(rest, options)
		if err == nil {
			err = inner.solve(ctx, problem)
		}
		if err == nil {
			err = pool.Add(inner.Model, held)
		}
		if err != nil {
			return err
		}
		s.Rounds, s.Elapsed = s.Rounds+inner.Rounds, s.Elapsed+inner.Elapsed
	}
	s.Folds = pool.Scores()
	return nil
}

func (p *Problem) folds() *split { return p.split(p.Options.Folds, p.spec.Seed.For("folds")) }

func (s *solver) solve(ctx context.Context, p *Problem) (err error) {
	if 4*p.Rows*p.spec.Layout().Len()/shard.Rows >= spoolFrom {
		if s.spool, err = shard.NewSpool(s.trainer.SpoolDir); err != nil {
			return err
		}
		defer s.spool.Close()
	}
	if p, err = s.tame(ctx, p); err != nil {
		return err
	}
	p, jobs, err := s.plan(ctx, p)
	if err != nil {
		return err
	}
	outcomes, err := s.fitAll(ctx, jobs)
	if err != nil {
		return err
	}
	trained, stalled := *p.Blank, p.starts == nil
	for i, outcome := range outcomes {
		trained.Nets, stalled = append(trained.Nets, outcome.Net(jobs[i])), stalled && outcome.Stalled
	}
	s.Model, s.Stalled = &trained, s.Stalled || stalled && s.HeldRows == 0
	trained.Baseline, err = linear.Fit(p.Data, p.spec.Shape.Heads)
	return err
}

// plan returns the fits whose networks make the model, and the problem in whose units they are.
func (s *solver) plan(ctx context.Context, p *Problem) (*Problem, []*Job, error) {
	if p.hasTrials() {
		if parts := p.split(heldParts, p.spec.Seed.For("held")); len(parts.sizes) > 1 {
			t, err := s.tryOut(ctx, p, parts)
			if err != nil {
				return nil, nil, err
			}
			return t.finals(ctx)
		}
	}
	blocks, err := p.Blocks(ctx, p.Data, p.Rows, s.spool)
	if err != nil {
		return nil, nil, err
	}
	if p.starts == nil && p.members() == 1 {
		return p, []*Job{p.Job("final", blocks)}, nil
	}
	jobs := make([]*Job, max(p.members(), len(p.starts)))
	for i := range jobs {
		job := p.Job("", blocks)
		if p.starts != nil {
			job = p.continuation(i, blocks)
		}
		job.Name, job.Seed, job.Time = fmt.Sprintf("final %d", i+1), job.Seed.At(i), job.Time/time.Duration(len(jobs))
		jobs[i] = job
	}
	return p, jobs, nil
}

func (s *solver) fitAll(ctx context.Context, jobs []*Job) ([]*Outcome, error) {
	for _, job := range jobs {
		job.Name = s.prefix + job.Name
	}
	outcomes, err := s.trainer.FitAll(ctx, jobs)
	if err != nil {
		return nil, err
	}
	var longest, total time.Duration
	for _, outcome := range outcomes {
		s.Rounds, longest, total = s.Rounds+outcome.Rounds, max(longest, outcome.Elapsed), total+outcome.Elapsed
	}
	s.Elapsed += max(longest, total/time.Duration(s.trainer.width(jobs)))
	return outcomes, nil
}
