package worker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/call"
	pb "example.com/sounder/proto/sounder/v1"
)

// stream is a worker's time with one coordinator.
type stream struct {
	*worker
	client  pb.CoordinatorServiceClient
	joined  pb.CoordinatorService_JoinClient
	sending sync.Mutex
	running sync.WaitGroup
	hangUp  context.CancelFunc
	fits    map[uint64]*fit
	// fetches counts those under way, and fetched says that one has ended since the last heartbeat.
	fetches atomic.Int32
	fetched atomic.Bool

	mu    sync.Mutex
	calls map[uint64]context.CancelFunc
}

func (w *worker) serve(ctx context.Context, client pb.CoordinatorServiceClient, address string) error {
	s := &stream{worker: w, client: client, fits: map[uint64]*fit{}, calls: map[uint64]context.CancelFunc{}}
	defer s.running.Wait()
	ctx, s.hangUp = context.WithCancel(ctx)
	defer s.hangUp()
	var err error
	if s.joined, err = client.Join(ctx); err != nil {
		return err
	}
	s.send(&pb.JoinRequest{Body: &pb.JoinRequest_Hello{Hello: w.hello}}, nil)
	if _, err := s.joined.Recv(); err != nil {
		return err
	}
	w.Log.Info("joined", zap.String("coordinator", address), zap.Int("threads", w.threads.Size()))
	defer func() { w.met = time.Now() }()
	s.running.Go(func() { s.beat(ctx) })
	var pieces wire.Pieces
	for {
		message, err := s.joined.Recv()
		if errors.Is(err, io.EOF) {
			err = errors.New("the coordinator hung up")
		} else if err == nil {
			err = pieces.Add(message.GetPayload(), math.MaxInt32)
		}
		if err == nil && message.GetBody() != nil {
			err = s.receive(ctx, message, pieces.Take())
		}
		if err != nil {
			return err
		}
	}
}

func (s *stream) receive(ctx context.Context, message *pb.JoinResponse, payload []byte) error {
	switch body := message.GetBody().(type) {
	case *pb.JoinResponse_OpenFit:
		s.fits[body.OpenFit.GetFit()] = s.open(ctx, body.OpenFit, payload)
	case *pb.JoinResponse_Task:
		f := s.fits[body.Task.GetFit()]
		if f == nil {
			return errors.New("a task came before its fit")
		}
		f.enqueue(order{body.Task, payload})
	case *pb.JoinResponse_CloseFit:
		if f := s.fits[body.CloseFit.GetFit()]; f != nil {
			f.cancel()
			delete(s.fits, f.id)
		}
	case *pb.JoinResponse_Call:
		s.startCall(ctx, body.Call, payload)
	case *pb.JoinResponse_CancelCall:
		s.endCall(body.CancelCall.GetCall())
	case *pb.JoinResponse_Dismissal:
		return ErrOver
	}
	return nil
}

// send reports no error, since a broken stream also ends Recv, and only that learns the reason.
func (s *stream) send(message *pb.JoinRequest, payload []byte) {
	s.sending.Lock()
	defer s.sending.Unlock()
	_ = wire.Cut([][]byte{payload}, func(piece []byte, last bool) error {
		if !last {
			return s.joined.Send(&pb.JoinRequest{Payload: piece})
		}
		message.Payload = piece
		return s.joined.Send(message)
	})
}

func (s *stream) beat(ctx context.Context) {
	ticker := time.NewTicker(wire.Pulse)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			heartbeat := &pb.Heartbeat{CachedBytes: uint64(s.cache.sweep()), Fetching: s.fetched.Swap(false) || s.fetches.Load() > 0}
			s.send(&pb.JoinRequest{Body: &pb.JoinRequest_Heartbeat{Heartbeat: heartbeat}}, nil)
		case <-ctx.Done():
			return
		}
	}
}

func (s *stream) startCall(connected context.Context, message *pb.Call, request []byte) {
	ctx, cancel := context.WithCancel(connected)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.calls[message.GetCall()] = cancel
	s.running.Go(func() {
		defer s.endCall(message.GetCall())
		reply, err := s.answer(ctx, message.GetHandler(), request)
		// A call that the worker's own stopping cut short is lost, and has not failed.
		if connected.Err() != nil {
			return
		}
		if err != nil {
			reply = []byte(err.Error())
		}
		s.send(&pb.JoinRequest{Body: &pb.JoinRequest_Reply{Reply: &pb.Reply{Call: message.GetCall(), Failed: err != nil}}}, reply)
	})
}

func (s *stream) answer(ctx context.Context, name string, request []byte) ([]byte, error) {
	handler, installed := s.Handlers[name]
	if !installed {
		return nil, fmt.Errorf("the worker has no handler %q", name)
	}
	reply, err := handler.Serve(ctx, request)
	if len(reply) > call.MaxBytes {
		return nil, fmt.Errorf("a reply of %d bytes is over the limit of %d", len(reply), call.MaxBytes)
	}
	return reply, err
}

func (s *stream) endCall(id uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if cancel := s.calls[id]; cancel != nil {
		cancel()
		delete(s.calls, id)
	}
}
