package coordinator

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
	"example.com/sounder/worker"
)

func TestManyFitsAtOnceMatchThreads(t *testing.T) {
	for workers := 1; workers <= 3; workers++ {
		c := newCluster(t, workers)
		for i := range workers {
			c.hire(worker.Config{Threads: i + 1})
		}
		var fits sync.WaitGroup
		for _, method := range search.Methods {
			for _, options := range []train.Options{{Scale: 1, Jitter: "5%"}, {Scale: 4}} {
				options.Method, options.Rounds, options.Hidden = method, 24, []int{12, 8}
				job := newJob(t, 1100, 40, options)
				job.Held = newJob(t, 100, 40, options).Train
				fits.Go(func() { c.fitsLikeThreads(job, nil) })
			}
		}
		fits.Wait()
	}
}

// lopsided is a user's own energy, with no slope.
type lopsided struct{}

func (lopsided) Energy(outputs, targets []float32) (total float32) {
	for i, target := range targets {
		if energy.Active(target) {
			total += max(3*(target-outputs[i]), outputs[i]-target)
		}
	}
	return total
}

var lopsidedLoss = energy.Register("lopsided", lopsided{})

func TestOtherEnergiesAndArithmeticMatchThreads(t *testing.T) {
	c := newCluster(t, 2)
	c.hire(worker.Config{})
	c.hire(worker.Config{})
	for _, options := range []train.Options{{Loss: lopsidedLoss}, {Loss: energy.Worst}, {Loss: energy.Huber}, {Bits: 6}} {
		options.Rounds, options.Hidden = 40, []int{12, 8}
		c.fitsLikeThreads(newJob(t, 600, 2, options), nil)
	}
}

func TestAModelOver4MiB(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	c := newCluster(t, 2)
	c.hire(worker.Config{})
	c.hire(worker.Config{})
	job := newJob(t, 128, 20000, train.Options{Method: search.Backprop, Rounds: 3, Hidden: []int{128}})
	if 2*job.Shape.Len() < 4<<20 {
		t.Fatal("the weights are too few, even at 16 bits")
	}
	c.fitsLikeThreads(job, nil)
}

func TestWorkersComeAndGoAtAnyRound(t *testing.T) {
	c := newCluster(t, 1)
	stops := []func(){c.hire(worker.Config{})}
	c.fitsLikeThreads(newJob(t, 600, 1000, train.Options{Method: search.Backprop, Rounds: 30, Scale: 2, Hidden: []int{8, 32}}), func(p train.Progress) {
		if p.Rounds%7 < 3 {
			stops = append(stops, c.hire(worker.Config{}))
		} else if len(stops) > 0 {
			stops[0]()
			if stops = stops[1:]; len(stops) == 0 {
				stops = append(stops, c.hire(worker.Config{}))
			}
		}
	})
}

func TestTimeWithoutWorkersIsIdle(t *testing.T) {
	c := newCluster(t, 1)
	stop := c.hire(worker.Config{})
	job := newJob(t, 100, 2, train.Options{})
	session, err := c.Open(t.Context(), &job.Fit)
	check(t, err)
	defer session.Close()
	stop()
	eventually(t, "the coordinator waits", func() bool { return c.Status().Waiting })
	session.Submit(&work.Task{Kind: work.Score, Blocks: 1, Weights: work.Floats(job.Shape.Len())})
	const pause = 100 * time.Millisecond
	time.Sleep(pause)
	c.hire(worker.Config{})
	sums, err := session.Collect(t.Context())
	if check(t, err); sums.Patterns() == 0 || session.Idle() < pause || c.Status().Waiting {
		t.Errorf("%v patterns after an idle time of %v", sums.Patterns(), session.Idle())
	}
}

