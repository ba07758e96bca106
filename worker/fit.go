package worker

import (
	"context"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

// backlog is far more orders than a coordinator has out for one fit.
const backlog = 64

// fit computes one fit's tasks, in order, on a goroutine of its own.
type fit struct {
	*stream
	id     uint64
	orders chan order
	cancel context.CancelFunc
	ended  <-chan struct{}

	work.Fit
	train, held *remoteSet
	leases      []lease
	summer      *work.Summer
	task        work.Task
}

type order struct {
	*pb.Task
	payload []byte
}

func (s *stream) open(ctx context.Context, message *pb.OpenFit, payload []byte) *fit {
	ctx, cancel := context.WithCancel(ctx)
	f := &fit{stream: s, id: message.GetFit(), orders: make(chan order, backlog), cancel: cancel, ended: ctx.Done()}
	s.running.Go(func() {
		defer cancel()
		err := f.run(ctx, message, payload)
		switch {
		case ctx.Err() != nil || status.Code(err) == codes.NotFound: // The fit is over.
		case status.Code(err) == codes.Unavailable:
			s.hangUp()
		default:
			s.Log.Warn("cannot compute a fit", zap.Error(err))
			s.send(&pb.JoinRequest{Body: &pb.JoinRequest_Refusal{Refusal: &pb.Refusal{Fit: f.id, Reason: err.Error()}}}, nil)
		}
	})
	return f
}

func (f *fit) enqueue(o order) {
	select {
	case f.orders <- o:
	case <-f.ended:
	}
}

func (f *fit) run(ctx context.Context, message *pb.OpenFit, payload []byte) error {
	spec, train, held, err := wire.UnpackFit(message, payload)
	if err != nil {
		return err
	}
	f.Spec, f.train, f.held, f.leases = spec, newRemoteSet(train), newRemoteSet(held), make([]lease, spec.Lanes)
	if f.Train = f.train; len(held) > 0 {
		f.Held = f.held
	}
	f.summer = f.threads.Summer(&f.Fit)
	for err == nil {
		select {
		case o := <-f.orders:
			err = f.carryOut(ctx, o)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

func (f *fit) carryOut(ctx context.Context, o order) error {
	if err := wire.UnpackTask(&f.task, &f.Spec, o.Task, o.payload); err != nil {
		return err
	}
	if err := f.Check(&f.task); err != nil {
		return err
	}
	for _, span := range o.GetSpans() {
		first, count, began := int(span.GetFirst()), int(span.GetCount()), time.Now()
		if err := f.CheckSpan(first, count); err != nil {
			return err
		}
		if err := f.gather(ctx, first, count); err != nil {
			return err
		}
		result := &pb.Result{Fit: f.id, Serial: o.GetSerial(), Span: span, FetchNanos: int64(time.Since(began))}
		f.cores <- struct{}{}
		began = time.Now()
		sums, err := f.summer.Sum(&f.task, first, count)
		busy := time.Since(began)
		<-f.cores
		if err != nil {
			return err
		}
		f.set().release()
		f.cache.age(busy, f.leases[first:first+count])
		result.ComputeNanos = int64(busy)
		f.send(&pb.JoinRequest{Body: &pb.JoinRequest_Result{Result: result}}, wire.PackSums(sums, f.task.Coarse))
	}
	return nil
}
