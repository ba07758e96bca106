package search

import (
	"math"
	"slices"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/work"
)

const (
	// momentum is the share of its velocity that batch backpropagation keeps.
	momentum = 0.9
	// longestStep clips the step times the gradient. Without it one steep round can kill every hidden unit.
	longestStep = 0.4
)

// backprop steps down the gradient of each round's mean energy. It normalises no weight's step,
// since that would cancel the step size modification.
type backprop struct {
	descent
	velocity, readoutSteps, change []float32
}

func newBackprop(c Config) Search {
	if c.Tuning.Normalised {
		return &normalised{guided: newGuided(c)}
	}
	steps := c.Tuning.readoutSteps(c.Spec.Shape.Outputs())
	if c.Tuning.PerPattern {
		return &perPattern{newDescent(c), slices.Concat([]float32{c.Tuning.Step}, steps), []float32{0}}
	}
	return &backprop{newDescent(c), work.Floats(len(c.Start)), steps, work.Floats(len(steps))}
}

// readoutSteps is the step of the weights into each output.
func (t *Tuning) readoutSteps(outputs int) []float32 {
	steps := slices.Repeat([]float32{t.ReadoutStep}, outputs)
	if t.OutputSteps != nil {
		kernel.Multiply(steps, steps, t.OutputSteps)
	}
	return steps
}

func (b *backprop) Ask(task *work.Task) { b.offer(task, work.Gradient) }

func (b *backprop) Tell(_ *work.Task, sums work.Sums, progress float64) {
	b.penalise(sums.Body(), sums.Patterns())
	divisor := max(sums.Mass(), b.Tuning.Step*length(sums.Body())/longestStep)
	kernel.Mix(b.velocity, momentum, b.velocity, -1/divisor, sums.Body())
	shape, pace := &b.Spec.Shape, b.pace(progress)
	readout, velocity := shape.Layer(b.weights, len(shape.Hidden)), shape.Layer(b.velocity, len(shape.Hidden))
	hidden := b.weights[:len(b.weights)-readout.Rows*readout.Stride]
	kernel.Mix(hidden, 1, hidden, pace*b.Tuning.Step, b.velocity)
	for i := range readout.Rows {
		kernel.Multiply(b.change, velocity.Row(i), b.readoutSteps)
		kernel.Mix(readout.Row(i), 1, readout.Row(i), pace, b.change)
	}
}

func length(vector []float32) float32 {
	var squares float64
	for _, v := range vector {
		squares += float64(float64(v) * float64(v))
	}
	return float32(math.Sqrt(squares))
}

func (b *backprop) Retreat(weights []float32) {
	b.descent.Retreat(weights)
	clear(b.velocity)
}

func (b *backprop) Memory() [][]float32 { return append(b.descent.Memory(), b.velocity) }

// perPattern has its one lane take a step after every pattern.
type perPattern struct {
	descent
	steps []float32
	// progress has one element, from the last Tell.
	progress []float32
}

func (p *perPattern) Ask(task *work.Task) {
	task.Kind, task.Coarse = work.Sweep, false
	task.Weights, task.Params = work.Resize(task.Weights, len(p.weights)), work.Resize(task.Params, len(p.steps))
	copy(task.Weights, p.weights)
	// The first round has no progress to go by, and would otherwise take no step.
	kernel.Scale(task.Params, p.pace(max(float64(p.progress[0]), 0.01)), p.steps)
}

func (p *perPattern) Tell(task *work.Task, sums work.Sums, progress float64) {
	copy(p.weights, sums.Body())
	// The penalty's steps are taken together, after the patterns'.
	kept := 1 / (1 + float32(task.Params[0]*p.Tuning.L2*sums.Patterns()))
	for l := range p.Spec.Shape.Layers() {
		w := withoutBiases(&p.Spec.Shape, p.weights, l)
		kernel.Scale(w, kept, w)
	}
	p.progress[0] = float32(progress)
}

func (p *perPattern) Memory() [][]float32 { return append(p.descent.Memory(), p.progress) }
