// Package active holds the don't-care input: a rule that tells from a pattern's inputs which of its outputs exist.
package active

import (
	"errors"
	"math"
	"slices"
)

// Rule is plain data, so that a model can store it and an export can follow it. One field is set.
// Inputs are named by their position in an encoded row, and read in the data's own units.
// A missing (NaN) input switches nothing off.
type Rule struct {
	// Mask names an input for each output. The output is inactive where that input is 0.
	Mask    []int    `json:"mask,omitempty"`
	Profile *Profile `json:"profile,omitempty"`
}

// Profile cuts a grid of outputs with a broken line. Output i*len(Levels) + k is inactive
// where Levels[k] exceeds the line's height at Stations[i]. Levels ascend.
type Profile struct {
	Stations []float64 `json:"stations"`
	Levels   []float64 `json:"levels"`
	// Knots run left to right. Beyond the first and the last, the line is level.
	Knots []Knot `json:"knots"`
}

// Knot is a corner of a Profile's line.
type Knot struct {
	At     Term `json:"at"`
	Height Term `json:"height"`
}

// Term is the value of Input if that is set, and Constant otherwise.
type Term struct {
	Input    *int    `json:"input,omitempty"`
	Constant float64 `json:"constant,omitempty"`
}

// Input is the Term that reads an input.
func Input(position int) Term { return Term{Input: &position} }

func (t Term) of(x []float32) float64 {
	if t.Input != nil {
		return float64(x[*t.Input])
	}
	return t.Constant
}

// Count is the rule by which an input says how many of the outputs, from the first, are active.
func Count(input, outputs int) *Rule {
	levels := make([]float64, outputs)
	for i := range levels {
		levels[i] = float64(i + 1)
	}
	return &Rule{Profile: &Profile{Stations: []float64{0}, Levels: levels, Knots: []Knot{{Height: Input(input)}}}}
}

// Height is the line's height at a position, for the pattern with inputs x.
func (p *Profile) Height(x []float32, at float64) float64 {
	fromAt, from := p.Knots[0].At.of(x), p.Knots[0].Height.of(x)
	for _, knot := range p.Knots[1:] {
		if at <= fromAt {
			break
		}
		toAt, to := knot.At.of(x), knot.Height.of(x)
		if !(at >= toAt) {
			return from + (to-from)*(at-fromAt)/(toAt-fromAt)
		}
		fromAt, from = toAt, to
	}
	return from
}

// Blank sets the inactive outputs in y to NaN, for the pattern with inputs x.
func (r *Rule) Blank(x, y []float32) {
	nan := float32(math.NaN())
	for output, input := range r.Mask {
		if x[input] == 0 {
			y[output] = nan
		}
	}
	if p := r.Profile; p != nil {
		for i, station := range p.Stations {
			height, column := p.Height(x, station), y[i*len(p.Levels):]
			for k := len(p.Levels) - 1; k >= 0 && p.Levels[k] > height; k-- {
				column[k] = nan
			}
		}
	}
}

// Inputs lists the inputs that the rule reads.
func (r *Rule) Inputs() []int {
	inputs := slices.Clone(r.Mask)
	if r.Profile != nil {
		for _, knot := range r.Profile.Knots {
			for _, term := range []Term{knot.At, knot.Height} {
				if term.Input != nil {
					inputs = append(inputs, *term.Input)
				}
			}
		}
	}
	return inputs
}

// Check tells whether a rule, perhaps read from a file, fits patterns of the given size.
func (r *Rule) Check(inputs, outputs int) error {
	covered := len(r.Mask)
	if p := r.Profile; p != nil {
		if covered > 0 || len(p.Knots) == 0 || !slices.IsSorted(p.Levels) {
			return errors.New("the rule for active outputs is malformed")
		}
		covered = len(p.Stations) * len(p.Levels)
	}
	if covered != outputs || slices.ContainsFunc(r.Inputs(), func(i int) bool { return i < 0 || i >= inputs }) {
		return errors.New("the rule for active outputs does not fit the inputs and outputs")
	}
	return nil
}
