// Package train makes a model from data: it chooses the defaults, and runs the loop that joins a
// search to an evaluator.
package train

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/work"
)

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
