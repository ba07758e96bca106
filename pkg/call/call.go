// Package call is the interface to work on other machines that is not a pure task, such as asking
// an oracle. A call runs at most once, and only in a handler that the worker itself installed.
package call

import (
	"context"
	"errors"
)

// MaxBytes bounds a request, and its reply.
const MaxBytes = 64 << 20

// ErrLost is returned for a call whose worker went away. The call may or may not have run.
var ErrLost = errors.New("the worker was lost before it replied")

// Caller reaches the workers' handlers. It is safe for concurrent use.
type Caller interface {
	// Call waits for a free slot on a worker that has the handler, and returns its reply or its error.
	// Ending ctx ends the handler's context too.
	Call(ctx context.Context, handler string, request []byte) ([]byte, error)
	// Slots is how many calls the workers now connected can serve at a time.
	Slots(handler string) int
}

// Handler serves one kind of call on a worker.
type Handler struct {
	// Slots is how many calls Serve is given at a time.
	Slots int
	Serve func(ctx context.Context, request []byte) ([]byte, error)
}
