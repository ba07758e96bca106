// Package energy says how bad a network's outputs are on a pattern: its loss over the active
// outputs, plus the first-order cost of jitter in the inputs.
package energy

import (
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// Loss compares outputs with targets.
type Loss string

const (
	// Squared is the squared miss of each output, class probabilities included.
	Squared Loss = "squared"
	// CrossEntropy is minus the log likelihood for classes, and the squared miss for numbers.
	CrossEntropy Loss = "cross-entropy"
)

// Losses lists every loss.
var Losses = []Loss{Squared, CrossEntropy}

// Spec is an energy, in the network's own units.
type Spec struct {
	Loss   Loss    `json:"loss"`
	Jitter *Jitter `json:"jitter,omitempty"`
}

// Validate refuses an energy that does not suit a network with this many inputs.
func (s Spec) Validate(inputs int) error {
	if !slices.Contains(Losses, s.Loss) {
		return badinput.Errorf("unknown loss %q: choose one of %v", s.Loss, Losses)
	}
	if s.Jitter != nil {
		return s.Jitter.Validate(inputs)
	}
	return nil
}

// Pattern returns one pattern's loss, and replaces its logits by half of the loss's derivative
// with respect to them. A NaN target is "don't care". outputs receives the squashed logits.
func (l Loss) Pattern(heads mlp.Heads, logits, targets, outputs []float32) float32 {
	var total float32
	for _, head := range heads {
		u, t, p := logits[:head.Size], targets[:head.Size], outputs[:head.Size]
		copy(p, u)
		head.Link.Squash(p)
		if l == CrossEntropy && head.Link != mlp.Linear {
			total += crossEntropy(head.Link, u, t, p)
		} else {
			total += squared(u, t, p)
			head.Link.Bend(u, p)
		}
		logits, targets, outputs = logits[head.Size:], targets[head.Size:], outputs[head.Size:]
	}
	return total
}

func squared(misses, targets, outputs []float32) float32 {
	var total float32
	for i, target := range targets {
		misses[i] = 0
		if Active(target) {
			misses[i] = outputs[i] - target
			total += float32(misses[i] * misses[i])
		}
	}
	return total
}

// crossEntropy works from the logits, since a probability that rounds to zero has no logarithm.
func crossEntropy(link mlp.Link, logits, targets, outputs []float32) float32 {
	var total, logTotal float64
	if link == mlp.Softmax {
		logTotal = float64(slices.Max(logits)) - kernel.Log(float64(slices.Max(outputs)))
	}
	for i, target := range targets {
		u, t := float64(logits[i]), float64(target)
		switch {
		case !Active(target):
			logits[i] = 0
			continue
		case link == mlp.Softmax:
			total += float64(t * (logTotal - u))
		default:
			total += max(u, 0) - float64(t*u) - kernel.Log(float64(max(outputs[i], 1-outputs[i])))
		}
		logits[i] = (outputs[i] - target) / 2
	}
	return float32(total)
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
