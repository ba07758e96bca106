package sched

import (
	"math"
	"slices"
	"time"
)

const (
	// Silence is how long a worker may go unheard before its lanes go to others.
	Silence = time.Second
	// A worker is behind once it has taken lateFactor times as long as expected, and at least minLate.
	lateFactor = 4
	minLate    = 500 * time.Millisecond
	// balanceEvery is how often plans are checked against the measured speeds.
	balanceEvery = 250 * time.Millisecond
	// memory is about how much of a worker's recent work its speed is judged on.
	memory = 500 * time.Millisecond
	// pardon is about how long an unused worker takes to lose a name for slowness, and be tried again.
	pardon = 30 * time.Second
)

// State says whether a worker is given lanes.
type State string

// The states. A worker that is silent or behind works again once it has delivered all that it owes.
const (
	Working State = "working"
	Silent  State = "silent"
	Behind  State = "behind"
	Gone    State = "gone"
)

type worker struct {
	id      WorkerID
	threads int
	state   State
	// merit is the logarithm of its speed for each thread, against that of the other workers.
	merit float64
	// wired is the share of its time that goes on the wire and not on computing.
	wired float64
	debts []*debt
	heard time.Duration
	// since is when it could start on the debt in hand.
	since time.Duration
	// fetched is when it was last known to be fetching data.
	fetched time.Duration
}

// debt is what a worker has yet to deliver of one order.
type debt struct {
	task  *task
	spans []Span
	lanes int
	Timing
}

// Join adds a worker.
func (s *Scheduler) Join(id WorkerID, threads int, now time.Duration) {
	if s.byID == nil {
		s.byID = map[WorkerID]*worker{}
	}
	w := &worker{id: id, threads: threads, state: Working, heard: now}
	s.workers, s.byID[id] = append(s.workers, w), w
	s.changed()
}

// Leave removes a worker.
func (s *Scheduler) Leave(id WorkerID) {
	gone := s.byID[id]
	gone.state, gone.debts = Gone, nil
	delete(s.byID, id)
	s.workers = slices.DeleteFunc(s.workers, func(w *worker) bool { return w == gone })
	for _, f := range s.fits {
		delete(f.refused, gone)
	}
	s.changed()
}

// Heard records a sign of life.
func (s *Scheduler) Heard(id WorkerID, now time.Duration) {
	w := s.byID[id]
	w.heard = now
	switch {
	case w.state == Working:
	case len(w.debts) > 0:
		w.state = Behind
	default:
		w.state = Working
		s.changed()
	}
}

// Fetching excuses a worker's time so far. To move its lanes would only mean more fetching.
func (s *Scheduler) Fetching(id WorkerID, now time.Duration) { s.byID[id].fetched = now }

// Tick lets time pass. It should be called several times in each Silence.
func (s *Scheduler) Tick(now time.Duration) {
	for _, w := range s.workers {
		was := w.state
		if now-w.heard > Silence {
			w.state = Silent
		} else if w.overdue(now) {
			w.state = Behind
		}
		if was == Working && w.state != Working {
			s.changed()
		}
	}
	if now-s.balanced >= balanceEvery {
		s.level(now - s.balanced)
		s.balanced = now
		for _, f := range s.fits {
			s.rebalance(f)
		}
	}
}

// State returns a worker's state.
func (s *Scheduler) State(id WorkerID) State {
	if w := s.byID[id]; w != nil {
		return w.state
	}
	return Gone
}

// Lanes returns how many lanes, of all fits, are planned for each worker.
func (s *Scheduler) Lanes() map[WorkerID]int {
	lanes := map[WorkerID]int{}
	for _, f := range s.fits {
		for _, w := range f.plan {
			if f.suits(w) {
				lanes[w.id]++
			}
		}
	}
	return lanes
}

// Deserted reports whether no worker has been heard from lately.
func (s *Scheduler) Deserted() bool {
	return !slices.ContainsFunc(s.workers, func(w *worker) bool { return w.state != Silent })
}

// level keeps the mean merit at 0, which is what a newcomer starts with.
func (s *Scheduler) level(passed time.Duration) {
	mean, lanes := 0., s.Lanes()
	for _, w := range s.workers {
		if lanes[w.id] == 0 {
			w.merit *= math.Exp(-float64(passed) / float64(pardon))
		}
		mean += w.merit / float64(len(s.workers))
	}
	for _, w := range s.workers {
		w.merit -= mean
	}
}

func (w *worker) speed() float64 { return float64(w.threads) * math.Exp(w.merit) }

func (w *worker) owe(t *task, spans []Span, now time.Duration) {
	if len(w.debts) == 0 {
		w.since = now
	}
	d := &debt{task: t, spans: slices.Clone(spans)}
	for _, span := range spans {
		d.lanes += span.Count
	}
	w.debts = append(w.debts, d)
}

func (w *worker) forgive(f *fit) {
	w.debts = slices.DeleteFunc(w.debts, func(d *debt) bool { return d.task.fit == f })
}

// settle strikes a span off the worker's debts, and returns its task, or nil if it was not owed.
func (w *worker) settle(id FitID, serial uint64, span Span, timing Timing, now time.Duration) *task {
	for i, d := range w.debts {
		place := slices.Index(d.spans, span)
		if d.task.fit.id != id || d.task.serial != serial || place < 0 {
			continue
		}
		d.spans, d.Timing = slices.Delete(d.spans, place, place+1), Timing{d.Fetching + timing.Fetching, d.Computing + timing.Computing}
		if len(d.spans) == 0 {
			w.judge(d, max(now-w.since-d.Fetching, time.Microsecond))
			w.debts, w.since = slices.Delete(w.debts, i, i+1), now
		}
		return d.task
	}
	return nil
}

// judge compares a worker with the first to finish its part of the same task, so that tasks of any
// kind and size can be used. Only computing counts, since fewer lanes would not shorten the wire's time.
func (w *worker) judge(d *debt, took time.Duration) {
	computing := min(max(d.Computing, time.Microsecond), took)
	weight, perLane := float64(took)/float64(took+memory), w.speed()/float64(d.lanes)
	w.wired += weight * (1 - float64(computing)/float64(took) - w.wired)
	effort := computing.Seconds() * perLane
	if d.task.cost == 0 {
		d.task.cost, d.task.effort = took.Seconds()*perLane, effort
		return
	}
	// One pause, however long, says little about the rounds to come.
	w.merit += weight * min(max(math.Log(d.task.effort/effort), -1), 1)
}

// overdue reports whether the worker has taken far longer than others did over the same tasks.
func (w *worker) overdue(now time.Duration) bool {
	taken := now - max(w.since, w.fetched)
	if len(w.debts) == 0 || taken < minLate {
		return false
	}
	expected := 0.
	for i, d := range w.debts {
		if i > 0 && d.task.fit == w.debts[0].task.fit {
			continue // It waits for the first.
		}
		if d.task.cost == 0 {
			return false
		}
		expected += float64(d.lanes) * d.task.cost / w.speed()
	}
	return taken.Seconds() > lateFactor*expected
}
