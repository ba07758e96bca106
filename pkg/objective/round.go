package objective

import (
	"context"
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/work"
)

// probes is how many directions a round of probing tries, each both ways.
const probes = 8

// round compares the last round's proposal with the incumbent, keeps the lowest, and proposes again.
// The incumbent is evaluated afresh, so that neither a lucky draw nor a drifting device can fool it for long.
func (t *tuning) round(ctx context.Context) (energy float64, err error) {
	blocks := mostBlocks(&t.job.Fit)
	s, err := t.sample(t.next, blocks)
	if err != nil {
		return 0, err
	}
	t.next += blocks
	candidates := [][]float32{t.Best}
	if t.proposal != nil {
		candidates = append(candidates, moved(t.Best, t.reach, t.proposal), moved(t.Best, t.reach/3, t.proposal))
	}
	if t.rival != nil {
		candidates = append(candidates, t.rival)
	}
	trials, err := t.box.try(ctx, s, candidates...)
	if err != nil {
		return 0, err
	}
	if !trials[0].ok() {
		// There is nothing to compare with.
		if trials[0], err = t.box.insist(ctx, s, t.Best); err != nil {
			return 0, err
		}
	}
	lowest := t.keepLowest(trials)
	twin := newTwin(t.job.Shape, t.Best, s)
	if t.proposal, t.rival = nil, nil; t.correcting() && lowest.residuals != nil {
		// The model's own outputs have no noise to overfit, so the way back to them can be solved for closely.
		t.proposal = twin.correction(s.strays(t.original, lowest.outputs), 12)
		t.rival = moved(t.Best, 1, twin.correction(lowest.residuals, 3))
		return lowest.energy, nil
	}
	return lowest.energy, t.probe(ctx, twin, lowest.energy)
}

// correcting reports whether proposals come from the black box's outputs. Once those have failed
// for a while, the twin has no more to say, and probing takes over.
func (t *tuning) correcting() bool {
	// Classic search is the default for a loss with no slope, and otherwise a request for probes alone.
	return t.hasOutputs && t.idle < patience/2 && (t.job.Method != search.Classic || !t.job.Energy.Loss.Sloped())
}

func (t *tuning) keepLowest(trials []trial) trial {
	lowest := 0
	for i := range trials {
		if trials[i].energy < trials[lowest].energy {
			lowest = i
		}
	}
	if t.proposal != nil && trials[1].ok() && trials[2].ok() {
		switch {
		case lowest == 1:
			t.reach = min(1.5*t.reach, 8)
		case lowest == 2:
			t.reach *= 0.7
		case lowest == 0:
			t.reach = max(t.reach/2, 0.05)
		}
	}
	if t.idle++; trials[0].energy-trials[lowest].energy > worthwhile*math.Abs(trials[0].energy) {
		t.idle = 0
	}
	if lowest > 0 {
		t.Best, t.BestRound = trials[lowest].weights, t.Rounds
	}
	return trials[lowest]
}

// probe proposes from energies alone. A parabola through each mirrored pair and the incumbent
// says how far to go along that pair's direction.
func (t *tuning) probe(ctx context.Context, twin *twin, centre float64) error {
	var directions, candidates [][]float32
	for k := range probes {
		if direction := t.compass.next(twin, t.job.Seed.For("compass").At(t.Rounds).At(k)); direction != nil {
			directions = append(directions, direction)
			candidates = append(candidates, moved(t.Best, t.size, direction), moved(t.Best, -t.size, direction))
		}
	}
	trials, err := t.box.try(ctx, twin.sample, candidates...)
	if err != nil {
		return err
	}
	var slopes, bends []float64
	var answered [][]float32
	typical, lowest := 0., centre
	for k, direction := range directions {
		if up, down := trials[2*k], trials[2*k+1]; up.ok() && down.ok() {
			slopes, bends = append(slopes, (up.energy-down.energy)/2), append(bends, up.energy+down.energy-2*centre)
			answered, typical = append(answered, direction), typical+bends[len(bends)-1]
		}
	}
	for _, trial := range trials {
		if trial.energy < lowest {
			t.rival, lowest = trial.weights, trial.energy
		}
	}
	if !(typical > 0) {
		// The probes were lost in noise or on a plateau.
		t.size = min(2*t.size, maxSize)
		return nil
	}
	t.proposal, t.reach, typical = work.Floats(len(t.Best)), max(min(t.reach, 1.5), 0.7), typical/float64(len(bends))
	squares := 0.
	for k, direction := range answered {
		step := min(max(-slopes[k]/max(bends[k], typical/2), -3), 3)
		kernel.Mix(t.proposal, 1, t.proposal, float32(step)*t.size, direction)
		squares += step * step / float64(len(answered))
	}
	// Probes about three times as long as the steps stand out from noise, and still see a parabola.
	t.size = min(max(t.size*float32(min(max(3*math.Sqrt(squares), 0.7), 1.5)), 1e-5), maxSize)
	return nil
}

const maxSize = 1

func moved(weights []float32, by float32, direction []float32) []float32 {
	candidate := work.Floats(len(weights))
	kernel.Mix(candidate, 1, weights, by, direction)
	return candidate
}
