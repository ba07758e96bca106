package mlp

import (
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/kernel"
)

// Link turns the read-out's sums, the logits, into outputs.
type Link string

// The links. Logistic is a sigmoid on each output.
const (
	Linear   Link = "linear"
	Logistic Link = "sigmoid"
	Softmax  Link = "softmax"
)

// Head is a run of outputs with one link.
type Head struct {
	Link Link `json:"link"`
	Size int  `json:"size"`
}

// Heads lets one network predict numbers and classes together.
type Heads []Head

func (h Heads) validate() error {
	if len(h) == 0 {
		return badinput.Errorf("a network needs an output")
	}
	for _, head := range h {
		if !slices.Contains([]Link{Linear, Logistic, Softmax}, head.Link) || head.Size < 1 || head.Size > MaxWeights {
			return badinput.Errorf("cannot make %d outputs of kind %q", head.Size, head.Link)
		}
	}
	return nil
}

// AllLinear reports whether the logits are the outputs.
func (h Heads) AllLinear() bool {
	return !slices.ContainsFunc(h, func(head Head) bool { return head.Link != Linear })
}

// Squash turns one pattern's logits into its outputs.
func (h Heads) Squash(logits []float32) {
	for _, head := range h {
		head.Link.Squash(logits[:head.Size])
		logits = logits[head.Size:]
	}
}

// Bend multiplies v by the derivative of outputs with respect to their logits. That matrix is
// symmetric, so this carries a change forward or a gradient back.
func (h Heads) Bend(v, outputs []float32) {
	for _, head := range h {
		head.Link.Bend(v[:head.Size], outputs)
		v, outputs = v[head.Size:], outputs[head.Size:]
	}
}

// Squash is Heads.Squash for one head.
func (l Link) Squash(logits []float32) {
	switch l {
	case Logistic:
		for i, u := range logits {
			logits[i] = float32(1 / (1 + kernel.Exp(-float64(u))))
		}
	case Softmax:
		top, total := slices.Max(logits), float32(0)
		for i, u := range logits {
			logits[i] = float32(kernel.Exp(float64(u - top)))
			total += logits[i]
		}
		for i := range logits {
			logits[i] /= total
		}
	}
}

// Bend is Heads.Bend for one head.
func (l Link) Bend(v, outputs []float32) {
	switch l {
	case Logistic:
		for i := range v {
			v[i] *= outputs[i] * (1 - outputs[i])
		}
	case Softmax:
		var mean float32
		for i := range v {
			mean += float32(v[i] * outputs[i])
		}
		for i := range v {
			v[i] = outputs[i] * (v[i] - mean)
		}
	}
}
