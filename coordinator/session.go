package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.uber.org/zap"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

// session is one fit's work.Session.
type session struct {
	c           *Coordinator
	id          sched.FitID
	fit         *work.Fit
	opening     *pb.OpenFit
	description []byte
	// failed ends with the reason why the fit cannot go on.
	failed context.Context
	fail   context.CancelCauseFunc

	// These belong to the fit's goroutine.
	last      wire.Task
	tree      work.Tree
	total     work.Sums
	accounted time.Time

	// These are under the coordinator's lock.
	queue      []*pending
	refusal    string
	idleBefore time.Duration
}

// pending is a task that has not been collected.
type pending struct {
	serial  uint64
	task    *work.Task
	packed  wire.Task
	length  int
	results map[sched.Span][]byte
	busy    map[sched.WorkerID]time.Duration
	done    chan struct{}
}

// Open implements work.Evaluator.
func (c *Coordinator) Open(ctx context.Context, fit *work.Fit) (work.Session, error) {
	if err := fit.Validate(); err != nil {
		return nil, err
	}
	s := &session{c: c, fit: fit}
	var err error
	if s.opening, s.description, err = wire.PackFit(ctx, fit); err != nil {
		return nil, err
	}
	if err := c.Await(ctx); err != nil {
		return nil, err
	}
	s.failed, s.fail = context.WithCancelCause(context.Background())
	c.update(func(time.Duration) {
		s.opening.Fit = c.newID()
		s.id, s.idleBefore, s.accounted = sched.FitID(s.opening.Fit), c.idle, time.Now()
		c.sessions[s.id] = s
		c.sched.Open(s.id, fit.Lanes)
	})
	return s, nil
}

func (s *session) Submit(task *work.Task) {
	err := s.fit.Check(task)
	if err == nil {
		s.last, err = wire.PackTask(task, s.last)
	}
	if err != nil {
		s.fail(err)
		return
	}
	p := &pending{task: task, packed: s.last, length: s.fit.SumsLen(task),
		results: map[sched.Span][]byte{}, busy: map[sched.WorkerID]time.Duration{}, done: make(chan struct{})}
	s.c.update(func(time.Duration) {
		p.serial, s.queue = s.c.newID(), append(s.queue, p)
		s.c.maxPayload = max(s.c.maxPayload, wire.SumsBytes(p.length, task.Coarse))
		s.c.sched.Submit(s.id, p.serial)
	})
}

func (s *session) Collect(ctx context.Context) (work.Sums, error) {
	if err := errors.Join(ctx.Err(), context.Cause(s.failed)); err != nil {
		return nil, err
	}
	// Only this goroutine changes the queue.
	p, asked := s.queue[0], time.Now()
	select {
	case <-p.done:
	case <-s.failed.Done():
		return nil, context.Cause(s.failed)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	s.c.update(func(time.Duration) {
		s.queue = slices.Delete(s.queue, 0, 1)
		s.account(p, asked)
	})
	s.total = work.Resize(s.total, p.length)
	return s.total, s.tree.Sum(p.task, 0, s.fit.Lanes, s.total, p.unpack)
}

// unpack fills in a subtree that a worker has added. The results cover every lane, some of them perhaps twice.
func (p *pending) unpack(first, count int, sums work.Sums) (bool, error) {
	payload, whole := p.results[sched.Span{First: first, Count: count}]
	if whole {
		wire.UnpackSums(sums, payload, p.task.Coarse)
	}
	return whole, nil
}

func (s *session) account(p *pending, asked time.Time) {
	now, totals := time.Now(), &s.c.totals
	var slowest time.Duration
	for _, busy := range p.busy {
		totals.ComputeSeconds += busy.Seconds() / float64(len(p.busy))
		slowest = max(slowest, busy)
	}
	totals.Tasks++
	totals.SlowestSeconds += slowest.Seconds()
	totals.BlockedSeconds += now.Sub(asked).Seconds()
	totals.OpenSeconds += now.Sub(s.accounted).Seconds()
	s.accounted = now
}

func (s *session) Idle() time.Duration {
	s.c.mu.Lock()
	defer s.c.mu.Unlock()
	return s.c.idle - s.idleBefore
}

func (s *session) Close() {
	s.fail(nil)
	s.c.update(func(time.Duration) {
		delete(s.c.sessions, s.id)
		s.c.sched.Close(s.id)
		for _, l := range s.c.links {
			if _, told := l.sent[s.id]; told {
				delete(l.sent, s.id)
				l.post(&pb.JoinResponse{Body: &pb.JoinResponse_CloseFit{CloseFit: &pb.CloseFit{Fit: uint64(s.id)}}})
			}
		}
	})
}

func (s *session) find(serial uint64) *pending {
	for _, p := range s.queue {
		if p.serial == serial {
			return p
		}
	}
	return nil
}

func (s *session) accept(l *link, result *pb.Result, payload []byte, now time.Duration) error {
	p, span := s.find(result.GetSerial()), sched.Span{First: int(result.GetSpan().GetFirst()), Count: int(result.GetSpan().GetCount())}
	if p != nil && len(payload) != wire.SumsBytes(p.length, p.task.Coarse) {
		return fmt.Errorf("a result of %d bytes does not suit its task", len(payload))
	}
	s.c.totals.ResultBytes += int64(len(payload))
	busy, fetching := time.Duration(max(result.GetComputeNanos(), 0)), time.Duration(max(result.GetFetchNanos(), 0))
	verdict := s.c.sched.Result(l.id, s.id, result.GetSerial(), span, sched.Timing{Fetching: fetching, Computing: busy}, now)
	if verdict == sched.Unasked {
		return errors.New("a result was not asked for")
	}
	if p == nil {
		return nil
	}
	l.record.BusySeconds += busy.Seconds()
	for lane := span.First; lane < span.First+span.Count; lane++ {
		l.record.Rows += int64(shard.Rows * s.fit.Draws(p.task, lane))
	}
	if verdict != sched.Late {
		p.results[span] = payload
		p.busy[l.id] += busy
	}
	if verdict == sched.Last {
		close(p.done)
	}
	return nil
}

func (s *session) refusedBy(l *link, reason string) {
	l.log.Warn("worker cannot compute a fit", zap.String("reason", reason))
	s.refusal = reason
	s.c.sched.Refuse(l.id, s.id)
	s.giveUpIfHopeless()
}

func (s *session) giveUpIfHopeless() {
	if s.c.sched.Hopeless(s.id) {
		s.fail(fmt.Errorf("no worker can compute the fit: %s", s.refusal))
	}
}
