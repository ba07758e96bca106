package work

import (
	"fmt"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// ProbeBatch is how many probes go through the network together.
const ProbeBatch = kernel.Panel / kernel.Group

// Probing is a view of a Probe task's Params.
//
// A probe nudges the values of the probed units: those of every hidden layer but the last. The
// last needs none, since the logits are linear in its values.
type Probing struct {
	// Size points to the length of a probe.
	Size *float32
	// Turns points to the number of rounds in which the outputs take turns.
	Turns *float32
	// Scales stretches each probed layer's part of a probe.
	Scales []float32
	// Chances holds how likely each block is to try each axis. None is above 1 or at 0.
	Chances []float32
	// Axes holds orthonormal rows, with a column for each probed unit.
	Axes mlp.Matrix
}

// Probed is the number of probed units.
func Probed(shape *mlp.Shape) int {
	if len(shape.Hidden) == 0 {
		return 0
	}
	return shape.HiddenUnits() - shape.Hidden[len(shape.Hidden)-1]
}

// ProbingLen is the length of a Probe task's Params.
func ProbingLen(shape *mlp.Shape) int {
	n := Probed(shape)
	return n*kernel.Stride(n) + n + len(shape.Hidden) + 2
}

// ViewProbing lays a Probing over params.
func ViewProbing(shape *mlp.Shape, params []float32) Probing {
	n := Probed(shape)
	axes := kernel.View(params, n, n)
	rest := params[len(axes.Data):]
	return Probing{Axes: axes, Chances: rest[:n], Size: &rest[n], Turns: &rest[n+1], Scales: rest[n+2:][:max(len(shape.Hidden)-1, 0)]}
}

// Turn returns the outputs that a round takes.
func (p Probing) Turn(round int) Turn { return Turn{round, int(*p.Turns)} }

// MaxTurns is the most turns in which each takes some outputs.
func MaxTurns(shape *mlp.Shape) int { return (shape.Outputs() + OutputChunk - 1) / OutputChunk }

// ProbeSums splits the body of a Probe task's sums. credits is laid out like the weights, and
// estimates half of the gradient. moment sums the outer products of the patterns' slopes along the
// axes; its diagonal is too large by one over each axis's chance.
func ProbeSums(shape *mlp.Shape, body []float32) (credits []float32, moment mlp.Matrix) {
	n := Probed(shape)
	return body[:shape.Len()], kernel.View(body[shape.Len():], n, n)
}

type probing struct{}

func (probing) check(spec *Spec, task *Task) error {
	if want := ProbingLen(&spec.Shape); len(task.Params) != want {
		return fmt.Errorf("a probe task has %d parameters, and needs %d", len(task.Params), want)
	}
	if turns := *ViewProbing(&spec.Shape, task.Params).Turns; !(turns >= 1 && turns <= float32(MaxTurns(&spec.Shape))) {
		return fmt.Errorf("%d outputs cannot take %v turns", spec.Shape.Outputs(), turns)
	}
	return nil
}

func (probing) bodyLen(spec *Spec, _ *Task) int {
	n := Probed(&spec.Shape)
	return spec.Shape.Len() + n*kernel.Stride(n)
}

func (probing) add(l *lane, task *Task, body []float32) {
	l.forward(task.Weights)
	l.readout(task.Weights, body, ViewProbing(l.shape, task.Params).Turn(task.Round))
	if len(l.shape.Hidden) == 0 {
		return
	}
	if l.prober == nil {
		l.prober = newProber(l)
	}
	l.prober.run(task, body)
	l.accumulateHidden(body)
}
