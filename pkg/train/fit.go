package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/work"
)

const (
	// saveEvery is the most work that a killed run loses.
	saveEvery = 2 * time.Second
	// checkBlocks bounds the rows that candidates are compared on, so that checks stay a small part of a fit.
	checkBlocks = 1024
)

// fit is the loop that joins a search to an evaluator.
type fit struct {
	Checkpoint
	trainer *Trainer
	job     *Job
	search  search.Search
	session work.Session
	spare   []*work.Task

	started, saveAt time.Time
	// earlier is the time that the fit had taken when it was resumed.
	earlier time.Duration
}

// Fit runs a job, from its checkpoint if it has one, and returns its lowest-energy candidate.
// If ctx ends first it saves a checkpoint and returns the context's error.
func (t *Trainer) Fit(ctx context.Context, job *Job) (*Outcome, error) {
	start := job.Start
	if start == nil {
		start = mlp.Random(job.Shape, job.Seed.For("weights")).Weights
	}
	f := &fit{trainer: t, job: job, Checkpoint: Checkpoint{Outcome: Outcome{Best: slices.Clone(start)}}}
	var err error
	f.search, err = search.New(job.Method, search.Config{Spec: &job.Spec, Tuning: job.Tuning, Start: start, Ahead: job.Overlap, Threads: t.Threads})
	if err != nil {
		return nil, err
	}
	if err := f.restore(); err != nil || f.finished() {
		return &f.Outcome, err
	}
	if f.session, err = t.evaluator().Open(ctx, &job.Fit); err != nil {
		return nil, err
	}
	defer f.session.Close()
	f.started, f.saveAt, f.earlier = time.Now(), time.Now().Add(saveEvery), f.Elapsed
	// A short fit is quicker to repeat than to save.
	if err = f.run(ctx); err != nil || f.Elapsed > saveEvery || job.Time > 0 {
		err = errors.Join(err, f.save())
	}
	return &f.Outcome, err
}

