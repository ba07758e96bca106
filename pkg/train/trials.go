package train

import (
	"context"
	"fmt"
	"slices"

	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
)

const (
	// heldParts is how many parts the rows are dealt into for trials. One is held out at a time.
	heldParts = 5
	// cleanRounds is the shortest trial that tells exact targets from those with a little noise.
	cleanRounds = 250
	// maxTriedWeights is the largest network that is worth several trials.
	maxTriedWeights = 200_000
)

// hasTrials reports whether short fits on some of the rows should decide how to fit all of them.
func (p *Problem) hasTrials() bool {
	return p.isFree() && (p.isTable() || p.Rows < smallMap) && p.Rows >= 2*heldParts && p.spec.Shape.Count() <= maxTriedWeights
}

// isFree reports whether the options leave it open how many fits there are.
func (p *Problem) isFree() bool {
	o := p.Options
	return o.Method == search.Guided && o.From == nil && o.Rounds == 0 && o.Time == 0 && o.Effort != Quick
}

// hasChosenNetwork reports whether the user has said what network they want, and so should get just that.
func (p *Problem) hasChosenNetwork() bool {
	return p.Options.Hidden != nil || p.Options.Arithmetic != mlp.Arithmetic{} || p.Options.Activation == mlp.Threshold
}

// heldFolds is how many of the parts take a turn at being held out.
func (p *Problem) heldFolds() int {
	switch {
	case p.Rows < 50 || p.Options.Effort == Best && p.Rows < 5*fewRows:
		return heldParts
	case p.Rows < fewRows:
		return 2
	}
	return 1
}

// view is a problem's rows in its own scaling: for each fold, those to fit and those held out.
type view struct {
	*Problem
	rest, held []shard.Set
}

func (s *solver) view(ctx context.Context, p *Problem, parts *split, folds int) (*view, error) {
	v := &view{Problem: p}
	for fold := range folds {
		rest, held := parts.hold(fold)
		restBlocks, err := p.Blocks(ctx, rest, rest.Len(), s.spool)
		if err != nil {
			return nil, err
		}
		heldBlocks, err := p.Blocks(ctx, held, held.Len(), s.spool)
		if err != nil {
			return nil, err
		}
		v.rest, v.held = append(v.rest, restBlocks), append(v.held, heldBlocks)
	}
	return v, nil
}

// candidate is a restraint on one scaling of the inputs, and how it did on the held-out rows.
type candidate struct {
	restraint
	on *view
	// energy is as a share of that before training.
	energy float64
	// net is that of the first fold, after so many rounds.
	net    *mlp.Net
	rounds int
}

// trials are the short fits of one problem.
type trials struct {
	*solver
	parts *split
	folds int
	// straight is bent itself unless there are warps to do without.
	bent, straight *view
	tried          []candidate
	// rounds is the length of each trial, and count how many there have been.
	rounds, count int
}

// tryOut scores candidates on held-out rows: first a few that are far apart, then their promising neighbours.
func (s *solver) tryOut(ctx context.Context, p *Problem, parts *split) (_ *trials, err error) {
	t := &trials{solver: s, parts: parts, folds: min(p.heldFolds(), len(parts.sizes)), rounds: p.trialRounds()}
	for _, size := range parts.sizes[:t.folds] {
		s.HeldRows += size
	}
	t.bent, err = s.view(ctx, p, parts, t.folds)
	if t.straight = t.bent; err == nil && len(p.Blank.Inputs.Warps) > 0 && p.Rows < manyRows {
		straight := p.twin()
		straight.Blank.Inputs = p.straight
		t.straight, err = s.view(ctx, straight, parts, t.folds)
	}
	if err != nil {
		return nil, err
	}
	if err := t.try(ctx, t.opening()); err != nil {
		return nil, err
	}
	next := t.neighbours()
	if best := slices.MinFunc(t.tried, byEnergy); p.isClean(best) && t.rounds < cleanRounds {
		// So short a trial is held back by its length, and cannot show what restraint costs.
		next, t.rounds = t.rematch(best), cleanRounds
	}
	err = t.try(ctx, next)
	s.Stalled = !slices.ContainsFunc(t.tried, func(c candidate) bool { return c.energy < 0.97 })
	return t, err
}

