package coordinator

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/pkg/call"
	pb "example.com/sounder/proto/sounder/v1"
)

type remoteCall struct {
	id      uint64
	handler string
	request []byte
	// link is nil until the call has a slot.
	link *link
	done chan answer
}

type answer struct {
	reply []byte
	err   error
}

// Call implements call.Caller.
func (c *Coordinator) Call(ctx context.Context, handler string, request []byte) ([]byte, error) {
	if len(request) > call.MaxBytes {
		return nil, fmt.Errorf("a request of %d bytes is over the limit of %d", len(request), call.MaxBytes)
	}
	if err := errors.Join(ctx.Err(), c.Await(ctx)); err != nil {
		return nil, err
	}
	r := &remoteCall{handler: handler, request: slices.Clone(request), done: make(chan answer, 1)}
	c.update(func(time.Duration) {
		r.id, c.callers = c.newID(), append(c.callers, r)
		c.assignCalls()
	})
	select {
	case a := <-r.done:
		return a.reply, a.err
	case <-ctx.Done():
	}
	c.update(func(time.Duration) {
		c.callers = slices.DeleteFunc(c.callers, func(other *remoteCall) bool { return other == r })
		// The slot stays taken until the worker replies.
		if r.link != nil {
			r.link.post(&pb.JoinResponse{Body: &pb.JoinResponse_CancelCall{CancelCall: &pb.CancelCall{Call: r.id}}})
		}
	})
	return nil, ctx.Err()
}

// Slots implements call.Caller.
func (c *Coordinator) Slots(handler string) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.slots(handler)
}

func (c *Coordinator) slots(handler string) (total int) {
	for _, l := range c.links {
		total += int(l.slots[handler])
	}
	return total
}

// assignCalls gives each waiting call to the worker with most free slots for it.
func (c *Coordinator) assignCalls() {
	c.callers = slices.DeleteFunc(c.callers, func(r *remoteCall) bool {
		var most uint32
		for id, l := range c.links {
			if free := l.slots[r.handler] - l.busy[r.handler]; free > most && c.sched.State(id) != sched.Silent {
				r.link, most = l, free
			}
		}
		if r.link == nil {
			return false
		}
		r.link.calls[r.id] = r
		r.link.busy[r.handler]++
		r.link.post(&pb.JoinResponse{Body: &pb.JoinResponse_Call{Call: &pb.Call{Call: r.id, Handler: r.handler}}}, r.request)
		return true
	})
}

func (l *link) replied(reply *pb.Reply, payload []byte) error {
	r := l.calls[reply.GetCall()]
	if r == nil {
		return errors.New("a reply was not asked for")
	}
	delete(l.calls, r.id)
	l.busy[r.handler]--
	l.record.Calls++
	if reply.GetFailed() {
		r.done <- answer{err: errors.New(printable(string(payload), 4000))}
	} else {
		r.done <- answer{reply: payload}
	}
	l.c.assignCalls()
	return nil
}
