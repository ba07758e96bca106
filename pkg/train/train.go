// Package train makes a model from data: it chooses the defaults, and runs the loop that joins a
// search to an evaluator.
package train

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/linear"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

// spoolFrom is the size in bytes from which blocks are kept on disk.
const spoolFrom = 400 << 20

// Trainer says where training runs and what it reports to. None of it changes the model.
type Trainer struct {
	// Threads do the search's own arithmetic, and also evaluate unless there is an Evaluator.
	Threads   *work.Threads
	Evaluator work.Evaluator
	// Progress, if set, is called after every round, from as many goroutines as there are fits.
	// What it is given is valid only during the call.
	Progress func(Progress)
	// Checkpoints, if set, lets the same call go on from where an earlier one stopped.
	Checkpoints Checkpoints
	// SpoolDir is where large data is kept during training. Empty is the system's temporary directory.
	SpoolDir string
}

// Result is a trained model, and how its training went.
type Result struct {
	Model *model.Model
	// Rounds counts those of every fit. Elapsed is the training time.
	Rounds  int
	Elapsed time.Duration
	// Stalled says that the search stopped improving early, or never began to.
	Stalled bool
}

// Train makes a model on this machine's cores.
func Train(ctx context.Context, data dataset.Source, options Options) (*model.Model, error) {
	problem, err := Prepare(data, options)
	if err != nil {
		return nil, err
	}
	trainer := Trainer{Threads: work.NewThreads(0)}
	defer trainer.Threads.Close()
	result, err := trainer.Solve(ctx, problem)
	if err != nil {
		return nil, err
	}
	return result.Model, nil
}

// Solve makes a model for a prepared problem.
func (t *Trainer) Solve(ctx context.Context, p *Problem) (*Result, error) {
	var spool *shard.Spool
	var err error
	if 4*p.Rows*p.spec.Layout().Len()/shard.Rows >= spoolFrom {
		if spool, err = shard.NewSpool(t.SpoolDir); err != nil {
			return nil, err
		}
		defer spool.Close()
	}
	blocks, err := p.Blocks(ctx, p.Data, p.Rows, spool)
	if err != nil {
		return nil, err
	}
	jobs := []*Job{p.Job("final", blocks)}
	if p.starts != nil {
		jobs = p.continuations(blocks)
	}
	outcomes, err := t.FitAll(ctx, jobs)
	if err != nil {
		return nil, err
	}
	trained := *p.Blank
	if trained.Baseline, err = linear.Fit(p.Data, p.spec.Shape.Heads); err != nil {
		return nil, err
	}
	result := &Result{Model: &trained, Stalled: p.starts == nil}
	for i, outcome := range outcomes {
		trained.Nets = append(trained.Nets, outcome.Net(jobs[i]))
		result.Rounds, result.Elapsed = result.Rounds+outcome.Rounds, result.Elapsed+outcome.Elapsed
		result.Stalled = result.Stalled && outcome.Stalled
	}
	return result, nil
}

// FitAll runs jobs side by side, as far as there are cores for them. The outcomes are those of Fit.
func (t *Trainer) FitAll(ctx context.Context, jobs []*Job) ([]*Outcome, error) {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(t.width(jobs))
	outcomes := make([]*Outcome, len(jobs))
	for i, job := range jobs {
		group.Go(func() (err error) {
			if err = ctx.Err(); err == nil {
				outcomes[i], err = t.Fit(ctx, job)
			}
			return err
		})
	}
	return outcomes, group.Wait()
}

// width is how many of the jobs run at once.
func (t *Trainer) width(jobs []*Job) int {
	switch {
	case slices.ContainsFunc(jobs, func(job *Job) bool { return job.Time > 0 }):
		return 1
	case t.Evaluator != nil:
		// Small fits spend most of their time on the wire.
		return max(8, t.Threads.Size())
	case len(jobs) > 0:
		return max(1, t.Threads.Size()/jobs[0].Lanes)
	}
	return 1
}

func (t *Trainer) evaluator() work.Evaluator {
	if t.Evaluator != nil {
		return t.Evaluator
	}
	return t.Threads
}
