package sched

import (
	"container/heap"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// world is a cluster in simulated time, with one fit that keeps two tasks in flight.
type world struct {
	t *testing.T
	Scheduler
	random   *rand.Rand
	now      time.Duration
	events   events
	machines []*machine
	lanes    int
	// missing holds the lanes that each task in flight still lacks.
	missing   map[uint64]map[int]bool
	submitted uint64
	// finished holds when each task was completed.
	finished []time.Duration
	trace    uint64
}

type machine struct {
	id            WorkerID
	perLane, wire time.Duration
	freeAt, thaw  time.Duration
	dead          bool
}

type event struct {
	at time.Duration
	do func()
}

type events []event

func (e events) Len() int           { return len(e) }
func (e events) Less(i, j int) bool { return e[i].at < e[j].at }
func (e events) Swap(i, j int)      { e[i], e[j] = e[j], e[i] }
func (e *events) Push(x any)        { *e = append(*e, x.(event)) }
func (e *events) Pop() any {
	last := (*e)[len(*e)-1]
	*e = (*e)[:len(*e)-1]
	return last
}

func newWorld(t *testing.T, seed uint64, workers, lanes int) *world {
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 0)), lanes: lanes, missing: map[uint64]map[int]bool{}}
	w.Open(1, lanes)
	for range workers {
		w.add()
	}
	w.every(100*time.Millisecond, func() {
		for _, m := range w.machines {
			if w.now >= m.thaw {
				w.Heard(m.id, w.now)
			}
		}
		w.Tick(w.now)
	})
	w.submit()
	w.submit()
	return w
}

func (w *world) at(when time.Duration, do func()) { heap.Push(&w.events, event{when, do}) }

func (w *world) every(period time.Duration, do func()) {
	w.at(w.now+period, func() { do(); w.every(period, do) })
}

// add brings in a machine whose speed, which the scheduler is not told, is one of a fourfold range.
func (w *world) add() {
	m := &machine{id: WorkerID(w.random.Uint64()), perLane: time.Duration(10+w.random.IntN(31)) * time.Millisecond}
	w.machines = append(w.machines, m)
	w.Join(m.id, 1, w.now)
}

func (w *world) submit() {
	w.submitted++
	w.missing[w.submitted] = map[int]bool{}
	for lane := range w.lanes {
		w.missing[w.submitted][lane] = true
	}
	w.Submit(1, w.submitted)
}

func (w *world) upset() {
	i := w.random.IntN(len(w.machines))
	switch m := w.machines[i]; w.random.IntN(3) {
	case 0:
		m.thaw = w.now + time.Duration(w.random.IntN(20_000))*time.Millisecond
	case 1:
		m.dead, w.machines = true, slices.Delete(w.machines, i, i+1)
		w.Leave(m.id)
		fallthrough
	default:
		w.add()
	}
}

func (w *world) run(tasks int) {
	for len(w.finished) < tasks {
		for _, order := range w.Orders(w.now) {
			w.carryOut(order)
		}
		next := heap.Pop(&w.events).(event)
		if w.now = next.at; w.now > time.Duration(tasks)*10*time.Second {
			w.t.Fatalf("stuck after %d tasks", len(w.finished))
		}
		next.do()
	}
}

func (w *world) carryOut(order Order) {
	hash := fnv.New64()
	fmt.Fprint(hash, w.trace, w.now, order)
	w.trace = hash.Sum64()
	m := w.machines[slices.IndexFunc(w.machines, func(m *machine) bool { return m.id == order.Worker })]
	for _, span := range order.Spans {
		if span.Count&(span.Count-1) != 0 || span.First%span.Count != 0 || span.First+span.Count > w.lanes {
			w.t.Fatalf("%v is no subtree", span)
		}
		m.freeAt = max(m.freeAt, m.thaw, w.now) + time.Duration(span.Count)*m.perLane + m.wire
		w.at(m.freeAt, func() { w.deliver(m, order.Serial, span) })
	}
}

func (w *world) deliver(m *machine, serial uint64, span Span) {
	if m.dead {
		return
	} else if w.now < m.thaw {
		w.at(m.thaw, func() { w.deliver(m, serial, span) })
		return
	}
	missing, want := w.missing[serial], Late
	for lane := span.First; lane < span.First+span.Count; lane++ {
		if missing[lane] {
			delete(missing, lane)
			if want = Fresh; len(missing) == 0 {
				want = Last
			}
		}
	}
	if got := w.Result(m.id, 1, serial, span, Timing{Computing: time.Duration(span.Count) * m.perLane}, w.now); got != want {
		w.t.Fatalf("task %d, %v: verdict %d, want %d", serial, span, got, want)
	}
	if want == Last {
		delete(w.missing, serial)
		w.finished = append(w.finished, w.now)
		w.submit()
	}
}

// ideal is a task's time if lanes could be cut infinitely fine.
func (w *world) ideal() time.Duration {
	rate := 0.
	for _, m := range w.machines {
		rate += 1 / float64(m.perLane)
	}
	return time.Duration(float64(w.lanes) / rate)
}

func TestAThousandWorkersUnderFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	simulate := func(seed uint64) uint64 {
		w := newWorld(t, seed, 1000, 4096)
		w.every(300*time.Millisecond, w.upset)
		w.run(30)
		for i := 1; i < len(w.finished); i++ {
			if gap := w.finished[i] - w.finished[i-1]; gap > 2*time.Second {
				t.Errorf("seed %d: task %d took %v", seed, i, gap)
			}
		}
		return w.trace
	}
	if first := simulate(1); first != simulate(1) || first == simulate(2) {
		t.Error("the orders are not a function of the events")
	}
}

func TestSmallClustersUnderFaults(t *testing.T) {
	for seed := range uint64(100) {
		w := newWorld(t, seed, 1+int(seed%5), 1<<(seed%6))
		w.every(700*time.Millisecond, w.upset)
		w.run(100)
	}
}

func TestSharesComeToFollowSpeed(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	for _, size := range []struct{ workers, lanes int }{{2, 64}, {3, 64}, {7, 256}, {1000, 4096}} {
		w := newWorld(t, 3, size.workers, size.lanes)
		w.run(60)
		took := (w.finished[59] - w.finished[49]) / 10
		t.Logf("%d workers: %v a task, against an ideal of %v", size.workers, took, w.ideal())
		if took > w.ideal()*13/10 {
			t.Errorf("%d workers take %v a task, and could take %v", size.workers, took, w.ideal())
		}
	}
}

func TestASlowWireMovesNoLanes(t *testing.T) {
	w := newWorld(t, 1, 2, 16)
	for i, m := range w.machines {
		m.perLane, m.wire = time.Duration(2+i)*time.Millisecond, time.Duration(100+100*i)*time.Millisecond
	}
	w.run(100)
	if lanes := w.Lanes()[w.machines[0].id]; lanes != 8 {
		t.Errorf("a worker has %d of 16 lanes, which takes more messages and saves next to nothing", lanes)
	}
}

func TestANewcomerMovesLittleData(t *testing.T) {
	w := newWorld(t, 1, 16, 1024)
	w.run(40)
	before := slices.Clone(w.fit(1).plan)
	w.add()
	w.run(42)
	moved := 0
	for lane, holder := range w.fit(1).plan {
		if holder != before[lane] {
			moved++
		}
	}
	if t.Logf("%d lanes moved", moved); moved == 0 || moved > w.lanes/4 {
		t.Errorf("%d of %d lanes moved to make room for a 17th worker", moved, w.lanes)
	}
}
