// Package sched decides which worker computes which lanes. It is a pure state machine: events and
// the time go in, orders come out, and it has no clock, socket or goroutine.
//
// Each fit has a plan, which shares its lanes among the workers by their measured speed and changes
// as little as it can, since moving a lane means moving its data. The lanes of a worker that falls
// silent or far behind are ordered again from others, and whichever answer comes first counts.
package sched

import (
	"slices"
	"time"
)

// WorkerID is chosen by the caller, and never used twice.
type WorkerID uint64

// FitID is chosen likewise.
type FitID uint64

// Span is an aligned subtree of lanes: Count is a power of two that divides First.
type Span struct{ First, Count int }

// Order tells a worker to compute some spans of a task.
type Order struct {
	Worker WorkerID
	Fit    FitID
	Serial uint64
	Spans  []Span
}

// Scheduler is the state machine. The zero value has no workers and no fits.
// After any event, Orders returns what is to be sent.
type Scheduler struct {
	// Both are in order of arrival, so that every decision can be repeated.
	workers []*worker
	fits    []*fit
	byID    map[WorkerID]*worker
	// unsettled says that some lane may need ordering.
	unsettled bool
	balanced  time.Duration
}

type fit struct {
	id FitID
	// plan holds each lane's worker, or nil.
	plan []*worker
	// stale says that the workers have changed since the plan was made.
	stale bool
	// doubts counts the checks in a row that have found a better plan.
	doubts  int
	refused map[*worker]bool
	tasks   []*task
}

type task struct {
	fit    *fit
	serial uint64
	// ordered holds who was last asked for each lane, or nil.
	ordered []*worker
	done    []bool
	left    int
	// cost is the seconds that a lane takes at speed 1, or 0 until some worker has finished its part.
	// effort is the same without the wire.
	cost, effort float64
}

// Open adds a fit with a power of two of lanes.
func (s *Scheduler) Open(id FitID, lanes int) {
	s.fits = append(s.fits, &fit{id: id, plan: make([]*worker, lanes), stale: true, refused: map[*worker]bool{}})
}

// Close forgets a fit, and all that is owed for it.
func (s *Scheduler) Close(id FitID) {
	closed := s.fit(id)
	s.fits = slices.DeleteFunc(s.fits, func(f *fit) bool { return f == closed })
	for _, w := range s.workers {
		w.forgive(closed)
	}
}

// Submit adds a task to an open fit.
func (s *Scheduler) Submit(id FitID, serial uint64) {
	f := s.fit(id)
	lanes := len(f.plan)
	f.tasks = append(f.tasks, &task{fit: f, serial: serial, ordered: make([]*worker, lanes), done: make([]bool, lanes), left: lanes})
	s.unsettled = true
}

// Refuse records that a worker will compute no more of an open fit.
func (s *Scheduler) Refuse(worker WorkerID, id FitID) {
	w, f := s.byID[worker], s.fit(id)
	f.refused[w] = true
	w.forgive(f)
	s.changed()
}

// Hopeless reports whether there are workers, and all of them have refused the fit.
func (s *Scheduler) Hopeless(id FitID) bool {
	return len(s.workers) > 0 && len(s.fit(id).refused) == len(s.workers)
}

// Verdict says what to do with a result.
type Verdict int

const (
	// Fresh is a result that holds lanes which were still missing.
	Fresh Verdict = iota
	// Last is a fresh result that completes its task.
	Last
	// Late is a duplicate.
	Late
	// Unasked is a result that the worker did not owe.
	Unasked
)

// Timing is a worker's own account of its time on a span.
type Timing struct{ Fetching, Computing time.Duration }

// Result records a span's arrival.
func (s *Scheduler) Result(worker WorkerID, id FitID, serial uint64, span Span, timing Timing, now time.Duration) Verdict {
	t := s.byID[worker].settle(id, serial, span, timing, now)
	if t == nil {
		return Unasked
	}
	s.Heard(worker, now)
	before := t.left
	for lane := span.First; lane < span.First+span.Count; lane++ {
		if !t.done[lane] {
			t.done[lane] = true
			t.left--
		}
	}
	if t.left == before {
		return Late
	}
	if t.left == 0 {
		t.fit.tasks = slices.DeleteFunc(t.fit.tasks, func(other *task) bool { return other == t })
		return Last
	}
	return Fresh
}

// Orders returns what the events so far call for. A worker gets a fit's tasks oldest first.
func (s *Scheduler) Orders(now time.Duration) []Order {
	if !s.unsettled {
		return nil
	}
	s.unsettled = false
	var orders []Order
	for _, f := range s.fits {
		if f.stale && len(f.tasks) > 0 {
			s.replan(f)
		}
		for _, t := range f.tasks {
			orders = t.order(orders, now)
		}
	}
	return orders
}

// order asks for each missing lane that no sound worker owes.
func (t *task) order(orders []Order, now time.Duration) []Order {
	wanted := make([]*worker, len(t.ordered))
	for lane, w := range t.ordered {
		if !t.done[lane] && !t.fit.suits(w) {
			wanted[lane] = t.fit.plan[lane]
		}
	}
	places := map[*worker]int{}
	for first := 0; first < len(wanted); {
		w, span := wanted[first], spanAt(wanted, first)
		first += span.Count
		if w == nil {
			continue
		}
		fill(t.ordered, span, w)
		if _, seen := places[w]; !seen {
			places[w] = len(orders)
			orders = append(orders, Order{Worker: w.id, Fit: t.fit.id, Serial: t.serial})
		}
		orders[places[w]].Spans = append(orders[places[w]].Spans, span)
	}
	for w, place := range places {
		w.owe(t, orders[place].Spans, now)
	}
	return orders
}

// spanAt returns the largest span from first whose lanes all have the same worker.
func spanAt(lanes []*worker, first int) Span {
	differs := func(w *worker) bool { return w != lanes[first] }
	count := 1
	for first%(2*count) == 0 && first+2*count <= len(lanes) && !slices.ContainsFunc(lanes[first+count:first+2*count], differs) {
		count *= 2
	}
	return Span{first, count}
}

func fill(lanes []*worker, span Span, w *worker) {
	for i := range span.Count {
		lanes[span.First+i] = w
	}
}

func (f *fit) suits(w *worker) bool { return w != nil && w.state == Working && !f.refused[w] }

func (s *Scheduler) fit(id FitID) *fit {
	return s.fits[slices.IndexFunc(s.fits, func(f *fit) bool { return f.id == id })]
}

func (s *Scheduler) changed() {
	s.unsettled = true
	for _, f := range s.fits {
		f.stale = true
	}
}
