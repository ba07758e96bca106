package bench

import (
	"context"
	"errors"
	"time"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/sonar"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// RandomData has the sonar problem's 28 inputs and 1500 outputs. A round's time does not depend on the values.
func RandomData(rows int) dataset.Source {
	x, y := dataset.NewMatrix(rows, sonar.Inputs), dataset.NewMatrix(rows, sonar.Cells)
	noise.Key(1).Fill(x.Data)
	noise.Key(2).Fill(y.Data)
	return dataset.NewSet(x, y)
}

// Workload is the fit that train would run with one method.
type Workload struct {
	Method search.Method `json:"method"`
	Lanes  int           `json:"lanes"`
	// Rounds is the length of the whole fit.
	Rounds    int   `json:"rounds"`
	Overlap   bool  `json:"overlap"`
	DataBytes int64 `json:"data_bytes"`
	// Round is the mean over a cycle of rounds.
	Round work.Census `json:"round"`
	job   train.Job
}

func newWorkload(ctx context.Context, job *train.Job) (*Workload, error) {
	w := &Workload{Method: job.Method, Lanes: job.Lanes, Rounds: job.Rounds, Overlap: job.Overlap, job: *job,
		DataBytes: 4 * int64(job.Train.Len()) * int64(job.Layout().Len())}
	threads := work.NewThreads(0)
	defer threads.Close()
	counter := &counter{Evaluator: threads, cycle: w.cycle()}
	job.Rounds, job.Checks, job.Overlap = w.cycle(), 1, false
	_, err := (&train.Trainer{Threads: threads, Evaluator: counter}).Fit(ctx, job)
	w.Round = counter.mean
	return w, errors.Join(err, counter.err)
}

// cycle is how many rounds classic search takes to visit every layer, which differ greatly in cost.
func (w *Workload) cycle() int {
	if w.Method == search.Classic {
		return w.job.Shape.Layers()
	}
	return 1
}

func (w *Workload) oneLane() *Workload {
	small := *w
	small.job.Lanes, small.job.Blocks = 1, min(w.job.Blocks, w.job.Train.Len()/w.Lanes)
	small.Round = work.Census{Rows: float64(shard.Rows * small.job.Blocks)}
	return &small
}

// counter takes the census of a cycle of rounds.
type counter struct {
	work.Evaluator
	work.Session
	fit   *work.Fit
	cycle int
	mean  work.Census
	err   error
}

func (c *counter) Open(ctx context.Context, fit *work.Fit) (_ work.Session, err error) {
	c.fit = fit
	c.Session, err = c.Evaluator.Open(ctx, fit)
	return c, err
}

func (c *counter) Submit(task *work.Task) {
	if task.Kind != work.Score {
		census, err := c.fit.Census(task)
		share := 1 / float64(c.cycle)
		c.mean.Rows += share * census.Rows
		c.mean.Evaluations += share * census.Evaluations
		c.mean.MultiplyAdds += share * census.MultiplyAdds
		c.err = errors.Join(c.err, err)
	}
	c.Session.Submit(task)
}

// timer keeps for threads the totals that a coordinator keeps for its workers.
type timer struct {
	work.Evaluator
	work.Session
	opened time.Time
	totals rundir.Totals
}

func (t *timer) Open(ctx context.Context, fit *work.Fit) (_ work.Session, err error) {
	t.opened = time.Now()
	t.Session, err = t.Evaluator.Open(ctx, fit)
	return t, err
}

func (t *timer) Collect(ctx context.Context) (work.Sums, error) {
	began := time.Now()
	sums, err := t.Session.Collect(ctx)
	busy := t.totals.ComputeSeconds + time.Since(began).Seconds()
	t.totals = rundir.Totals{Tasks: t.totals.Tasks + 1, ComputeSeconds: busy, SlowestSeconds: busy, BlockedSeconds: busy,
		OpenSeconds: time.Since(t.opened).Seconds()}
	return sums, err
}

// run trains for a warm-up and then for about span, and returns the totals of that second part.
func (w *Workload) run(ctx context.Context, trainer train.Trainer, overlap bool, span time.Duration, read func() rundir.Totals) (rundir.Totals, error) {
	job := w.job
	job.Rounds, job.Checks, job.Overlap = 1<<24, 1, overlap
	// The fit's first check would otherwise take the slowest kernel longer than its rounds do.
	job.Held = firstBlock{job.Train}
	stoppable, stop := context.WithCancel(ctx)
	defer stop()
	var start, measured rundir.Totals
	trainer.Progress = func(p train.Progress) {
		if p.Rounds == 0 || p.Rounds%w.cycle() != 0 || measured.Tasks > 0 {
			return
		}
		now := read()
		switch since := now.Since(start); {
		case start.Tasks == 0 && p.Elapsed < span/4:
		case start.Tasks == 0 || since.DataBytes > 0 && p.Elapsed < 10*span:
			// The clock starts again while workers are still fetching their data.
			start = now
		case since.OpenSeconds >= span.Seconds():
			measured = since
			stop()
		}
	}
	if _, err := trainer.Fit(stoppable, &job); measured.Tasks == 0 {
		return measured, err
	}
	return measured, nil
}

type firstBlock struct{ shard.Set }

func (firstBlock) Len() int { return 1 }
