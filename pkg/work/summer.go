package work

import (
	"errors"
	"fmt"
	"math/bits"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/internal/pool"
)

// Summer computes subtrees of one fit's lanes on a set of threads. It is for one goroutine.
type Summer struct {
	pool    *pool.Pool
	fit     *Fit
	threads []summerThread

	task         *Task
	first, share int
	parts        []Sums
	errs         []error
}

type summerThread struct {
	lane *lane
	tree Tree
}

// Summer returns a Summer for a fit that has passed Validate.
func (t *Threads) Summer(fit *Fit) *Summer {
	return &Summer{pool: t.Pool, fit: fit, threads: make([]summerThread, t.Size())}
}

// Sum returns a task's sums over count lanes from first. count is a power of two that divides first.
// The sums are valid until the next call.
func (s *Summer) Sum(task *Task, first, count int) (Sums, error) {
	if err := s.fit.Check(task); err != nil {
		return nil, err
	}
	if err := s.fit.CheckSpan(first, count); err != nil {
		return nil, err
	}
	parts := min(count, partsFor(s.pool.Size()))
	for len(s.parts) < parts {
		s.parts, s.errs = append(s.parts, nil), append(s.errs, nil)
	}
	s.task, s.first, s.share, s.parts, s.errs = task, first, count/parts, s.parts[:parts], s.errs[:parts]
	s.pool.Run((*subtrees)(s), parts)
	if err := errors.Join(s.errs...); err != nil {
		return nil, err
	}
	s.join()
	if body := s.parts[0].Body(); count == 1 && task.Coarse {
		kernel.Coarsen(body, body)
	}
	return s.parts[0], nil
}

// CheckSpan refuses lanes that are not a whole subtree.
func (s *Spec) CheckSpan(first, count int) error {
	if bits.OnesCount(uint(count)) != 1 || first < 0 || first%count != 0 || first >= s.Lanes || count > s.Lanes {
		return fmt.Errorf("%d lanes from %d are no subtree of %d", count, first, s.Lanes)
	}
	return nil
}

// partsFor cuts the tree finer when the threads cannot share it evenly.
func partsFor(threads int) int {
	if bits.OnesCount(uint(threads)) == 1 {
		return threads
	}
	return 2 << bits.Len(uint(threads))
}

type subtrees Summer

func (j *subtrees) Do(thread, part int) {
	s, t := (*Summer)(j), &j.threads[thread]
	if t.lane == nil {
		t.lane = newLane(s.fit)
	}
	s.parts[part] = Resize(s.parts[part], s.fit.SumsLen(s.task))
	s.errs[part] = t.tree.Sum(s.task, s.first+part*s.share, s.share, s.parts[part], func(first, count int, sums Sums) (bool, error) {
		if count > 1 {
			return false, nil
		}
		return true, t.lane.sum(s.task, first, sums)
	})
}

// stripLen is how much of the body a thread joins at a time.
const stripLen = 4096

// join adds the top of the tree, leaving the total in the first part.
func (s *Summer) join() {
	if len(s.parts) > 1 {
		s.pool.Run((*strips)(s), len(s.parts[0].Body())/stripLen+1)
	}
}

type strips Summer

func (s *strips) Do(_, strip int) {
	from := HeadLen + strip*stripLen
	to := min(from+stripLen, len(s.parts[0]))
	for step := 1; step < len(s.parts); step *= 2 {
		for i := 0; i < len(s.parts); i += 2 * step {
			left, right := s.parts[i], s.parts[i+step]
			if strip == 0 {
				addHeads(left, left, right)
			}
			s.task.addBodies(left[from:to], left[from:to], right[from:to])
		}
	}
}