func (f *fit) run(ctx context.Context) error {
	for _, task := range f.Pending {
		f.session.Submit(task)
	}
	for !f.finished() {
		var err error
		if len(f.Pending) == 0 && f.checkDue(f.Rounds) {
			err = f.check(ctx)
		} else {
			err = f.round(ctx)
		}
		if err == nil && time.Now().After(f.saveAt) {
			err = f.save()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fit) finished() bool { return f.Checked > f.job.Checks }

// done is the share of the fit that is over after this many rounds.
func (f *fit) done(rounds float64) float64 {
	var share float64
	if f.job.Rounds > 0 {
		share = rounds / float64(f.job.Rounds)
	}
	if f.job.Time > 0 {
		share = max(share, float64(f.Elapsed)/float64(f.job.Time))
	}
	return min(share, 1)
}

// checksOwed is how many checks are due after this many rounds.
func (f *fit) checksOwed(rounds int) int {
	return 1 + int(f.done(float64(rounds))*float64(f.job.Checks))
}

func (f *fit) checkDue(rounds int) bool { return f.Checked < f.checksOwed(rounds) }

// round fills the queue, short of the next check, and tells the search its oldest task's sums.
func (f *fit) round(ctx context.Context) error {
	for len(f.Pending) == 0 || f.job.Overlap && len(f.Pending) < work.MaxQueued && !f.checkDue(f.Rounds+len(f.Pending)) {
		task := f.newTask()
		task.Round, task.Blocks = f.Rounds+len(f.Pending), f.job.Blocks
		f.search.Ask(task)
		f.Pending = append(f.Pending, task)
		f.session.Submit(task)
	}
	sums, err := f.collect(ctx)
	if err != nil {
		return err
	}
	task := f.Pending[0]
	f.Pending, f.spare = slices.Delete(f.Pending, 0, 1), append(f.spare, task)
	switch {
	case sums.Mass() == 0:
	case finite(sums.Energy()):
		f.search.Tell(task, sums, f.done(float64(f.Rounds)+0.5))
	default:
		f.retreat()
	}
	f.Rounds++
	f.report(sums.Energy(), nil)
	return nil
}

func (f *fit) newTask() *work.Task {
	if len(f.spare) == 0 {
		return new(work.Task)
	}
	task := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	return task
}

func (f *fit) collect(ctx context.Context) (work.Sums, error) {
	sums, err := f.session.Collect(ctx)
	f.Elapsed = f.earlier + time.Since(f.started) - f.session.Idle()
	return sums, err
}

// check scores the current weights, always on the same rows and jitter draws, and keeps the lowest.
// With noise in the arithmetic, each check draws afresh and scores the incumbent too.
func (f *fit) check(ctx context.Context) error {
	candidate, owed := f.search.Weights(), f.checksOwed(f.Rounds)
	energy, err := f.score(ctx, candidate)
	if err == nil && f.Checked > 0 && f.job.Shape.Arithmetic.Noise > 0 {
		// One lucky draw must not be kept for ever.
		var again float64
		if again, err = f.score(ctx, f.Best); err == nil {
			f.Energy = again
		}
	}
	if err != nil {
		return err
	}
	switch {
	case f.Checked == 0 && !finite(energy):
		return fmt.Errorf("the energy of the starting weights is %v", energy)
	case f.Checked == 0:
		f.Energy, f.FirstEnergy = energy, energy
		copy(f.Best, candidate)
	case energy < f.Energy:
		f.Energy, f.BestRound = energy, f.Rounds
		copy(f.Best, candidate)
	case !finite(energy) || f.job.Held == nil && energy > 4*max(f.FirstEnergy, 1):
		f.retreat()
	}
	f.Checked = owed
	// Large steps keep the energy up until the pace has fallen, so an early plateau means little.
	f.Stalled = f.done(float64(f.Rounds)) >= 0.5 && (f.Energy > 0.99*f.FirstEnergy || f.job.Held == nil && f.BestRound < f.Rounds/4)
	f.report(energy, candidate)
	return nil
}

func (f *fit) score(ctx context.Context, weights []float32) (float64, error) {
	task := &work.Task{Kind: work.Score, Blocks: max(checkBlocks/f.job.Lanes, 1), Held: f.job.Held != nil, Weights: weights}
	if f.job.Shape.Arithmetic.Noise > 0 {
		task.Round = f.Rounds
	}
	f.session.Submit(task)
	sums, err := f.collect(ctx)
	if err != nil {
		return 0, err
	}
	if f.job.Held != nil || f.job.Energy.Loss == energy.Worst {
		return sums.Energy(), nil
	}
	return sums.Energy() + f.job.Tuning.Penalty(&f.job.Shape, weights)*float64(sums.Patterns())/float64(sums.Mass()), nil
}

func (f *fit) retreat() {
	f.search.Retreat(f.Best)
	f.Retreats++
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func (f *fit) report(latest float64, candidate []float32) {
	if f.trainer.Progress != nil {
		f.trainer.Progress(Progress{f.job, f.Outcome, f.done(float64(f.Rounds)), candidate, latest})
	}
}

func (f *fit) save() error {
	if f.trainer.Checkpoints == nil {
		return nil
	}
	began := time.Now()
	f.Memory = f.search.Memory()
	err := f.trainer.Checkpoints.Save(f.job.Name, &f.Checkpoint)
	// A large model or a slow disk is saved less often.
	f.saveAt = time.Now().Add(max(saveEvery, 50*time.Since(began)))
	return err
}

func (f *fit) restore() error {
	if f.trainer.Checkpoints == nil {
		return nil
	}
	saved, err := f.trainer.Checkpoints.Load(f.job.Name)
	if saved == nil {
		return err
	}
	memory := f.search.Memory()
	if len(saved.Best) != len(f.Best) || !slices.EqualFunc(memory, saved.Memory, func(a, b []float32) bool { return len(a) == len(b) }) {
		return fmt.Errorf("the checkpoint of %s is for another network or method", f.job.Name)
	}
	for i, part := range saved.Memory {
		copy(memory[i], part)
	}
	f.Checkpoint = *saved
	return nil
}
