// Package pool shares short jobs among threads that persist. A round lasts well under a
// millisecond, which is too short to start goroutines for, or to sleep between.
package pool

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// patience is how long a thread spins for the next job before it sleeps.
const patience = 100 * time.Microsecond

// Job is work in independent parts. No two calls at one time have the same thread.
type Job interface {
	Do(thread, part int)
}

// Pool is a set of threads. The caller of Run is thread 0.
type Pool struct {
	wake    []chan struct{}
	stopped sync.WaitGroup
	busy    sync.Mutex

	job   Job
	taken []atomic.Bool
	// turn is odd while a job is on offer. Helpers touch job and taken only while counted in inside.
	turn   atomic.Uint64
	inside atomic.Int32
}

// New starts a pool of the given size.
func New(threads int) *Pool {
	p := &Pool{wake: make([]chan struct{}, max(threads, 1)-1)}
	for i := range p.wake {
		p.wake[i] = make(chan struct{}, 1)
		p.stopped.Go(func() { p.help(i+1, p.wake[i]) })
	}
	return p
}

// Size is the number of threads.
func (p *Pool) Size() int { return len(p.wake) + 1 }

// Close ends the threads.
func (p *Pool) Close() {
	for _, wake := range p.wake {
		close(wake)
	}
	p.stopped.Wait()
}

// Run does every part of job and returns. If the pool is at work for another caller,
// this caller does all the parts itself.
func (p *Pool) Run(job Job, parts int) {
	if parts < 2 || len(p.wake) == 0 || !p.busy.TryLock() {
		for part := range parts {
			job.Do(0, part)
		}
		return
	}
	defer p.busy.Unlock()
	if cap(p.taken) < parts {
		p.taken = make([]atomic.Bool, parts)
	}
	p.job, p.taken = job, p.taken[:parts]
	clear(p.taken)
	p.turn.Add(1)
	for _, wake := range p.wake[:min(len(p.wake), parts-1)] {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	p.work(0)
	p.turn.Add(1)
	for !spin(func() bool { return p.inside.Load() == 0 }) {
		runtime.Gosched()
	}
}

// work starts each thread at its own share, so that a part tends to stay in one core's cache.
func (p *Pool) work(thread int) {
	parts := len(p.taken)
	first := thread * max(parts, p.Size()) / p.Size()
	for i := range parts {
		if part := (first + i) % parts; !p.taken[part].Swap(true) {
			p.job.Do(thread, part)
		}
	}
}

func (p *Pool) help(thread int, wake <-chan struct{}) {
	var served uint64
	offered := func() bool { turn := p.turn.Load(); return turn%2 == 1 && turn != served }
	for range wake {
		for spin(offered) {
			p.inside.Add(1)
			if turn := p.turn.Load(); turn%2 == 1 {
				served = turn
				p.work(thread)
			}
			p.inside.Add(-1)
		}
	}
}

// spin reports whether ready came true within patience.
func spin(ready func() bool) bool {
	for start := time.Now(); !ready(); {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}
