// Package worker computes a coordinator's tasks. A worker needs no files: it fetches the blocks that
// its lanes draw. It may start before its coordinator, and dials again whenever it loses it.
package worker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/status"

	"example.com/sounder/internal/trust"
	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

// The defaults of Config.
const (
	DefaultPatience   = 10 * time.Minute
	DefaultCacheBytes = 4 << 30
)

const firstPause, longestPause = 20 * time.Millisecond, 500 * time.Millisecond

// Config describes a worker. What is left at zero has a default.
type Config struct {
	Locate Locator
	// Name is how the coordinator shows the worker.
	Name    string
	Threads int
	// CacheBytes bounds the training data that is kept between rounds.
	CacheBytes int64
	// Patience is how long the worker goes on trying to reach a coordinator.
	Patience time.Duration
	// Handlers are the only calls that the worker serves.
	Handlers map[string]call.Handler
	Log      *zap.Logger
}

type worker struct {
	Config
	hello   *pb.Hello
	threads *work.Threads
	// cores keeps many fits at once from using more threads than the worker has.
	cores chan struct{}
	cache *cache
	// met is when the coordinator was last there.
	met time.Time
}

// Run works until the run is over or ctx ends. It fails if it is refused, or runs out of patience.
func Run(ctx context.Context, config Config) error {
	w, err := newWorker(config)
	if err != nil {
		return err
	}
	defer w.threads.Close()
	pause, told := firstPause, time.Time{}
	for {
		err := w.attend(ctx)
		switch {
		case errors.Is(err, ErrOver):
			w.Log.Info("the run is over")
			return nil
		case ctx.Err() != nil:
			return nil
		case badinput.Is(err):
			return err
		case time.Since(w.met) > w.Patience:
			return fmt.Errorf("no coordinator for %v: %w", w.Patience, err)
		case !told.Equal(w.met):
			pause, told = firstPause, w.met
			w.Log.Info("waiting for the coordinator", zap.String("because", status.Convert(err).Message()))
		}
		select {
		case <-time.After(pause):
			pause = min(2*pause, longestPause)
		case <-ctx.Done():
		}
	}
}

func newWorker(config Config) (*worker, error) {
	fingerprint, err := wire.Fingerprint()
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname()
	config.Name = cmp.Or(config.Name, fmt.Sprintf("%s/%d", host, os.Getpid()))
	config.Patience, config.Log = cmp.Or(config.Patience, DefaultPatience), cmp.Or(config.Log, zap.NewNop())
	w := &worker{Config: config, threads: work.NewThreads(config.Threads), cache: newCache(cmp.Or(config.CacheBytes, DefaultCacheBytes)), met: time.Now()}
	w.cores = make(chan struct{}, w.threads.Size())
	w.hello = &pb.Hello{Protocol: wire.Protocol, Fingerprint: fingerprint, Name: w.Name, Threads: uint32(w.threads.Size()), Slots: map[string]uint32{}}
	for name, handler := range w.Handlers {
		w.hello.Slots[name] = uint32(handler.Slots)
	}
	return w, nil
}

// attend makes one connection, and returns why it ended.
func (w *worker) attend(ctx context.Context) error {
	address, token, err := w.Locate()
	if err != nil {
		return err
	}
	// gRPC keeps only the text of a handshake's error.
	var stranger atomic.Bool
	secured := token.Worker()
	verify := secured.VerifyConnection
	secured.VerifyConnection = func(state tls.ConnectionState) error {
		err := verify(state)
		stranger.Store(err != nil)
		return err
	}
	connection, err := grpc.NewClient("passthrough:///"+address, append(wire.DialOptions(), grpc.WithTransportCredentials(credentials.NewTLS(secured)))...)
	if err != nil {
		return badinput.Errorf("the address %q: %w", address, err)
	}
	defer connection.Close()
	err = w.serve(ctx, pb.NewCoordinatorServiceClient(connection), address)
	switch {
	case stranger.Load():
		return fmt.Errorf("%s: %w", address, trust.ErrWrongToken)
	case status.Code(err) == codes.FailedPrecondition:
		return badinput.Errorf("%s refused this worker: %s", address, status.Convert(err).Message())
	case status.Code(err) == codes.Unimplemented:
		return badinput.Errorf("%s speaks another version of the protocol: run the same build of Sounder on both", address)
	}
	return err
}
