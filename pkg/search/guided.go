package search

import (
	"cmp"
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

const (
	usualMomentum = 0.9
	squareKeep    = 0.95
)

// guided is the search that learns thousands of numbers from each pass: workers return every
// weight's credit under random probes, and it steps by them and learns where to probe next.
type guided struct {
	descent
	basis    *probeBasis
	steppers []*stepper
	// unfaded holds the shares of the steppers' running mean and square that are still their zero start.
	unfaded [2]float32

	// The round being told.
	turn    work.Turn
	credits []float32
	moment  mlp.Matrix
	now     float32
	moments kernel.Moments
}

func newGuided(c Config) *guided {
	return &guided{descent: newDescent(c), basis: newProbeBasis(&c.Spec.Shape, c.Tuning),
		steppers: newSteppers(&c.Spec.Shape), unfaded: [2]float32{1, 1}}
}

func (g *guided) Ask(task *work.Task) {
	g.offer(task, work.Probe)
	task.Params = work.Resize(task.Params, len(g.basis.params))
	copy(task.Params, g.basis.params)
}

func (g *guided) Tell(task *work.Task, sums work.Sums, progress float64) {
	g.turn, g.now = g.basis.Turn(task.Round), g.pace(progress)
	g.credits, g.moment = work.ProbeSums(&g.Spec.Shape, sums.Body())
	g.penalise(g.credits, sums.Patterns())
	meanKeep := cmp.Or(g.Tuning.Momentum, usualMomentum)
	g.unfaded = [2]float32{fade(g.unfaded[0], meanKeep), fade(g.unfaded[1], squareKeep)}
	g.moments = kernel.Moments{MeanKeep: meanKeep, SquareKeep: squareKeep,
		Gain: float32(math.Sqrt(float64(1-g.unfaded[1]))) / (1 - g.unfaded[0])}
	// Handing a small step to another core takes longer than doing it.
	if len(g.weights) < 1<<13 {
		for part := range len(g.steppers) + 1 {
			g.Do(0, part)
		}
	} else {
		g.Threads.Run(g, len(g.steppers)+1)
	}
	g.shrinkInputs()
}

func fade(share, keep float32) float32 { return max(float32(share*keep), 1e-9) }

// Do is one part of Tell: the probe basis, or the step of one tile of weights.
func (g *guided) Do(_, part int) {
	if part == 0 {
		g.basis.learn(g.moment, g.turn.Round, g.Ahead)
		return
	}
	s, step, decay, visit := g.steppers[part-1], g.Tuning.Step, g.Tuning.Decay, g.turn.Round
	if s.layer == len(g.Spec.Shape.Hidden) {
		if !g.turn.Takes(s.col) {
			return
		}
		step, decay, visit = g.Tuning.ReadoutStep, g.Tuning.ReadoutDecay, visit/g.turn.Of
	}
	step *= g.now
	weights := s.tile(&g.Spec.Shape, g.weights)
	direction := s.direction(s.tile(&g.Spec.Shape, g.credits), visit, g.moments)
	for i := range weights.Rows {
		kernel.Mix(weights.Padded(i), 1-float32(step*decay), weights.Padded(i), -step, direction.Padded(i))
	}
}

func (g *guided) shrinkInputs() {
	if g.Tuning.InputShrink == 0 || len(g.Spec.Shape.Hidden) == 0 {
		return
	}
	first := g.Spec.Shape.Layer(g.weights, 0)
	for input := range first.Rows - 1 {
		row := first.Row(input)
		size := float32(math.Sqrt(dot(row, row)/float64(len(row)))) + 1e-9
		kernel.Scale(first.Padded(input), max(0, 1-g.Tuning.Step*g.Tuning.InputShrink*g.now/size), first.Padded(input))
	}
}

func (g *guided) Retreat(weights []float32) {
	g.descent.Retreat(weights)
	// The moments may hold NaN.
	g.basis, g.steppers, g.unfaded = newProbeBasis(&g.Spec.Shape, g.Tuning), newSteppers(&g.Spec.Shape), [2]float32{1, 1}
}

func (g *guided) Memory() [][]float32 {
	memory := append(g.descent.Memory(), g.unfaded[:])
	memory = append(memory, g.basis.memory()...)
	for _, s := range g.steppers {
		memory = append(memory, s.memory()...)
	}
	return memory
}
