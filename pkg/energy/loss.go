package energy

import (
	"math"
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
	// Absolute is the size of each miss.
	Absolute Loss = "absolute"
	// Huber is the squared miss up to HuberKnee, and goes on from there in a straight line.
	Huber Loss = "huber"
	// Worst is the largest miss of any output in any pattern.
	Worst Loss = "worst"
	// Misclassified counts the wrong classes.
	Misclassified Loss = "misclassified"
)

// Losses lists the built-in losses. Register adds others.
var Losses = []Loss{Squared, CrossEntropy, Absolute, Huber, Worst, Misclassified}

// HuberKnee is in the network's units, which are standard deviations of the target.
const HuberKnee = 0.1

// Validate refuses a loss that is unknown, or that has no meaning for these heads.
func (l Loss) Validate(heads mlp.Heads) error {
	if l.Custom() && l.custom() == nil {
		return badinput.Errorf("unknown loss %q: choose one of %v, or add it to this program with energy.Register", l, Known())
	}
	if l == Misclassified && slices.ContainsFunc(heads, func(h mlp.Head) bool { return h.Link == mlp.Linear }) {
		return badinput.Errorf("--loss %s needs every target to be a class: add --classify, or choose another loss", l)
	}
	return nil
}

// Sloped reports whether the loss has a derivative that a search can follow.
func (l Loss) Sloped() bool {
	if custom := l.custom(); custom != nil {
		_, sloped := custom.(Sloper)
		return sloped
	}
	return l != Worst && l != Misclassified
}

// Piecewise reports whether the loss is a sum over outputs, each term depending on one logit.
func (l Loss) Piecewise(heads mlp.Heads) bool {
	_, ok := l.knee()
	return ok && heads.AllLinear()
}

var squares = kernel.Knee{At: math.MaxFloat32, Gain: 1}

// knee returns the shape of a loss that is a sum over outputs of a function of the miss.
func (l Loss) knee() (knee kernel.Knee, ok bool) {
	switch l {
	case Squared, CrossEntropy:
		return squares, true
	case Huber:
		return kernel.Knee{At: HuberKnee, Gain: 1}, true
	case Absolute:
		return kernel.Knee{At: 1. / (1 << 40), Gain: 1 << 39}, true
	}
	return knee, false
}

// Pattern returns one pattern's built-in loss. If the loss is Sloped, it replaces the logits by half of the
// derivative with respect to them. A NaN target is "don't care". outputs is scratch.
func (l Loss) Pattern(heads mlp.Heads, logits, targets, outputs []float32) float32 {
	var total float32
	for _, head := range heads {
		u, t, p := logits[:head.Size], targets[:head.Size], outputs[:head.Size]
		copy(p, u)
		if l != Misclassified {
			head.Link.Squash(p)
		}
		switch {
		case l == CrossEntropy && head.Link != mlp.Linear:
			total += crossEntropy(head.Link, u, t, p)
		case l == Worst:
			total = max(total, worst(t, p))
		case l == Misclassified:
			total += misclassified(head.Link, u, t)
		default:
			total += l.misses(u, t, p)
			head.Link.Bend(u, p)
		}
		logits, targets, outputs = logits[head.Size:], targets[head.Size:], outputs[head.Size:]
	}
	return total
}

func (l Loss) misses(slopes, targets, outputs []float32) float32 {
	var total, energy float32
	knee, _ := l.knee()
	for i, target := range targets {
		slopes[i] = 0
		if Active(target) {
			energy, slopes[i] = knee.Of(outputs[i]-target, 1)
			total += energy
		}
	}
	return total
}

func worst(targets, outputs []float32) float32 {
	var largest float32
	for i, target := range targets {
		if Active(target) {
			largest = max(largest, outputs[i]-target, target-outputs[i])
		}
	}
	return largest
}

// misclassified is 1 for each output of a softmax, so that the mean over active targets is the
// share that is wrong. A tie is wrong, and a NaN stays one.
func misclassified(link mlp.Link, logits, targets []float32) float32 {
	var wrong float32
	for i, target := range targets {
		switch u := logits[i]; {
		case u != u:
			return u
		case !Active(target):
		case link == mlp.Logistic && u*(target-0.5) <= 0:
			wrong++
		case link == mlp.Softmax && target > 0.5:
			for k, rival := range logits {
				if k != i && rival >= u {
					wrong = float32(len(logits))
				}
			}
		}
	}
	return wrong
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
