// Package search holds the training methods. Each proposes tasks and learns from their sums;
// none knows who computes them, or when to stop.
package search

import (
	"errors"
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// Search is a training method.
type Search interface {
	// Ask fills in the Kind, Weights and Params of a task whose Round and Blocks are set.
	Ask(task *work.Task)
	// Tell takes the sums of a task from Ask. progress runs from 0 to 1 over the fit.
	Tell(task *work.Task, sums work.Sums, progress float64)
	// Weights is the current candidate.
	Weights() []float32
	// Retreat goes back to earlier weights, with smaller steps, after a run has blown up.
	Retreat(weights []float32)
	// Memory returns views of all the state. Copying it into a new search's Memory resumes this one.
	Memory() [][]float32
}

// Method names a search.
type Method string

// The methods.
const (
	Guided   Method = "guided"
	Classic  Method = "classic"
	Backprop Method = "backprop"
)

// Methods lists every method.
var Methods = []Method{Guided, Classic, Backprop}

// Tuning holds the step sizes and the like. Package train chooses them from the data.
type Tuning struct {
	// Step and Decay are for the hidden layers.
	Step, Decay               float32
	ReadoutStep, ReadoutDecay float32
	// Momentum, if set, is the share of guided search's running mean that each round keeps.
	Momentum float32
	// OutputSteps, if set, multiplies the step of the weights into each output.
	OutputSteps []float32
	// Normalised makes backpropagation step as guided search does.
	Normalised bool
	// PerPattern makes backpropagation step after every pattern. The fit must have one lane.
	PerPattern bool
	// L2 adds this much of the summed squared weights, biases apart, to each pattern's energy.
	L2 float32
	// ReadoutRelief is the share of L2 that the read-out is spared.
	ReadoutRelief float32
	// InputShrink pulls each input's weights toward zero together, which switches off those that do not matter.
	InputShrink float32
	// Probes is how many probes each block tries, and ProbeSize their length.
	Probes    int
	ProbeSize float32
	// Turns, if above 1, lets each round of guided search take only that share of the outputs.
	Turns int
	// Pairs is how many mirrored pairs classic search tries in a round. Anneal makes its steps
	// shrink toward the end, which it needs when each round has its own rows or noise.
	Pairs  int
	Anneal bool
	// ReadoutPairs, if set, replaces Pairs in the read-out's rounds.
	ReadoutPairs int
}

// Config is what a search is built from.
type Config struct {
	Spec   *work.Spec
	Tuning Tuning
	// Start holds the first weights.
	Start []float32
	// Ahead says that each task is asked for before the one before it is told.
	Ahead bool
	// Threads share the search's own arithmetic.
	Threads *work.Threads
}

// New starts a search.
func New(method Method, c Config) (Search, error) {
	if err := method.Handles(c.Spec); err != nil {
		return nil, err
	}
	var s Search
	switch method {
	case Guided:
		s = newGuided(c)
	case Classic:
		if c.Ahead || c.Tuning.Pairs < 1 || c.Tuning.Pairs > work.MaxPairs {
			return nil, errors.New("classic search needs some pairs in each round, and each round's result before the next")
		}
		s = newClassic(c)
	case Backprop:
		s = newBackprop(c)
	}
	if c.Spec.Shape.Arithmetic.WeightBits > 0 {
		s = &rounding{s, mlp.NewRounder(&c.Spec.Shape), work.Floats(len(c.Start))}
	}
	return s, nil
}

// Handles refuses an energy or a network that the method cannot train, and names a method that can.
func (m Method) Handles(spec *work.Spec) error {
	switch {
	case m != Classic && !spec.Energy.Loss.Sloped():
		return badinput.Errorf("--method %s follows the slope of the energy, and the loss %q has none: use --method %s", m, spec.Energy.Loss, Classic)
	case m == Backprop && spec.Shape.Activation == mlp.Threshold && len(spec.Shape.Hidden) > 0:
		return badinput.Errorf("--method %s needs the slope of each unit, and a threshold has none: use --method %s or %s", m, Guided, Classic)
	}
	return m.Validate()
}

// Validate refuses an unknown method.
func (m Method) Validate() error {
	if !slices.Contains(Methods, m) {
		return badinput.Errorf("unknown method %q: choose one of %v", m, Methods)
	}
	return nil
}
