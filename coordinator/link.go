package coordinator

import (
	"errors"
	"time"

	"go.uber.org/zap"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/rundir"
	pb "example.com/sounder/proto/sounder/v1"
)

// link is one worker's stream. The coordinator's lock guards what changes in it.
type link struct {
	c      *Coordinator
	id     sched.WorkerID
	log    *zap.Logger
	record *rundir.Worker
	// sent holds the last task sent for each fit that the worker has been told of.
	sent  map[sched.FitID]wire.Task
	slots map[string]uint32
	// busy counts the calls in hand for each handler.
	busy  map[string]uint32
	calls map[uint64]*remoteCall
	// quietUntil keeps a worker that is often late from filling the log.
	quietUntil time.Duration

	// outbox never blocks, so a frozen worker holds nobody up. It soon gets no more orders.
	outbox []letter
	posted chan struct{}
	left   chan struct{}
}

type letter struct {
	message *pb.JoinResponse
	payload [][]byte
}

func (c *Coordinator) join(name string, hello *pb.Hello) *link {
	l := &link{c: c, slots: hello.GetSlots(), busy: map[string]uint32{}, calls: map[uint64]*remoteCall{},
		sent: map[sched.FitID]wire.Task{}, posted: make(chan struct{}, 1), left: make(chan struct{})}
	c.update(func(now time.Duration) {
		l.id, l.record = sched.WorkerID(c.newID()), c.recordFor(name)
		l.record.Threads, l.record.State = int(hello.GetThreads()), string(sched.Working)
		l.log = c.config.Log.With(zap.String("worker", l.record.Name))
		c.links[l.id] = l
		c.sched.Join(l.id, l.record.Threads, now)
		l.post(&pb.JoinResponse{Body: &pb.JoinResponse_Welcome{Welcome: &pb.Welcome{}}})
		if c.dismissing {
			l.dismiss()
		}
		if !c.quorate && len(c.links) >= c.config.MinWorkers {
			c.quorate = true
			close(c.quorum)
		}
		c.assignCalls()
		l.log.Info("worker joined", zap.Int("threads", l.record.Threads), zap.Int("workers", len(c.links)))
	})
	return l
}

func (c *Coordinator) leave(l *link, why error) {
	c.update(func(time.Duration) {
		delete(c.links, l.id)
		c.sched.Leave(l.id)
		l.record.State, l.record.Lanes, l.record.CachedBytes = string(sched.Gone), 0, 0
		for _, lost := range l.calls {
			lost.done <- answer{err: call.ErrLost}
		}
		for _, s := range c.sessions {
			s.giveUpIfHopeless()
		}
		close(l.left)
		select {
		case <-c.stopped:
		default:
			if !c.dismissing {
				l.log.Warn("worker lost", zap.Int("workers", len(c.links)), zap.Error(why))
			}
		}
	})
}

func (l *link) noteState(state sched.State, now time.Duration) {
	if l.record.State == string(state) {
		return
	}
	if l.record.State = string(state); state != sched.Working && now >= l.quietUntil {
		l.quietUntil = now + remindEvery
		l.log.Warn("worker is " + string(state) + ": its lanes go to others until it catches up")
	}
}

func (l *link) post(message *pb.JoinResponse, payload ...[]byte) {
	l.outbox = append(l.outbox, letter{message, payload})
	select {
	case l.posted <- struct{}{}:
	default:
	}
}

func (l *link) dismiss() {
	l.post(&pb.JoinResponse{Body: &pb.JoinResponse_Dismissal{Dismissal: &pb.Dismissal{}}})
}

func (l *link) order(s *session, order sched.Order) {
	last, told := l.sent[s.id]
	if !told {
		l.post(&pb.JoinResponse{Body: &pb.JoinResponse_OpenFit{OpenFit: s.opening}}, s.description)
	}
	message := &pb.Task{Fit: uint64(s.id), Serial: order.Serial}
	for _, span := range order.Spans {
		message.Spans = append(message.Spans, &pb.Span{First: uint32(span.First), Count: uint32(span.Count)})
	}
	l.sent[s.id] = s.find(order.Serial).packed
	payload := l.sent[s.id].Message(message, last)
	for _, part := range payload {
		l.c.totals.TaskBytes += int64(len(part))
	}
	l.post(&pb.JoinResponse{Body: &pb.JoinResponse_Task{Task: message}}, payload...)
}

// sendAll is the stream's one sender. If it fails, so does receiveAll.
func (l *link) sendAll(stream pb.CoordinatorService_JoinServer) {
	for {
		select {
		case <-l.posted:
		case <-l.left:
			return
		}
		l.c.mu.Lock()
		letters := l.outbox
		l.outbox = nil
		l.c.mu.Unlock()
		for _, letter := range letters {
			err := wire.Cut(letter.payload, func(piece []byte, last bool) error {
				if !last {
					return stream.Send(&pb.JoinResponse{Payload: piece})
				}
				letter.message.Payload = piece
				return stream.Send(letter.message)
			})
			if err != nil {
				return
			}
		}
	}
}

// receiveAll returns when the stream ends, or brings something that no sound worker would send.
func (l *link) receiveAll(stream pb.CoordinatorService_JoinServer) error {
	var pieces wire.Pieces
	for {
		message, err := stream.Recv()
		if err != nil {
			return err
		}
		l.c.update(func(now time.Duration) {
			l.c.sched.Heard(l.id, now)
			if err = pieces.Add(message.GetPayload(), l.c.maxPayload); err == nil && message.GetBody() != nil {
				err = l.receive(message, pieces.Take(), now)
			}
		})
		if err != nil {
			return err
		}
	}
}

func (l *link) receive(message *pb.JoinRequest, payload []byte, now time.Duration) error {
	switch body := message.GetBody().(type) {
	case *pb.JoinRequest_Heartbeat:
		l.record.CachedBytes = int64(body.Heartbeat.GetCachedBytes())
		if body.Heartbeat.GetFetching() {
			l.c.sched.Fetching(l.id, now)
		}
	case *pb.JoinRequest_Result:
		// The results of a fit that has closed may still be on their way.
		if s := l.c.sessions[sched.FitID(body.Result.GetFit())]; s != nil {
			return s.accept(l, body.Result, payload, now)
		}
	case *pb.JoinRequest_Refusal:
		if s := l.c.sessions[sched.FitID(body.Refusal.GetFit())]; s != nil {
			s.refusedBy(l, printable(body.Refusal.GetReason(), 2000))
		}
	case *pb.JoinRequest_Reply:
		return l.replied(body.Reply, payload)
	default:
		return errors.New("a worker says Hello only once")
	}
	return nil
}
