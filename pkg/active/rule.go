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
// where Levels[k] exceeds the line's height at Stations[i]. Stations and Levels ascend.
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
	var height [1]float64
	p.heights(x, []float64{at}, height[:])
	return height[0]
}

// heights is Height at ascending positions.
func (p *Profile) heights(x []float32, positions, heights []float64) {
	i, fromAt, from := 0, p.Knots[0].At.of(x), p.Knots[0].Height.of(x)
	for _, knot := range p.Knots[1:] {
		toAt, to := knot.At.of(x), knot.Height.of(x)
		for ; i < len(positions) && positions[i] <= fromAt; i++ {
			heights[i] = from
		}
		for rise, run := to-from, toAt-fromAt; i < len(positions) && !(positions[i] >= toAt); i++ {
			heights[i] = from + rise*(positions[i]-fromAt)/run
		}
		fromAt, from = toAt, to
	}
	for ; i < len(positions); i++ {
		heights[i] = from
	}
}

var nan = float32(math.NaN())

// Blank sets the inactive outputs in y to NaN, for the pattern with inputs x.
func (r *Rule) Blank(x, y []float32) {
	for output, input := range r.Mask {
		if x[input] == 0 {
			y[output] = nan
		}
	}
	if p := r.Profile; p != nil {
		// The heights come first, so that no branch waits for a division.
		var heights [80]float64
		for first := 0; first < len(p.Stations); first += len(heights) {
			stations := p.Stations[first:min(first+len(heights), len(p.Stations))]
			p.heights(x, stations, heights[:])
			cut(y[first*len(p.Levels):], p.Levels, heights[:len(stations)])
		}
	}
}

// cut blanks each column of y where the levels exceed its height. It takes neighbours that keep as many levels together.
func cut(y []float32, levels, heights []float64) {
	for first, kept := 0, 0; first < len(heights); {
		for kept < len(levels) && !(levels[kept] > heights[first]) {
			kept++
		}
		for kept > 0 && levels[kept-1] > heights[first] {
			kept--
		}
		low, high, next := math.Inf(-1), math.Inf(1), first+1
		if kept > 0 {
			low = levels[kept-1]
		}
		if kept < len(levels) {
			high = levels[kept]
		}
		for next < len(heights) && low <= heights[next] && heights[next] < high {
			next++
		}
		blankEnds(y[first*len(levels):next*len(levels)], len(levels), kept)
		first = next
	}
}

// blankEnds blanks all but the first kept outputs of each column, four at a time where it can.
func blankEnds(columns []float32, length, kept int) {
	four := [4]float32{nan, nan, nan, nan}
	for ; kept+len(four) <= length; kept += len(four) {
		for i := kept; i < len(columns); i += length {
			*(*[4]float32)(columns[i:]) = four
		}
	}
	for ; kept < length; kept++ {
		for i := kept; i < len(columns); i += length {
			columns[i] = nan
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
		if covered > 0 || len(p.Knots) == 0 || !slices.IsSorted(p.Levels) || !slices.IsSorted(p.Stations) {
			return errors.New("the rule for active outputs is malformed")
		}
		covered = len(p.Stations) * len(p.Levels)
	}
	if covered != outputs || slices.ContainsFunc(r.Inputs(), func(i int) bool { return i < 0 || i >= inputs }) {
		return errors.New("the rule for active outputs does not fit the inputs and outputs")
	}
	return nil
}
