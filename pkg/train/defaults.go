package train

import (
	"math/bits"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

// laneBlocks is how many blocks a lane draws in a round: one pass of the kernels.
const laneBlocks = 4

func (p *Problem) shape() mlp.Shape {
	schema := p.Data.Schema()
	shape := mlp.Shape{Inputs: dataset.Width(schema.Inputs), Hidden: p.Options.Hidden, Activation: p.Options.Activation, Heads: heads(schema)}
	if shape.Hidden == nil && p.isTable() {
		shape.Hidden = p.tableHidden()
	} else if shape.Hidden == nil {
		shape.Hidden = p.mapHidden()
	}
	return shape
}

// Job returns the default fit on some blocks. Nothing in it depends on who will compute it.
func (p *Problem) Job(name string, blocks shard.Set) *Job {
	o := p.Options
	job := &Job{Name: name, Fit: work.Fit{Spec: p.spec, Train: blocks}, Method: o.Method, Overlap: o.Scale > 1}
	forTable := p.isTable() && o.Method == search.Guided
	if forTable {
		job.Lanes, job.Rounds, job.Tuning = p.tableSchedule()
	} else {
		p.sizeForMap(job)
	}
	lanes := job.Lanes
	job.Lanes, job.Checks = lanesFor(lanes, blocks.Len()), min(max(job.Rounds/200, 3), 10)
	if o.Rounds > 0 || o.Time > 0 {
		job.Rounds, job.Time = o.Rounds, o.Time
	}
	if forTable {
		job.Blocks = lanes * laneBlocks / job.Lanes
		p.restrain(job, p.untried())
	}
	setProbes(job)
	p.setClassic(job)
	p.setSteps(job)
	return job
}

// lanesFor is the power of two nearest below the wanted number of lanes that leaves each a full pass of blocks.
func lanesFor(wanted, blocks int) int {
	return 1 << (bits.Len(uint(min(wanted, max(blocks/laneBlocks, 1), work.MaxLanes))) - 1)
}
