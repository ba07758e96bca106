package search

import (
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// rounding lets a search keep float weights while only their rounded values are ever evaluated or saved.
// Steps smaller than one level then add up until they cross it.
type rounding struct {
	Search
	rounder *mlp.Rounder
	rounded []float32
}

func (r *rounding) Ask(task *work.Task) {
	r.Search.Ask(task)
	// Classic search rounds its own candidates.
	if task.Kind == work.Perturb || task.Kind == work.PerturbWorst {
		return
	}
	// Biases need more bits than a coarse task carries.
	task.Coarse = false
	r.rounder.Round(task.Weights)
}

func (r *rounding) Weights() []float32 {
	copy(r.rounded, r.Search.Weights())
	r.rounder.Round(r.rounded)
	return r.rounded
}
