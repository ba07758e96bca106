package sched

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const (
	// grains is about how many pieces a fit is cut into for each worker. Finer shares would
	// balance better, but each span of a share sends a whole set of sums.
	grains = 8
	// worthwhile is the share of its time that a new plan must come under to replace a sound one.
	worthwhile = 0.87
	// convincing is how many checks in a row must find that, unless the plan is far out. A busy
	// machine's speed wanders, and each move costs data and more spans.
	convincing = 6
	// alike is the merit within which a worker counts as average. Equal shares have the fewest spans.
	alike = 0.12
)

// share is a worker's part in a fit.
type share struct {
	worker *worker
	speed  float64
	// others is how much of the other fits it has, each fit counting as 1.
	others float64
	// had and lanes count its lanes in the present plan and the next.
	had, lanes int
	// bid is when it would finish with one more grain.
	bid float64
}

func (s *share) finish(lanes, of int) float64 {
	return (s.others + float64(lanes)/float64(of)) / s.speed
}

func (s *Scheduler) replan(f *fit) {
	f.plan, f.stale = place(f.plan, s.shares(f)), false
}

// rebalance replaces a plan if the measured speeds say that it is worth moving data for.
func (s *Scheduler) rebalance(f *fit) {
	if f.stale {
		return
	}
	shares, present, proposed, wired := s.shares(f), 0., 0., 1.
	for _, share := range shares {
		if share.had > 0 {
			present = max(present, share.finish(share.had, len(f.plan)))
			wired = min(wired, share.worker.wired)
		}
		if share.lanes > 0 {
			proposed = max(proposed, share.finish(share.lanes, len(f.plan)))
		}
	}
	// The time on the wire is not saved.
	if proposed += wired * (present - proposed); proposed >= worthwhile*present {
		f.doubts = 0
	} else if f.doubts++; f.doubts >= convincing || proposed < present/2 {
		f.plan, f.doubts = place(f.plan, shares), 0
	}
}

// shares deals out a fit's lanes, a grain at a time, to whoever would then finish first.
func (s *Scheduler) shares(f *fit) []*share {
	shares, total := s.candidates(f), len(f.plan)
	if len(shares) == 0 {
		return nil
	}
	grain := max(total/(grains<<bits.Len(uint(len(shares)-1))), 1)
	raise := func(share *share) {
		share.bid = share.finish(share.lanes+grain, total)
		if share.lanes < share.had {
			share.bid *= 0.98 // A near tie goes to whoever has the data.
		}
	}
	for _, share := range shares {
		raise(share)
	}
	queue := slices.SortedFunc(slices.Values(shares), byBid)
	for range total / grain {
		winner := queue[0]
		winner.lanes += grain
		raise(winner)
		place, _ := slices.BinarySearchFunc(queue[1:], winner, byBid)
		copy(queue, queue[1:place+1])
		queue[place] = winner
	}
	return shares
}

func byBid(a, b *share) int {
	return cmp.Or(cmp.Compare(a.bid, b.bid), cmp.Compare(a.worker.id, b.worker.id))
}

// candidates returns an empty share for each worker that suits the fit.
func (s *Scheduler) candidates(f *fit) []*share {
	var shares []*share
	of := map[*worker]*share{}
	for _, w := range s.workers {
		if f.suits(w) {
			of[w] = &share{worker: w, speed: w.speed()}
			if math.Abs(w.merit) < alike {
				of[w].speed = float64(w.threads)
			}
			shares = append(shares, of[w])
		}
	}
	for _, other := range s.fits {
		for _, w := range other.plan {
			switch share := of[w]; {
			case share == nil:
			case other == f:
				share.had++
			default:
				share.others += 1 / float64(len(other.plan))
			}
		}
	}
	return shares
}

// place gives each worker one span for each binary digit of its share, which is the fewest possible.
// Taken largest first, they always fit. A worker keeps the lanes that it had where it can.
func place(old []*worker, shares []*share) []*worker {
	plan := make([]*worker, len(old))
	for size := len(old); size > 0; size /= 2 {
		wanting, pending := map[*worker]bool{}, map[*worker]bool{}
		for _, share := range shares {
			wanting[share.worker], pending[share.worker] = share.lanes&size != 0, share.lanes%size != 0
		}
		for _, c := range claims(old, plan, size, wanting) {
			if wanting[c.worker] && plan[c.first] == nil {
				fill(plan, Span{c.first, size}, c.worker)
				wanting[c.worker] = false
			}
		}
		free := leastMissed(old, plan, size, pending)
		for _, share := range shares {
			if wanting[share.worker] {
				fill(plan, Span{free[0].first, size}, share.worker)
				free = free[1:]
			}
		}
	}
	return plan
}

// claim counts some lanes of the span that starts at first.
type claim struct {
	worker       *worker
	first, lanes int
}

// claims lists how much of each free span each wanting worker had, most first.
func claims(old, plan []*worker, size int, wanting map[*worker]bool) []claim {
	var found []claim
	for first := 0; first < len(old); first += size {
		start := len(found)
		for _, w := range old[first : first+size] {
			if plan[first] != nil || !wanting[w] {
				continue
			}
			if i := slices.IndexFunc(found[start:], func(c claim) bool { return c.worker == w }); i >= 0 {
				found[start+i].lanes++
			} else {
				found = append(found, claim{w, first, 1})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b claim) int { return b.lanes - a.lanes })
	return found
}

// leastMissed lists the free spans, from those with fewest lanes that a pending worker could keep.
func leastMissed(old, plan []*worker, size int, pending map[*worker]bool) []claim {
	var free []claim
	for first := 0; first < len(old); first += size {
		if plan[first] != nil {
			continue
		}
		c := claim{first: first}
		for _, w := range old[first : first+size] {
			if pending[w] {
				c.lanes++
			}
		}
		free = append(free, c)
	}
	slices.SortStableFunc(free, func(a, b claim) int { return a.lanes - b.lanes })
	return free
}
