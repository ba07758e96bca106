package query

import (
	"cmp"
	"maps"
	"slices"

	"example.com/sounder/pkg/internal/kernel"
)

// The penalties form a ladder that falls by thirds from rung 0.
const (
	topPenalty = 2.5
	lastRung   = 11
	// readoutPenalty is the most that the read-out pays. A strong penalty on the hidden weights alone
	// makes a boundary smooth without making it vague.
	readoutPenalty = 0.02
	// reluctance is the share of the loss that each weaker rung must save on classes.
	reluctance = 0.04
)

func (l *lesson) penalty(rung int) float64 {
	if l.plan.Penalty != nil {
		return *l.plan.Penalty
	} else if l.wide() {
		return 0
	}
	return topPenalty * kernel.Pow(3, -float64(rung))
}

// home is the rung to begin at, weak enough to follow the answers closely.
func (l *lesson) home() int {
	if l.classifies() {
		return 4
	}
	return 6
}

// rivals lists the rungs to be tried against one. A strong penalty is always tried against the
// home rung too, since those beside it may be just as blind to a small feature.
func (l *lesson) rivals(rung int) []int {
	if l.plan.Penalty != nil || !l.holdsOut() || l.wide() {
		return []int{rung}
	}
	rungs := []int{max(rung-1, 0), rung, min(rung+1, lastRung)}
	if rung+1 < l.home() {
		rungs = append(rungs, l.home())
	}
	return slices.Compact(rungs)
}

// bestRung has the least held-out loss, but never gives up a boundary for it, as there would be nowhere to ask.
// For classes a weaker penalty must earn its place: the loss rewards confidence as well as a well-placed boundary.
func bestRung(verdicts map[int]verdict) int {
	cost := func(rung int) float64 {
		v := verdicts[rung]
		loss := v.atRandom.loss + v.atChosen.loss
		if v.atRandom.classes+v.atChosen.classes > 0 {
			loss *= kernel.Pow(1+reluctance, float64(rung))
		}
		if v.flat {
			loss += 1e9 * float64(lastRung+1-rung)
		}
		return loss
	}
	return slices.MinFunc(slices.Sorted(maps.Keys(verdicts)), func(a, b int) int { return cmp.Compare(cost(a), cost(b)) })
}
