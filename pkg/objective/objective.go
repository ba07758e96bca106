// Package objective tunes a model's weights through a black box: a device or a program that can only be run.
//
// Every candidate is judged by the black box. The exact network, its twin, only suggests where to look.
package objective

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
)

// Tuning ends after patience rounds in a row that each gain less than this share of the energy.
const patience, worthwhile = 8, 0.005

// mostRounds applies when the options give neither rounds nor time.
var mostRounds = map[train.Effort]int{train.Quick: 12, train.Normal: 60, train.Best: 600}

// Tuner says what candidates are sent to.
type Tuner struct {
	// Trainer gives the progress reports, the checkpoints and the place for large data.
	Trainer *train.Trainer
	// Caller is a Program, or workers that each serve one as Handler.
	Caller call.Caller
	// Failed, if set, is told why a candidate was lost.
	Failed func(error)
}

// Result is a tuned model, and what it cost.
type Result struct {
	train.Result
	Tally
}

// Tally is what the black box said, and how often it was asked.
type Tally struct {
	// Before and After are the energies of the first weights and the last, on the same rows.
	Before      float64 `json:"energy_before"`
	After       float64 `json:"energy_after"`
	Evaluations int     `json:"evaluations"`
	Failures    int     `json:"failures"`
}

// Check refuses options that tuning through a black box cannot honour.
func Check(o train.Options) error {
	switch {
	case o.From == nil:
		return badinput.Errorf("--objective tunes a model that exists: train or import one first, and give it with --from")
	case o.Method == search.Backprop:
		return badinput.Errorf("--method %s cannot see inside --objective: use --method %s or %s", o.Method, search.Guided, search.Classic)
	case o.Folds > 0 || o.Committee > 1:
		return badinput.Errorf("--objective tunes one network, once: leave out --folds and --committee")
	case o.Jitter != "" || o.JitterCovariance != nil || o.Arithmetic.Noise != 0 || o.Scale > 1 || o.Steps != train.Steps{}:
		return badinput.Errorf("--objective takes none of --jitter, --noise, --scale and --ssm: the program decides how it computes")
	}
	return nil
}

// tuning is the state of one run. Best is the incumbent, before any rounding.
type tuning struct {
	train.Outcome
	job *train.Job
	box *box
	// original is the network before tuning, in its own arithmetic.
	original *mlp.Net
	compass  compass
	// proposal is a change for the next round to try at reach, and rival one more candidate for it.
	proposal, rival []float32
	// size is the length of a probe.
	reach, size float32
	hasOutputs  bool
	// careful says that lone probes have proved misleading.
	careful bool
	// idle counts the rounds since a worthwhile gain, and probed those that have probed.
	idle, probed int
	// next is the block that the next sample starts at. whole is the last one that had every row.
	next  int
	whole *sample
}

// Tune returns the first network of the problem's Options.From, tuned.
func (u *Tuner) Tune(ctx context.Context, p *train.Problem) (*Result, error) {
	spool, err := shard.NewSpool(u.Trainer.SpoolDir)
	if err != nil {
		return nil, err
	}
	defer spool.Close()
	blocks, err := p.Blocks(ctx, p.Data, p.Rows, spool)
	if err != nil {
		return nil, err
	}
	job, o := p.Sequel(blocks), p.Options
	if job.Name, job.Rounds, job.Time = "tune", o.Rounds, o.Time; o.Rounds == 0 && o.Time == 0 {
		job.Rounds = mostRounds[o.Effort]
	}
	t := &tuning{Outcome: train.Outcome{Best: job.Start}, job: job, box: &box{caller: u.Caller, spec: &job.Spec, failed: u.Failed}, reach: 1, size: 0.1}
	t.original = &mlp.Net{Shape: job.Shape, Weights: job.Start}
	t.original.Arithmetic = o.From.Nets[0].Arithmetic
	if err := t.restore(u.Trainer.Checkpoints); err != nil {
		return nil, err
	}
	reference, err := t.sample(0, mostBlocks(&job.Fit))
	if err != nil {
		return nil, err
	}
	first, err := t.box.insist(ctx, reference, job.Start)
	if err != nil {
		return nil, err
	}
	t.hasOutputs, t.FirstEnergy, t.Energy = first.residuals != nil, first.energy, first.energy
	if t.Rounds == 0 {
		t.next = mostBlocks(&job.Fit)
		if err := t.propose(ctx, reference, first); err != nil {
			return nil, err
		}
	}
	if err := u.run(ctx, t, o.Rounds == 0 && o.Time == 0); err != nil {
		return nil, err
	}
	last, err := t.box.insist(ctx, reference, t.Best)
	if err != nil {
		return nil, err
	}
	if last.energy >= first.energy {
		last = first
	}
	tuned := *p.Blank
	tuned.Nets = []*mlp.Net{t.box.rounded(last.weights)}
	return &Result{train.Result{Model: &tuned, Rounds: t.Rounds, Elapsed: t.Elapsed, Stalled: last.energy == first.energy},
		Tally{first.energy, last.energy, t.box.evaluations, t.box.failures}}, nil
}

func (u *Tuner) run(ctx context.Context, t *tuning, stopsEarly bool) error {
	began, saved := time.Now().Add(-t.Elapsed), time.Now()
	for t.done() < 1 && (!stopsEarly || t.idle < patience) {
		energy, err := t.round(ctx)
		if t.Elapsed = time.Since(began); err != nil {
			return errors.Join(err, t.save(u.Trainer.Checkpoints))
		}
		if t.Rounds, t.Energy = t.Rounds+1, energy; u.Trainer.Progress != nil {
			u.Trainer.Progress(train.Progress{Job: t.job, Outcome: t.Outcome, Done: t.done(), Candidate: t.Best, Latest: energy})
		}
		if time.Since(saved) > time.Second {
			if saved, err = time.Now(), t.save(u.Trainer.Checkpoints); err != nil {
				return err
			}
		}
	}
	return t.save(u.Trainer.Checkpoints)
}

func (t *tuning) done() float64 {
	const never = 1 << 62
	return min(max(float64(t.Rounds)/float64(cmp.Or(t.job.Rounds, never)), float64(t.Elapsed)/float64(cmp.Or(t.job.Time, never))), 1)
}

func (t *tuning) sample(first, blocks int) (s *sample, err error) {
	if blocks < t.job.Train.Len() {
		return newSample(&t.job.Fit, first, blocks)
	}
	if t.whole == nil {
		t.whole, err = newSample(&t.job.Fit, 0, blocks)
	}
	return t.whole, err
}

func (t *tuning) save(checkpoints train.Checkpoints) error {
	if checkpoints == nil {
		return nil
	}
	memory := []float32{t.reach, t.size, float32(t.idle), float32(t.box.evaluations), float32(t.box.failures)}
	return checkpoints.Save(t.job.Name, &train.Checkpoint{Outcome: t.Outcome, Memory: [][]float32{memory}})
}

func (t *tuning) restore(checkpoints train.Checkpoints) error {
	if checkpoints == nil {
		return nil
	}
	saved, err := checkpoints.Load(t.job.Name)
	if saved == nil {
		return err
	}
	if len(saved.Best) != len(t.Best) || len(saved.Memory) != 1 || len(saved.Memory[0]) != 5 {
		return fmt.Errorf("the checkpoint of %s is for another network or method", t.job.Name)
	}
	m := saved.Memory[0]
	t.Outcome, t.reach, t.size, t.idle = saved.Outcome, m[0], m[1], int(m[2])
	t.box.evaluations, t.box.failures = int(m[3]), int(m[4])
	return nil
}
