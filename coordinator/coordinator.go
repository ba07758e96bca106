// Package coordinator is the evaluator that has its tasks computed by workers, over gRPC.
// Package sched decides who computes what. This one carries out its orders, and adds up the results.
package coordinator

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/internal/trust"
	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/rundir"
	pb "example.com/sounder/proto/sounder/v1"
)

const (
	tickEvery = 50 * time.Millisecond
	// remindEvery is how often a wait for workers is logged.
	remindEvery = 30 * time.Second
	// farewell is how long workers get to read their dismissal.
	farewell = 500 * time.Millisecond
)

// Config describes a coordinator.
type Config struct {
	Listener net.Listener
	Token    trust.Token
	// MinWorkers must have joined before any work starts. After that, one is enough.
	MinWorkers int
	// Earlier holds the workers of the run before it was resumed, all marked as gone.
	Earlier []rundir.Worker
	Log     *zap.Logger
}

// Coordinator is a work.Evaluator and a call.Caller.
type Coordinator struct {
	config      Config
	fingerprint []byte
	server      *grpc.Server
	began       time.Time
	// noQuorum, once quorum is closed, says why there will be none.
	quorum   chan struct{}
	noQuorum error
	stopped  chan struct{}
	running  sync.WaitGroup

	mu       sync.Mutex
	sched    sched.Scheduler
	lastID   uint64
	links    map[sched.WorkerID]*link
	sessions map[sched.FitID]*session
	// callers wait for a slot, first come first served.
	callers []*remoteCall
	// maxPayload is the longest that a worker has had reason to send.
	maxPayload          int
	quorate, dismissing bool
	// idle is the time spent with no worker to be heard, up to idleAt.
	idle, idleAt time.Duration
	deserted     bool
	// gathering counts those who wait for the quorum.
	gathering int
	remindAt  time.Duration
	totals    rundir.Totals
	records   []*rundir.Worker
}

// Start serves workers on the listener, which it takes over, until Close.
func Start(config Config) (*Coordinator, error) {
	fingerprint, err := wire.Fingerprint()
	if err != nil {
		config.Listener.Close()
		return nil, err
	}
	c := &Coordinator{config: config, fingerprint: fingerprint, began: time.Now(), deserted: true, maxPayload: call.MaxBytes,
		quorum: make(chan struct{}), stopped: make(chan struct{}), links: map[sched.WorkerID]*link{}, sessions: map[sched.FitID]*session{}}
	for _, record := range config.Earlier {
		c.records = append(c.records, &record)
	}
	c.server = grpc.NewServer(append(wire.ServerOptions(), grpc.WaitForHandlers(true), grpc.Creds(credentials.NewTLS(config.Token.Coordinator())))...)
	pb.RegisterCoordinatorServiceServer(c.server, service{c: c})
	healthpb.RegisterHealthServer(c.server, health.NewServer())
	c.running.Go(func() {
		if err := c.server.Serve(config.Listener); err != nil && !errors.Is(err, grpc.ErrServerStopped) {
			config.Log.Error("no more workers can join", zap.Error(err))
		}
	})
	c.running.Go(c.keepTime)
	return c, nil
}

// Await returns once MinWorkers have been connected at one time. Open and Call do this themselves.
func (c *Coordinator) Await(ctx context.Context) error {
	c.update(func(time.Duration) { c.gathering++ })
	defer c.update(func(time.Duration) { c.gathering-- })
	select {
	case <-c.quorum:
		return c.noQuorum
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// abandonQuorum fails those who wait for the quorum, unless it has been reached.
func (c *Coordinator) abandonQuorum(why error) {
	c.update(func(time.Duration) {
		if !c.quorate {
			c.quorate, c.noQuorum = true, why
			close(c.quorum)
		}
	})
}

// Dismiss tells the workers that the run is over. Without it, they wait for the run to be resumed.
func (c *Coordinator) Dismiss() {
	var links []*link
	c.update(func(time.Duration) {
		c.dismissing = true
		for _, l := range c.links {
			l.dismiss()
			links = append(links, l)
		}
	})
	deadline, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	for _, l := range links {
		select {
		case <-l.left:
		case <-deadline.Done():
		}
	}
}

// Close hangs up on every worker, and stops listening.
func (c *Coordinator) Close() {
	close(c.stopped)
	c.server.Stop()
	c.running.Wait()
}

// update makes a change under the lock, and then sends whatever has become due.
func (c *Coordinator) update(change func(now time.Duration)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Since(c.began)
	change(now)
	for _, order := range c.sched.Orders(now) {
		c.links[order.Worker].order(c.sessions[order.Fit], order)
	}
	if c.deserted {
		c.idle += now - c.idleAt
	}
	c.idleAt, c.deserted = now, c.sched.Deserted()
}

func (c *Coordinator) keepTime() {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			c.update(c.tick)
		case <-c.stopped:
			return
		}
	}
}

func (c *Coordinator) tick(now time.Duration) {
	c.sched.Tick(now)
	for id, l := range c.links {
		l.noteState(c.sched.State(id), now)
	}
	c.assignCalls()
	switch {
	case !c.waiting():
		// Workers that are just starting are not worth a message.
		c.remindAt = now + 5*tickEvery
	case now >= c.remindAt:
		c.remindAt = now + remindEvery
		c.config.Log.Info("waiting for workers", zap.Int("connected", len(c.links)), zap.Int("needed", c.needed()))
	}
}

func (c *Coordinator) needed() int {
	if c.quorate {
		return 1
	}
	return max(c.config.MinWorkers, 1)
}

func (c *Coordinator) waiting() bool {
	wanted := c.gathering+len(c.sessions)+len(c.callers) > 0
	return wanted && (c.deserted || len(c.links) < c.needed()) || len(c.callers) > 0 && c.slots(c.callers[0].handler) == 0
}

func (c *Coordinator) newID() uint64 {
	c.lastID++
	return c.lastID
}
