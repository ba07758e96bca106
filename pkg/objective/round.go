package objective

import (
	"context"
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/work"
)

// round compares the last proposal with the incumbent, keeps the lowest, and proposes again.
// The incumbent is evaluated afresh, so that neither a lucky draw nor a drifting device can fool it for long.
func (t *tuning) round(ctx context.Context) (energy float64, err error) {
	blocks := mostBlocks(&t.job.Fit)
	s, err := t.sample(t.next, blocks)
	if err != nil {
		return 0, err
	}
	t.next += blocks
	var candidates [][]float32
	if t.proposal != nil {
		candidates = append(candidates, moved(t.Best, t.reach, t.proposal), moved(t.Best, t.reach/3, t.proposal))
	}
	if t.rival != nil {
		candidates = append(candidates, t.rival)
	}
	trials, err := t.box.try(ctx, s, append(candidates, t.Best)...)
	if err != nil {
		return 0, err
	}
	incumbent := &trials[len(candidates)]
	if !incumbent.ok() {
		// There is nothing to compare with.
		if *incumbent, err = t.box.insist(ctx, s, t.Best); err != nil {
			return 0, err
		}
	}
	lowest := t.keepLowest(*incumbent, trials[:len(candidates)])
	noisy := s == t.whole && incumbent.energy != t.Energy
	t.careful = t.careful || noisy || t.probed > 0 && t.idle > 0
	return lowest.energy, t.propose(ctx, s, lowest)
}

// propose sets the next round's candidates, from what the black box made of the incumbent.
func (t *tuning) propose(ctx context.Context, s *sample, incumbent trial) error {
	twin := newTwin(t.job.Shape, t.Best, s)
	if t.proposal, t.rival = nil, nil; !t.correcting() || incumbent.outputs == nil {
		return t.probe(ctx, twin, incumbent.energy)
	}
	// The model's own outputs have no noise to overfit, so the way back to them can be solved for closely.
	t.proposal = twin.correction(s.strays(t.original, incumbent.outputs), 12)
	t.rival = moved(t.Best, 1, twin.correction(incumbent.residuals, 3))
	return nil
}

// correcting reports whether proposals come from the black box's outputs. Once those have failed
// for a while, the twin has no more to say, and probing takes over.
func (t *tuning) correcting() bool {
	// Classic search is the default for a loss with no slope, and otherwise a request for probes alone.
	return t.hasOutputs && t.idle < patience/2 && (t.job.Method != search.Classic || !t.job.Energy.Loss.Sloped())
}

func (t *tuning) keepLowest(incumbent trial, trials []trial) trial {
	lowest := incumbent
	for _, candidate := range trials {
		if candidate.energy < lowest.energy {
			lowest, t.Best, t.BestRound = candidate, candidate.weights, t.Rounds
		}
	}
	if t.proposal != nil && trials[0].ok() && trials[1].ok() {
		switch lowest.energy {
		case incumbent.energy:
			t.reach = max(t.reach/2, 0.05)
		case trials[0].energy:
			t.reach = min(1.5*t.reach, 8)
		case trials[1].energy:
			t.reach *= 0.7
		}
	}
	if t.idle++; incumbent.energy-lowest.energy > worthwhile*math.Abs(incumbent.energy) {
		t.idle = 0
	}
	return lowest
}

func moved(weights []float32, by float32, direction []float32) []float32 {
	candidate := work.Floats(len(weights))
	kernel.Mix(candidate, 1, weights, by, direction)
	return candidate
}
