package pool

import (
	"sync"
	"testing"

	"go.uber.org/goleak"
)

// tally is unguarded, so the race detector also checks that threads and parts are never shared.
type tally struct{ parts, threads []int }

func (t *tally) Do(thread, part int) {
	t.parts[part]++
	t.threads[thread]++
}

func TestEveryPartRunsOnceWithCallersCompeting(t *testing.T) {
	defer goleak.VerifyNone(t)
	for _, threads := range []int{1, 2, 5} {
		p := New(threads)
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() {
				for run := range 300 {
					job := &tally{make([]int, run%11), make([]int, threads)}
					p.Run(job, len(job.parts))
					for part, count := range job.parts {
						if count != 1 {
							t.Errorf("part %d of %d ran %d times", part, len(job.parts), count)
						}
					}
				}
			})
		}
		callers.Wait()
		p.Close()
	}
}
