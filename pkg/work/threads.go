package work

import (
	"context"
	"os"
	"runtime"
	"strconv"
	"time"

	"example.com/sounder/pkg/internal/pool"
)

// DefaultThreads is GOMAXPROCS, capped by what Slurm gave this task.
func DefaultThreads() int {
	threads := runtime.GOMAXPROCS(0)
	if allowed, err := strconv.Atoi(os.Getenv("SLURM_CPUS_PER_TASK")); err == nil && allowed > 0 {
		return min(threads, allowed)
	}
	return threads
}

// Threads is the Evaluator that uses this process's cores.
type Threads struct{ *pool.Pool }

// NewThreads starts count threads, or DefaultThreads if count is 0. Close ends them.
func NewThreads(count int) *Threads {
	if count == 0 {
		count = DefaultThreads()
	}
	return &Threads{pool.New(count)}
}

// Open implements Evaluator.
func (t *Threads) Open(_ context.Context, fit *Fit) (Session, error) {
	return &localSession{summer: t.Summer(fit)}, fit.Validate()
}

type localSession struct {
	summer          *Summer
	queue           [MaxQueued]*Task
	submitted, done int
}

func (s *localSession) Submit(task *Task) {
	s.queue[s.submitted%MaxQueued] = task
	s.submitted++
}

func (s *localSession) Collect(ctx context.Context) (Sums, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.done++
	return s.summer.Sum(s.queue[(s.done-1)%MaxQueued], 0, s.summer.fit.Lanes)
}

func (*localSession) Idle() time.Duration { return 0 }

func (*localSession) Close() {}
