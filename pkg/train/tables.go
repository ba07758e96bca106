package train

import (
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/work"
)

// isTable reports whether each row says so little that the rows, and not the outputs, decide the defaults.
func isTable(schema *dataset.Schema) bool {
	return dataset.Width(schema.Targets) < wideOutputs || !heads(schema).AllLinear()
}

func (p *Problem) isTable() bool { return isTable(p.Blank.Schema) }

// A table with fewRows or less needs a committee and several held-out parts. One with manyRows needs neither.
const fewRows, manyRows = 300, 40_000

// tableHidden grows with the rows. The kernels take units 16 at a time.
func (p *Problem) tableHidden() []int {
	rows := p.Rows
	if p.Options.Effort == Best {
		rows *= 4
	}
	switch {
	case rows < max(fewRows, 4*len(p.Blank.Lowest)):
		return []int{16, 16}
	case rows < 4000:
		return []int{32, 32}
	case rows < manyRows:
		return []int{48, 32, 32}
	}
	return []int{64, 64, 64}
}

// tableRounds is the length of a final fit, before --scale shortens it.
func (p *Problem) tableRounds() float64 {
	rounds := min(30*math.Sqrt(float64(max(p.Rows, 50))), 6000)
	return rounds * map[Effort]float64{Quick: 0.5, Normal: 1, Best: 4}[p.Options.Effort]
}

// tableSchedule returns the lanes and rounds that a table should have, and the tuning of guided search.
func (p *Problem) tableSchedule() (lanes, rounds int, tuning search.Tuning) {
	if lanes = 4; p.Rows >= manyRows {
		lanes = 8
	} else if p.Rows < fewRows && p.hasTrials() {
		lanes = 2
	}
	rounds = max(int(p.tableRounds()/math.Sqrt(float64(p.Options.Scale))), 100)
	shape := &p.spec.Shape
	tuning = search.Tuning{Probes: min(max(4, work.Probed(shape)/8), 48), ProbeSize: 0.01}
	return lanes * p.Options.Scale, rounds, tuning
}

// restraint is one way to keep a network from learning the noise.
type restraint struct {
	name string
	// l2 weighs the squared weights against the energy summed over all rows.
	l2, decay, shrink float32
	// brief says that a longer fit would only overfit. A linear network has no hidden layer.
	brief, linear bool
}

// The restraints, from what suits a simulator's exact answers to what suits noise.
var (
	free   = restraint{name: "free", l2: 0.002, decay: 0.005}
	mild   = restraint{name: "mild", l2: 0.02, decay: 0.02, shrink: 0.01}
	light  = restraint{name: "light", l2: 0.1, decay: 0.05, shrink: 0.03}
	sparse = restraint{name: "sparse", l2: 0.1, decay: 0.05, shrink: 0.2}
	firm   = restraint{name: "firm", l2: 1, decay: 0.1, shrink: 0.05, brief: true}
	heavy  = restraint{name: "heavy", l2: 5, decay: 0.1, shrink: 0.05, brief: true}
	usual  = restraint{name: "usual"} // a map's own, from mapSchedule
	line   = restraint{name: "linear", l2: 1, brief: true, linear: true}
	faint  = restraint{name: "faint", l2: 100, brief: true, linear: true}

	restraints = []restraint{free, mild, light, sparse, firm, heavy, line, faint}
)

// untried is the restraint of a fit that has no held-out rows to go by.
func (p *Problem) untried() restraint {
	if p.spec.Shape.Heads.AllLinear() {
		return mild
	}
	return restraint{l2: 0.3, decay: 0.05, shrink: 0.01}
}

// restrain sets the steps and penalties of a guided job, whose length is set.
func (p *Problem) restrain(job *Job, r restraint) {
	if r == usual {
		return
	}
	rounds := float64(job.Rounds)
	if job.Rounds == 0 {
		rounds = 4 * p.tableRounds()
	}
	// A short fit has far to go in each round, and a wide layer moves far with a small step.
	widest := slices.Max(append([]int{32}, job.Shape.Hidden...))
	step := float32(min(max(1.3/math.Sqrt(rounds), 0.02), 0.12) * math.Sqrt(32/float64(widest)))
	t := &job.Tuning
	t.Step, t.ReadoutStep = step, step
	t.L2, t.Decay, t.ReadoutDecay, t.InputShrink = r.l2/float32(p.Rows), r.decay, r.decay, r.shrink
	if r.linear {
		job.Shape = mlp.Shape{Inputs: job.Shape.Inputs, Hidden: []int{}, Activation: job.Shape.Activation, Heads: job.Shape.Heads}
	}
}
