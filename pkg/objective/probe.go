package objective

import (
	"context"
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/work"
)

// probes is how many directions a round of probing tries. The first rounds try fewer, since a few
// directions hold most of a fresh fault.
const probes, firstProbes = 12, 4

// maxSize bounds the length of a probe.
const maxSize = 1

// probe proposes from energies alone. A parabola along each direction says how far to go along it.
//
// The directions all bend about alike, so a few mirrored pairs give the bend, and the others need one
// evaluation each. When that stops paying, as under noise, every direction gets a pair and a longer probe.
func (t *tuning) probe(ctx context.Context, twin *twin, centre float64) error {
	var directions, candidates [][]float32
	for k := range min(firstProbes*(1+t.probed), probes) {
		if direction := t.compass.next(twin, t.job.Seed.For("compass").At(t.Rounds).At(k)); direction != nil {
			directions, candidates = append(directions, direction), append(candidates, moved(t.Best, t.size, direction))
		}
	}
	careful := t.careful
	for k := 0; k < len(directions) && (k < len(directions)/firstProbes || careful); k++ {
		candidates = append(candidates, moved(t.Best, -t.size, directions[k]))
	}
	t.probed++
	trials, err := t.box.try(ctx, twin.sample, candidates...)
	if err != nil {
		return err
	}
	ups, downs := trials[:len(directions)], trials[len(directions):]
	bend, pairs := 0., 0.
	for k, down := range downs {
		if ups[k].ok() && down.ok() {
			bend, pairs = bend+ups[k].energy+down.energy-2*centre, pairs+1
		}
	}
	if lowest := centre; careful || !(bend > 0) {
		for _, trial := range trials {
			if trial.energy < lowest {
				t.rival, lowest = trial.weights, trial.energy
			}
		}
	}
	if !(bend > 0) {
		// The probes were lost in noise or on a plateau.
		t.size, t.careful = min(2*t.size, maxSize), true
		return nil
	}
	t.proposal, t.reach, bend = work.Floats(len(t.Best)), 1, bend/pairs
	squares := 0.
	for k, up := range ups {
		step := (centre-up.energy)/bend + 0.5
		if k < len(downs) && downs[k].ok() {
			step = (downs[k].energy - up.energy) / 2 / max(up.energy+downs[k].energy-2*centre, bend/2)
		}
		if up.ok() {
			step = min(max(step, -10), 10)
			kernel.Mix(t.proposal, 1, t.proposal, float32(step)*t.size, directions[k])
			squares += step * step / float64(len(ups))
		}
	}
	// The next steps will be shorter than these. A lone probe should be no longer than they are.
	ratio := 0.4
	if careful {
		ratio = 4
	}
	t.size = min(max(t.size*float32(min(max(ratio*math.Sqrt(squares), 0.5), 2)), 1e-5), maxSize)
	return nil
}
