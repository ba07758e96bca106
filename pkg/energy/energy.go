// Package energy says how bad a network's outputs are on a pattern: its loss over the active
// outputs, plus the first-order cost of jitter in the inputs.
package energy

import (
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/mlp"
)

// Spec is an energy, in the network's own units.
type Spec struct {
	Loss   Loss    `json:"loss"`
	Jitter *Jitter `json:"jitter,omitempty"`
	// Units is set for a custom loss, which sees the data's units.
	Units *Units `json:"units,omitempty"`
}

// Validate refuses an energy that does not suit a network of this shape.
func (s Spec) Validate(shape *mlp.Shape) error {
	switch {
	case s.Units != nil && (len(s.Units.Centre) != shape.Outputs() || len(s.Units.Spread) != shape.Outputs()):
		return badinput.Errorf("the energy's units are not for %d outputs", shape.Outputs())
	case s.Jitter != nil && (s.Loss == Worst || s.Loss == Misclassified):
		return badinput.Errorf("jitter is a variance, which cannot be added to --loss %s: leave out one of them", s.Loss)
	case s.Jitter != nil:
		if err := s.Jitter.Validate(shape.Inputs); err != nil {
			return err
		}
	}
	return s.Loss.Validate(shape.Heads)
}

// Active reports whether a target counts.
func Active(target float32) bool { return target == target }

// CountActive returns how many of a pattern's targets count.
func CountActive(targets []float32) int {
	count := 0
	for _, target := range targets {
		if Active(target) {
			count++
		}
	}
	return count
}
