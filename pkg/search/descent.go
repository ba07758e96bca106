package search

import (
	"slices"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/work"
)

// coarseFrom is the number of weights from which it pays to send them in 16 bits.
const coarseFrom = 1 << 15

// descent is what the methods that follow a slope share: the weights, and the pace of their steps.
type descent struct {
	Config
	weights []float32
	// before holds the weights before the last step, when tasks are asked for ahead.
	before []float32
	// caution has one element: the share of the tuned step that retreats have left.
	caution []float32
}

func newDescent(c Config) descent {
	d := descent{Config: c, weights: work.Floats(len(c.Start)), caution: []float32{1}}
	copy(d.weights, c.Start)
	if c.Ahead {
		d.before = slices.Clone(c.Start)
	}
	return d
}

func (d *descent) Weights() []float32 { return d.weights }

func (d *descent) Memory() [][]float32 { return [][]float32{d.weights, d.before, d.caution} }

func (d *descent) Retreat(weights []float32) {
	copy(d.weights, weights)
	copy(d.before, weights)
	d.caution[0] /= 2
}

// offer puts the weights in a task. One that is asked for ahead gets them with the last step
// taken again, as a guess at where they will be when its sums come back.
func (d *descent) offer(task *work.Task, kind work.Kind) {
	task.Kind, task.Coarse = kind, len(d.weights) >= coarseFrom
	task.Weights = work.Resize(task.Weights, len(d.weights))
	from := d.weights
	if d.Ahead {
		kernel.Mix(task.Weights, 2, d.weights, -1, d.before)
		copy(d.before, d.weights)
		from = task.Weights
	}
	if task.Coarse {
		kernel.Coarsen(task.Weights, from)
	} else {
		copy(task.Weights, from)
	}
}

// pace warms up, holds, and then falls in a straight line to zero.
func (d *descent) pace(progress float64) float32 {
	const warmUp, coolDown = 0.05, 0.7
	return d.caution[0] * float32(min(progress/warmUp, 1, max(1-progress, 0)/coolDown))
}
