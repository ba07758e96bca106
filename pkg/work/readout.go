package work

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// outputChunk is how many outputs are taken at a time, so that their residuals stay in cache.
const outputChunk = 3 * kernel.Panel

// readout measures the energy of the pass. Given a body, it also adds the read-out's credits,
// which need no probe as the logits are linear in its weights, and sets the pull.
func (l *lane) readout(weights, body []float32) {
	last := len(l.shape.Hidden)
	layer := l.shape.Layer(weights, last)
	for first := 0; first < layer.Cols; first += l.logits.Rows {
		count := min(l.logits.Rows, layer.Cols-first)
		w, logits := layer.Columns(first, count), l.inUse(l.logits.Slice(0, count))
		kernel.Fused(logits, w.T(), l.input(last), &kernel.Fusion{Bias: biases(w)})
		l.residual(logits, first)
		if body == nil {
			continue
		}
		l.accumulate(l.shape.Layer(body, last).Columns(first, count), l.values[last], logits)
		if first == 0 {
			kernel.Product(l.inUse(l.pull), w.Plain(), logits)
		} else {
			kernel.AddProduct(l.inUse(l.pull), w.Plain(), logits)
		}
	}
}

// residual adds the energy of some outputs, and replaces their logits by its half derivative.
func (l *lane) residual(logits mlp.Matrix, first int) {
	for b, block := range l.blocks {
		targets := l.layout.Targets(block, first)
		if l.copies == 1 {
			l.meter.Residual(l.group(logits, b, 0), targets, block.Weights(), &l.energies)
		} else {
			l.meter.PairResidual(l.group(logits, b, 0), l.group(logits, b, 1), targets, block.Weights(), &l.energies)
		}
	}
}

type scoring struct{}

func (scoring) check(*Spec, *Task) error { return nil }

func (scoring) bodyLen(*Spec, *Task) int { return 0 }

func (scoring) add(l *lane, task *Task, _ []float32) {
	l.forward(task.Weights)
	l.readout(task.Weights, nil)
}
