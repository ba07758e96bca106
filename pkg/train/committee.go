package train

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/shard"
)

// members is the size of the committee.
func (p *Problem) members() int {
	switch {
	case p.Options.Committee > 0:
		return p.Options.Committee
	case !p.isFree() || p.hasChosenNetwork():
		return 1
	case p.Options.Effort == Best && !p.isTable():
		return 4
	case !p.hasTrials():
		return 1
	case p.Options.Effort == Best || p.Rows < fewRows:
		return 4
	case p.Rows < manyRows:
		return 2
	}
	return 1
}

// finals returns the fits on all rows that make the model, and the problem in whose units they are.
func (t *trials) finals(ctx context.Context) (*Problem, []*Job, error) {
	seats := t.bent.members()
	if t.bent.isClean(slices.MinFunc(t.tried, byEnergy)) && t.bent.Options.Committee == 0 && t.bent.Options.Effort != Best {
		// Without noise to average away, the time is better spent on longer fits.
		seats = min(seats, 2)
	}
	members := elect(t.tried, seats, t.HeldRows)
	best := members[0]
	p, blocks := best.on.twin(), shard.Join(best.on.rest[0], best.on.held[0])
	changed, err := t.balance(p, best.net)
	if changed {
		blocks, err = p.Blocks(ctx, p.Data, p.Rows, t.spool)
	}
	if err != nil {
		return nil, nil, err
	}
	var jobs []*Job
	for i, c := range members {
		job := p.sideBySide(fmt.Sprintf("final %d", i+1), blocks)
		job.Seed = job.Seed.At(i)
		if c.brief || p.Rows < fewRows && !p.isClean(c) {
			// A fit that is much longer than its trial can overfit where the trial did not.
			job.Rounds = max(job.Rounds/4, 3*c.rounds/2)
		} else {
			job.Rounds = max(job.Rounds, 3*c.rounds)
		}
		p.restrain(job, c.restraint)
		jobs, p.Blank.Restraints = append(jobs, job), append(p.Blank.Restraints, c.name)
	}
	return p, jobs, nil
}

func byEnergy(a, b candidate) int {
	return cmp.Or(cmp.Compare(a.energy, b.energy), cmp.Compare(b.l2, a.l2))
}

// elect fills a committee's seats, best first. Few held-out rows cannot tell close candidates apart,
// so each has seats in proportion to a tempered likelihood of those rows.
func elect(candidates []candidate, seats, heldRows int) (members []candidate) {
	const temper = 8
	candidates = slices.SortedStableFunc(slices.Values(candidates), byEnergy)
	best, votes, taken := candidates[0], make([]float64, len(candidates)), make([]int, len(candidates))
	// The likelihood of classes goes by the difference in energy, and that of numbers by the ratio.
	floor := 0.5
	if best.net.Heads.AllLinear() {
		floor = 0
	}
	for i, c := range candidates {
		if c.on == best.on {
			votes[i] = kernel.Pow((best.energy+floor)/(c.energy+floor), float64(heldRows)/temper)
		}
	}
	for range seats {
		next := 0
		for i := range votes {
			if votes[i]/float64(2*taken[i]+1) > votes[next]/float64(2*taken[next]+1) {
				next = i
			}
		}
		taken[next]++
		members = append(members, candidates[next])
	}
	return members
}

// balance rescales numeric targets by how well a trial's network predicts each. Without it, the noise
// in one target drowns what is left to learn of a clean one that shares its network.
func (t *trials) balance(p *Problem, net *mlp.Net) (changed bool, err error) {
	const mostGain = 4
	m := *p.Blank
	if m.Nets = []*mlp.Net{net}; len(m.Seen) == 1 || !p.isTable() || !net.Heads.AllLinear() || p.Options.Loss.Custom() {
		return false, nil
	}
	squares, gains, misses := summaries(m.Schema.Targets), m.Outputs.Gains(), make([]float32, len(m.Seen))
	_, held := t.parts.hold(0)
	err = held.Scan(func(x, y dataset.Matrix) error {
		predicted := m.Predict(x)
		for i := range x.Rows {
			kernel.Mix(misses, 1, predicted.Row(i), -1, y.Row(i))
			kernel.Multiply(misses, misses, gains)
			summarise(squares, misses)
		}
		return nil
	})
	errors := make([]float64, len(squares))
	for j, c := range squares {
		errors[j] = math.Sqrt(c.squares / float64(max(c.count, 1)))
	}
	worst := slices.Max(errors)
	if err != nil || !(worst > 0 && finite(worst)) {
		return false, err
	}
	p.Blank.Outputs.Spread = slices.Clone(m.Outputs.Spread)
	for j, c := range squares {
		if c.count >= fewValues {
			p.Blank.Outputs.Spread[j], changed = m.Outputs.Spread[j]*float32(max(kernel.Pow(errors[j]/worst+1e-9, 0.75), 1./mostGain)), true
		}
	}
	return changed, nil
}
