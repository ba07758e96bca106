// Package search holds the training methods. Each proposes tasks and learns from their sums;
// none knows who computes them, or when to stop.
package search

import (
	"slices"

	"example.com/sounder/pkg/badinput"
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
	Backprop Method = "backprop"
)

// Methods lists every method.
var Methods = []Method{Guided, Backprop}

// Tuning holds the step sizes and the like. Package train chooses them from the data.
type Tuning struct {
	// Step and Decay are for the hidden layers.
	Step, Decay               float32
	ReadoutStep, ReadoutDecay float32
	// OutputSteps, if set, multiplies the step of the weights into each output.
	OutputSteps []float32
	// PerPattern makes backpropagation step after every pattern. The fit must have one lane.
	PerPattern bool
	// L2 adds this much of the summed squared weights, biases apart, to each pattern's energy.
	L2 float32
	// InputShrink pulls each input's weights toward zero together, which switches off those that do not matter.
	InputShrink float32
	// Probes is how many probes each block tries, and ProbeSize their length.
	Probes    int
	ProbeSize float32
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
	switch method {
	case Guided:
		return newGuided(c), nil
	case Backprop:
		return newBackprop(c), nil
	}
	return nil, method.Validate()
}

// Validate refuses an unknown method.
func (m Method) Validate() error {
	if !slices.Contains(Methods, m) {
		return badinput.Errorf("unknown method %q: choose one of %v", m, Methods)
	}
	return nil
}
