package figure

import (
	"math"
	"slices"
)

// Grid says how the outputs of a pattern are drawn as a Map.
type Grid struct {
	X, Y Span
	// Rows is the number of cells down each column.
	Rows int
	// Quantity labels the colour bar of values, and Miss that of absolute errors.
	Quantity, Miss string
	// Ground, if set, gives the line below which the pattern with inputs x has no outputs.
	Ground func(x []float32) Series
}

// Cells is the grid of an array with no units, whose first index runs across.
func Cells(columns, rows int) Grid {
	return Grid{X: Span{"first index", -0.5, float64(columns) - 0.5}, Y: Span{"second index", -0.5, float64(rows) - 0.5},
		Rows: rows, Quantity: "value", Miss: "absolute error"}
}

// Guess is a named prediction of a pattern's outputs.
type Guess struct {
	Name   string
	Values []float32
}

// Compare returns a row of three maps for each guess: the target, the guess and its absolute error.
// All rows share their colour scales.
func (g Grid) Compare(title string, x, target []float32, guesses ...Guess) []Panel {
	base := Map{X: g.X, Y: g.Y, Rows: g.Rows}
	if g.Ground != nil {
		base.Ground = g.Ground(x)
	}
	panel := func(title string, values []float32, scale Span, ramp Ramp) Panel {
		m := base
		m.Title, m.Values, m.Scale, m.Ramp = title, values, scale, ramp
		return m
	}
	misses := make([][]float32, len(guesses))
	for i, guess := range guesses {
		for cell, value := range guess.Values {
			misses[i] = append(misses[i], float32(math.Abs(float64(value-target[cell]))))
		}
	}
	values, errors := bulk(g.Quantity, target), bulk(g.Miss, slices.Concat(misses...))
	errors.Low = 0
	var panels []Panel
	for i, guess := range guesses {
		panels = append(panels, panel(title, target, values, Sea), panel(guess.Name, guess.Values, values, Sea), panel("Error", misses[i], errors, Heat))
	}
	return panels
}

// bulk spans all but the lowest and the highest hundredth of the values, so that no stray cell washes out a map.
func bulk(label string, values []float32) Span {
	sorted := slices.DeleteFunc(slices.Clone(values), func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
	if len(sorted) == 0 {
		return Span{Label: label}
	}
	slices.Sort(sorted)
	tail := len(sorted) / 100
	return Span{label, float64(sorted[tail]), float64(sorted[len(sorted)-1-tail])}
}

// Maps lays out rows of three maps.
func Maps(panels []Panel) Figure { return Figure{Panels: panels, Columns: 3, Width: 310, Height: 170} }