func TestAWorkerFetchesOnlyItsShareAndKeepsToItsLimit(t *testing.T) {
	job := newJob(t, 4096, 500, train.Options{Rounds: 30, Hidden: []int{4}})
	whole := 4 * int64(job.Train.Len()*job.Layout().Len())
	c := newCluster(t, 2)
	c.hire(worker.Config{})
	c.hire(worker.Config{})
	c.fitsLikeThreads(job, nil)
	if moved := c.Status().Totals.DataBytes; moved < whole || moved >= 2*whole {
		t.Errorf("two workers fetched %d bytes of %d", moved, whole)
	}

	c = newCluster(t, 1)
	c.hire(worker.Config{CacheBytes: whole / 8})
	c.fitsLikeThreads(job, nil)
	eventually(t, "the worker reports its cache", func() bool { return c.Status().Workers[0].CachedBytes > 0 })
	if cached := c.Status().Workers[0].CachedBytes; cached > whole/8 {
		t.Errorf("a cache of %d bytes holds %d", whole/8, cached)
	}
}

// rotting returns other contents once every block has been named.
type rotting struct {
	shard.Set
	reads atomic.Int64
}

func (r *rotting) Block(i int, scratch shard.Block) (shard.Block, error) {
	if r.reads.Add(1) > int64(r.Len()) {
		i = (i + 1) % r.Len()
	}
	return r.Set.Block(i, scratch)
}

func TestDataThatChangesFailsTheFit(t *testing.T) {
	c := newCluster(t, 1)
	c.hire(worker.Config{})
	job := newJob(t, 100, 2, train.Options{Rounds: 5})
	job.Train = &rotting{Set: job.Train}
	threads := work.NewThreads(1)
	defer threads.Close()
	if _, err := (&train.Trainer{Threads: threads, Evaluator: c}).Fit(t.Context(), job); err == nil || !strings.Contains(err.Error(), "has changed") {
		t.Errorf("got %v", err)
	}
}

func TestCalls(t *testing.T) {
	c := newCluster(t, 1)
	var inside atomic.Int32
	began, ended := make(chan bool), make(chan bool, 2)
	stop := c.hire(worker.Config{Handlers: map[string]call.Handler{
		"echo": {Slots: 2, Serve: func(_ context.Context, request []byte) ([]byte, error) {
			defer inside.Add(-1)
			if inside.Add(1) > 2 {
				return nil, errors.New("more calls than slots")
			} else if len(request) == 0 {
				return nil, errors.New("nothing to echo")
			}
			time.Sleep(time.Millisecond)
			return request, nil
		}},
		"hang": {Slots: 1, Serve: func(ctx context.Context, _ []byte) ([]byte, error) {
			began <- true
			<-ctx.Done()
			ended <- true
			return nil, ctx.Err()
		}},
	}})
	var calls sync.WaitGroup
	for i := range 20 {
		calls.Go(func() {
			request := bytes.Repeat(fmt.Append(nil, i), 1<<(i+2))
			if reply, err := c.Call(t.Context(), "echo", request); err != nil || !bytes.Equal(reply, request) {
				t.Errorf("%d bytes came back for %d: %v", len(reply), len(request), err)
			}
		})
	}
	calls.Wait()
	if _, err := c.Call(t.Context(), "echo", nil); err == nil || err.Error() != "nothing to echo" || c.Slots("echo") != 2 {
		t.Errorf("got %v, with %d slots", err, c.Slots("echo"))
	}

	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-began; cancel() }()
	if _, err := c.Call(ctx, "hang", nil); !errors.Is(err, context.Canceled) || !<-ended {
		t.Errorf("a cancelled call returned %v", err)
	}
	go func() { <-began; stop() }()
	if _, err := c.Call(t.Context(), "hang", nil); !errors.Is(err, call.ErrLost) {
		t.Errorf("a call whose worker stopped returned %v", err)
	}
}

func BenchmarkRound(b *testing.B) {
	for name, outputs := range map[string]int{"table": 2, "sonar": 1500} {
		b.Run(name, func(b *testing.B) {
			c := newCluster(b, 1)
			c.hire(worker.Config{})
			job := newJob(b, 64, outputs, train.Options{Rounds: b.N, Hidden: []int{40, 50, 50}})
			b.ReportAllocs()
			b.ResetTimer()
			fit(b, job, c, nil)
		})
	}
}
