// Package pipeline works on a stream's items in parallel while keeping their order.
package pipeline

import (
	"errors"
	"runtime"
)

var errStopped = errors.New("the pipeline has stopped")

// Run passes each item that produce emits through work, on any core, and then to consume, in order and on
// the caller's goroutine. Only a few items are in flight at once. The error returned is the earliest in
// the stream, whatever the timing, and every goroutine has ended by then.
func Run[T any](produce func(emit func(T) error) error, work, consume func(T) error) error {
	return RunWide(runtime.GOMAXPROCS(0), produce, work, consume)
}

// RunWide is Run with about this many items in flight, for work that is done elsewhere.
func RunWide[T any](width int, produce func(emit func(T) error) error, work, consume func(T) error) error {
	type job struct {
		item T
		done chan error
	}
	jobs := make(chan job, width)
	stop := make(chan struct{})
	var produceErr error
	go func() {
		defer close(jobs)
		produceErr = produce(func(item T) error {
			select {
			case <-stop:
				return errStopped
			default:
			}
			j := job{item, make(chan error, 1)}
			go func() { j.done <- work(item) }()
			jobs <- j
			return nil
		})
	}()
	var first error
	for j := range jobs {
		err := <-j.done
		if first != nil {
			continue
		}
		if first = err; first == nil {
			first = consume(j.item)
		}
		if first != nil {
			close(stop)
		}
	}
	if first != nil {
		return first
	}
	return produceErr
}
