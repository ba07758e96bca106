package work

import "example.com/sounder/pkg/internal/kernel"

// backpropagation's body is laid out like the weights.
type backpropagation struct{}

func (backpropagation) check(*Spec, *Task) error { return nil }

func (backpropagation) bodyLen(spec *Spec, _ *Task) int { return spec.Shape.Len() }

func (backpropagation) add(l *lane, task *Task, body []float32) {
	l.forward(task.Weights)
	l.readout(task.Weights, body, everyOutput)
	for layer := len(l.shape.Hidden) - 1; layer >= 0; layer-- {
		credit, slopes, pull := l.credit(layer), l.inUse(l.sums[layer]), l.pull
		if layer+1 < len(l.shape.Hidden) {
			kernel.Product(credit, l.shape.Layer(task.Weights, layer+1).Plain(), l.credit(layer+1))
			pull = credit
		}
		l.shape.Activation.Slopes(slopes, l.input(layer+1))
		flattenClipped(l.shape, slopes, l.input(layer+1))
		for unit := range credit.Rows {
			kernel.Multiply(credit.Row(unit), slopes.Row(unit), pull.Row(unit))
		}
	}
	l.accumulateHidden(body)
}
