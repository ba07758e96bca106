// Package tie holds linear equalities among inputs: those that a user writes, and those that data obeys.
package tie

import (
	"fmt"
	"math"
	"strings"

	"example.com/sounder/pkg/dataset"
)

// Tie says that a weighted sum of the inputs equals Total, in the data's units.
type Tie struct {
	// Weights has a number for each encoded input.
	Weights []float64 `json:"weights"`
	Total   float64   `json:"total"`
	// Slack is how far the data that it was found in strays from it, through rounding.
	Slack float64 `json:"slack,omitempty"`
}

// Text writes the tie as Parse reads it.
func (t Tie) Text(inputs []dataset.Column) string {
	var text strings.Builder
	at := 0
	for _, c := range inputs {
		w := t.Weights[at]
		if at += c.Width(); w == 0 {
			continue
		}
		switch {
		case w < 0:
			text.WriteString(" - ")
		case text.Len() > 0:
			text.WriteString(" + ")
		}
		if math.Abs(w) != 1 {
			fmt.Fprintf(&text, "%g*", math.Abs(w))
		}
		text.WriteString(c.Name)
	}
	return fmt.Sprintf("%s = %g", strings.TrimSpace(text.String()), t.Total)
}
