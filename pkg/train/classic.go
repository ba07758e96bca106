package train

import (
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/search"
)

// classicVisits is how many rounds each layer gets on a table.
var classicVisits = map[Effort]int{Quick: 150, Normal: 500, Best: 3000}

// setClassic sizes a job of classic search, whose rounds are unlike those that follow a slope.
func (p *Problem) setClassic(job *Job) {
	if job.Method != search.Classic {
		return
	}
	o, blocks := p.Options, job.Train.Len()
	job.Lanes = lanesFor(8*o.Scale, blocks)
	job.Blocks, job.Overlap, job.Checks = laneBlocks, false, max(job.Checks, 10)
	// A round of a map must be long enough to hide sending its weights to workers.
	if blocks <= 2*job.Lanes*laneBlocks || !p.isTable() {
		job.Blocks *= 2
	}
	if o.Loss == energy.Worst || o.Loss == energy.Misclassified {
		// A few rows decide these energies, so a round must not miss them.
		job.Blocks = max(job.Blocks, checkBlocks/job.Lanes)
	}
	if p.isTable() {
		job.Tuning.L2 = p.untried().l2 / float32(p.Rows)
	} else {
		// Without it, the weights into an output that few rows have would wander without bound.
		job.Tuning.L2 = 3 / float32(p.Rows)
	}
	job.Tuning.Pairs = min(max(job.Shape.Count()/job.Shape.Layers()/4, 6), 32)
	if !p.isTable() && o.Loss.Piecewise(job.Shape.Heads) {
		// Each of the read-out's pairs decides for every output, so the hidden layers need them more.
		job.Tuning.Pairs, job.Tuning.ReadoutPairs = 64, 16
	}
	job.Tuning.Anneal = job.Blocks*job.Lanes < blocks || job.Shape.Arithmetic.Noise > 0 || job.Energy.Jitter != nil
	if o.Rounds == 0 && o.Time == 0 {
		job.Rounds = classicVisits[o.Effort] * job.Shape.Layers()
		if !p.isTable() {
			job.Rounds /= 2
		}
	}
}
