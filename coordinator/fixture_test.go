package coordinator

import (
	"bytes"
	"context"
	"net"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"

	"example.com/sounder/internal/trust"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
	"example.com/sounder/worker"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// cluster is a coordinator on loopback, with workers in the same process.
type cluster struct {
	*Coordinator
	t       testing.TB
	address string
	token   trust.Token
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newCluster(t testing.TB, minWorkers int) *cluster {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	c := &cluster{t: t, address: listener.Addr().String(), token: trust.NewToken()}
	c.Coordinator, err = Start(Config{Listener: listener, Token: c.token, MinWorkers: minWorkers, Log: zap.NewNop()})
	check(t, err)
	t.Cleanup(c.Close)
	return c
}

// hire starts a worker, and returns the way to stop it.
func (c *cluster) hire(config worker.Config) (stop func()) {
	config.Locate, config.Threads = worker.At(c.address, c.token), max(config.Threads, 1)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := worker.Run(ctx, config); err != nil {
			c.t.Error(err)
		}
	}()
	stop = func() { cancel(); <-done }
	c.t.Cleanup(stop)
	return stop
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func newJob(t testing.TB, rows, outputs int, options train.Options) *train.Job {
	x, y := dataset.NewMatrix(rows, 5), dataset.NewMatrix(rows, outputs)
	noise.Key(1).Fill(x.Data)
	for i := range y.Data {
		row := x.Row(i / outputs)
		y.Data[i] = row[i%outputs%5] * row[0]
	}
	problem, err := train.Prepare(dataset.NewSet(x, y), options)
	check(t, err)
	blocks, err := problem.Blocks(t.Context(), problem.Data, problem.Rows, nil)
	check(t, err)
	return problem.Job("test", blocks)
}

// fit returns the bytes of a job's weights. A nil evaluator is threads.
func fit(t testing.TB, job *train.Job, evaluator work.Evaluator, progress func(train.Progress)) []byte {
	threads := work.NewThreads(1)
	defer threads.Close()
	outcome, err := (&train.Trainer{Threads: threads, Evaluator: evaluator, Progress: progress}).Fit(t.Context(), job)
	if err != nil {
		t.Error(err)
		return nil
	}
	if outcome.BestRound == 0 {
		t.Error("the fit kept its starting weights, so their bytes would show nothing")
	}
	return shard.Bytes(outcome.Best)
}

func (c *cluster) fitsLikeThreads(job *train.Job, progress func(train.Progress)) {
	if !bytes.Equal(fit(c.t, job, c, progress), fit(c.t, job, nil, nil)) {
		c.t.Errorf("%s: workers and threads give different weights", job.Method)
	}
}