func (t *trials) opening() []candidate {
	p := t.bent.Problem
	candidates := []candidate{{restraint: light, on: t.bent}, {restraint: firm, on: t.bent}}
	if !p.isTable() {
		candidates[0].restraint = usual
	}
	// With many rows for each input, an idle one does little harm.
	if p.isTable() && p.Rows < 200*len(p.Blank.Lowest) {
		candidates = append(candidates, candidate{restraint: sparse, on: t.bent})
	}
	if !p.hasChosenNetwork() {
		candidates = append(candidates, candidate{restraint: line, on: t.straight})
	}
	return candidates
}

func (t *trials) neighbours() (candidates []candidate) {
	next := free
	if t.tried[1].energy <= t.tried[0].energy {
		next = heavy
	}
	candidates = append(candidates, candidate{restraint: next, on: t.bent})
	best := slices.MinFunc(t.tried, byEnergy)
	if best.on != t.straight {
		candidates = append(candidates, candidate{restraint: best.restraint, on: t.straight})
	}
	if last := t.tried[len(t.tried)-1]; last.linear && best.energy > 0.5 {
		candidates = append(candidates, candidate{restraint: faint, on: t.straight})
	}
	return candidates
}

// isClean reports whether a network has left so little unexplained that the targets may have no noise.
func (p *Problem) isClean(c candidate) bool {
	return !c.linear && c.energy < 0.15 && p.spec.Shape.Heads.AllLinear()
}

func (t *trials) rematch(best candidate) []candidate {
	candidates := []candidate{{restraint: mild, on: t.bent}, {restraint: free, on: t.bent}}
	if best.restraint != light {
		candidates[1] = best
	}
	if t.straight != t.bent {
		candidates = append(candidates, candidate{restraint: mild, on: t.straight})
	}
	return candidates
}

func (t *trials) try(ctx context.Context, candidates []candidate) error {
	var jobs []*Job
	for _, c := range candidates {
		for fold := range t.folds {
			t.count++
			job := c.on.trial(fmt.Sprintf("trial %d (%s)", t.count, c.name), c.on.rest[fold], c.restraint, t.rounds)
			job.Held, job.Seed = c.on.held[fold], job.Seed.For("trial").At(fold)
			jobs = append(jobs, job)
		}
	}
	outcomes, err := t.fitAll(ctx, jobs)
	if err != nil {
		return err
	}
	for i, c := range candidates {
		before, after := 1e-12, 1e-12
		for fold, size := range t.parts.sizes[:t.folds] {
			outcome := outcomes[i*t.folds+fold]
			energy := outcome.Energy
			// A fit keeps its start if it ends higher, and does not say by how much.
			if outcome.BestRound == 0 && c.restraint != faint {
				energy *= 1.25
			}
			before, after = before+float64(outcome.FirstEnergy*float64(size)), after+float64(energy*float64(size))
		}
		c.energy, c.net, c.rounds = after/before, outcomes[i*t.folds].Net(jobs[i*t.folds]), t.rounds
		t.tried = append(t.tried, c)
	}
	return nil
}

func (p *Problem) trialRounds() int {
	if !p.isTable() {
		return cleanRounds
	}
	if p.Rows < fewRows && p.Options.Effort != Best {
		return 60
	}
	return min(int(p.tableRounds())/5, 600)
}

// trial is a short fit. It is scored only at its end, since a fit on all rows has nothing to stop early by.
func (p *Problem) trial(name string, blocks shard.Set, r restraint, rounds int) *Job {
	job := p.sideBySide(name, blocks)
	job.Rounds, job.Checks = rounds, 1
	p.restrain(job, r)
	return job
}

// sideBySide is one of several fits that run at once. A core for each does more than several that share each short round.
func (p *Problem) sideBySide(name string, blocks shard.Set) *Job {
	job := p.Job(name, blocks)
	if p.Rows < manyRows && p.Options.Scale == 1 && p.members() > 1 {
		job.Lanes, job.Blocks = 1, job.Lanes*job.Blocks
	}
	return job
}
