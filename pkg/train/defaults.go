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
	if shape.Hidden == nil {
		shape.Hidden = []int{40, 50, 50}
	}
	return shape
}

// Job returns the default fit on some blocks. Nothing in it depends on who will compute it.
func (p *Problem) Job(name string, blocks shard.Set) *Job {
	o := p.Options
	job := &Job{Name: name, Fit: work.Fit{Spec: p.spec, Train: blocks}, Method: o.Method, Blocks: laneBlocks, Checks: 10, Overlap: o.Scale > 1,
		Tuning: search.Tuning{Step: 0.03, Decay: 0.02, ReadoutStep: 0.005, ReadoutDecay: 0.3, InputShrink: 0.04, Probes: 32, ProbeSize: 0.01}}
	lanes, rounds := 8, 1000
	switch o.Effort {
	case Quick:
		lanes, rounds = 4, 450
		job.Checks, job.Tuning.Step, job.Tuning.ReadoutStep = 4, 0.04, 0.01
	case Best:
		rounds = 3000
	}
	job.Lanes = 1 << (bits.Len(uint(min(lanes*o.Scale, max(blocks.Len()/laneBlocks, 1), work.MaxLanes))) - 1)
	if job.Rounds, job.Time = o.Rounds, o.Time; o.Rounds == 0 && o.Time == 0 {
		job.Rounds = rounds
	}
	return job
}
