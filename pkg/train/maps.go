package train

import (
	"math"
	"math/bits"

	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

const (
	// wideOutputs is the number of outputs from which the read-out is most of a network.
	wideOutputs = 32
	// usualRows is the size of data at which the steps and penalties below are stated.
	usualRows = 5000
	// A map with fewer rows than smallMap may be too noisy for those, so it has trials as a table does.
	smallMap = 2000
)

// mapHidden is the body of a network with wide outputs.
func (p *Problem) mapHidden() []int {
	if p.Rows >= manyRows {
		return []int{64, 64, 64}
	}
	return []int{40, 50, 50}
}

// mapSchedule returns how to train a network with wide outputs: the blocks in a round and the number
// of rounds, before --scale, and the tuning of guided search.
func (p *Problem) mapSchedule() (blocks int, rounds float64, tuning search.Tuning) {
	tuning = search.Tuning{Step: 0.038, Decay: 0.01, ReadoutStep: 0.0055, ReadoutDecay: 0.4, InputShrink: 0.053,
		Momentum: 0.75, Probes: max(32, work.Probed(&p.spec.Shape)/6), ProbeSize: 0.01}
	blocks, rounds = 16, 1200
	switch o := p.Options; {
	case o.Effort == Quick:
		blocks, rounds = 8, 600
		tuning.Step, tuning.ReadoutStep, tuning.ReadoutDecay, tuning.InputShrink = 0.042, 0.012, 0.16, 0.045
	case o.Effort == Best && o.Method != search.Guided:
		rounds *= 3
	}
	if p.Options.Method != search.Guided {
		return blocks, rounds, tuning
	}
	if p.spec.Shape.Outputs() > 3*work.OutputChunk {
		tuning.Turns = 2
	}
	// More rows repay a longer fit, and need less restraint.
	plenty := math.Sqrt(float64(p.Rows) / usualRows)
	restraint := float32(min(1/plenty, 1.5))
	tuning.InputShrink, tuning.ReadoutDecay = tuning.InputShrink*restraint, tuning.ReadoutDecay*restraint
	if p.Rows >= manyRows {
		blocks *= 2
	}
	// The noise of a round that sees about a twentieth of the rows is what keeps a network from learning them by heart.
	return min(blocks, 1<<bits.Len(uint(p.Rows/(24*shard.Rows)))), rounds * min(max(plenty, 1), 10), tuning
}

// sizeForMap sets the lanes, blocks and length of a job with wide outputs.
func (p *Problem) sizeForMap(job *Job) {
	blocks, rounds, tuning := p.mapSchedule()
	blocks *= p.Options.Scale
	job.Lanes, job.Blocks, job.Tuning = max(blocks/laneBlocks, 1), min(blocks, laneBlocks), tuning
	// However large the rounds, the search needs some hundreds of them.
	job.Rounds = int(max(rounds/math.Sqrt(float64(p.Options.Scale)), min(rounds, 400)))
}
