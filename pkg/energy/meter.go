package energy

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// Gap is the share of a jitter draw z by which a pattern is moved each way, to x ± Gap z.
// The pair's mean carries the loss, and its difference estimates the jitter term.
const Gap = 0.2

const pairGain = 1 / (2 * Gap)

// PerPattern holds one number for each of a block's patterns.
type PerPattern = kernel.PerColumn

// Meter measures the energy of a block of patterns, one to a column. It is for one goroutine.
type Meter struct {
	loss                         Loss
	heads                        mlp.Heads
	logits, targets, outputs     []float32
	up, down, slopeUp, slopeDown []float32
}

// NewMeter returns a meter for a network of this shape.
func NewMeter(loss Loss, shape *mlp.Shape) *Meter {
	m := &Meter{loss: loss, heads: shape.Heads}
	for _, scratch := range []*[]float32{&m.logits, &m.targets, &m.outputs, &m.up, &m.down, &m.slopeUp, &m.slopeDown} {
		*scratch = make([]float32, shape.Outputs())
	}
	return m
}

// Piecewise reports whether the outputs may be measured a few rows at a time.
func (m *Meter) Piecewise() bool { return m.heads.AllLinear() }

// Residual adds each pattern's weighted energy to energies, and replaces its logits by half of that
// energy's derivative. targets holds a row of 16 for each row of logits.
func (m *Meter) Residual(logits mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	if m.Piecewise() {
		kernel.Residual(logits, targets, weights, energies)
		return
	}
	for j, weight := range weights {
		gather(m.logits, logits.Data[j:], logits.Stride)
		gather(m.targets, targets[j:], kernel.Group)
		energies[j] += float32(weight * m.loss.Pattern(m.heads, m.logits, m.targets, m.outputs))
		for i, residual := range m.logits {
			logits.Data[i*logits.Stride+j] = weight * residual
		}
	}
}

// PairResidual is Residual for the jittered energy, from the logits at x + Gap z and x - Gap z.
func (m *Meter) PairResidual(up, down mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	if m.Piecewise() {
		kernel.PairResidual(up, down, pairGain, targets, weights, energies)
		return
	}
	for j, weight := range weights {
		gather(m.up, up.Data[j:], up.Stride)
		gather(m.down, down.Data[j:], down.Stride)
		gather(m.targets, targets[j:], kernel.Group)
		kernel.Mix(m.logits, 0.5, m.up, 0.5, m.down)
		energies[j] += float32(weight * (m.loss.Pattern(m.heads, m.logits, m.targets, m.outputs) + m.jitterTerm()))
		for i, residual := range m.logits {
			shared := float32(residual / 2)
			up.Data[i*up.Stride+j] = weight * (shared + m.slopeUp[i])
			down.Data[i*down.Stride+j] = weight * (shared - m.slopeDown[i])
		}
	}
}

func (m *Meter) jitterTerm() float32 {
	m.heads.Squash(m.up)
	m.heads.Squash(m.down)
	var total float32
	for i, target := range m.targets {
		var slope float32
		if Active(target) {
			slope = (m.up[i] - m.down[i]) * pairGain
		}
		total += float32(slope * slope)
		m.slopeUp[i], m.slopeDown[i] = slope*pairGain, slope*pairGain
	}
	m.heads.Bend(m.slopeUp, m.up)
	m.heads.Bend(m.slopeDown, m.down)
	return total
}

func gather(dst, src []float32, stride int) {
	for i := range dst {
		dst[i] = src[i*stride]
	}
}
