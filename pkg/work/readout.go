package work

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// OutputChunk is how many outputs are taken at a time, so that their residuals stay in cache.
const OutputChunk = 3 * kernel.Panel

// Turn says which chunks of outputs a round takes: those whose number equals Round, modulo Of.
// Many outputs say much the same about the hidden layers, so half of them are nearly as good as all.
type Turn struct{ Round, Of int }

var everyOutput = Turn{Of: 1}

// Takes reports whether the round takes an output.
func (t Turn) Takes(output int) bool { return output/OutputChunk%t.Of == t.Round%t.Of }

// readout measures the energy of the pass. Given a body, it also adds the read-out's credits,
// which need no probe as the logits are linear in its weights, and sets the pull.
// The energy and the pull are scaled up to stand for the outputs that the turn leaves out.
func (l *lane) readout(weights, body []float32, turn Turn) {
	last := len(l.shape.Hidden)
	layer, pull := l.shape.Layer(weights, last), l.inUse(l.pull)
	if l.logits.Rows == layer.Cols {
		turn = everyOutput
	}
	var pulled kernel.Fusion
	for first := 0; first < layer.Cols; first += l.logits.Rows {
		count := min(l.logits.Rows, layer.Cols-first)
		if !turn.Takes(first) {
			l.leaveOut(l.shape.Layer(body, last).Columns(first, count))
			continue
		}
		w, logits := layer.Columns(first, count), l.inUse(l.logits.Slice(0, count))
		kernel.Fused(logits, w.T(), l.input(last), &kernel.Fusion{Bias: biases(w)})
		l.residual(logits, first)
		if body != nil {
			l.accumulate(l.shape.Layer(body, last).Columns(first, count), l.values[last], logits)
			kernel.Fused(pull, w.Plain(), logits, &pulled)
			pulled.Start = pull.AsStart()
		}
	}
	if turn.Of > 1 {
		kernel.Scale(l.energies[:], float32(turn.Of), l.energies[:])
		for unit := range pull.Rows {
			kernel.Scale(pull.Row(unit), float32(turn.Of), pull.Row(unit))
		}
	}
}

func (l *lane) leaveOut(credits mlp.Matrix) {
	for i := 0; l.fresh && i < credits.Rows; i++ {
		clear(credits.Padded(i))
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
	l.readout(task.Weights, nil, everyOutput)
}
