package search

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/work"
)

// backprop takes plain steps down the gradient of each round's mean energy.
type backprop struct{ descent }

func newBackprop(c Config) *backprop { return &backprop{newDescent(c)} }

func (b *backprop) Ask(task *work.Task) { b.offer(task, work.Gradient) }

func (b *backprop) Tell(_ *work.Task, sums work.Sums, progress float64) {
	kernel.Mix(b.weights, 1, b.weights, -b.Tuning.Step*b.pace(progress)/sums.Patterns(), sums.Body())
}
