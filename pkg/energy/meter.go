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
	loss   Loss
	heads  mlp.Heads
	custom Custom
	units  *Units
	// knee is set when the energy is piecewise. plain says that it is a sum of squares.
	knee             kernel.Knee
	piecewise, plain bool

	logits, targets, outputs     []float32
	userOutputs, userTargets     []float32
	up, down, slopeUp, slopeDown []float32
	mean, slope, zeros           mlp.Matrix
}

// NewMeter returns a meter for a network of this shape.
func NewMeter(spec Spec, shape *mlp.Shape) *Meter {
	m := &Meter{loss: spec.Loss, heads: shape.Heads, custom: spec.Loss.custom(), units: spec.Units}
	m.knee, _ = spec.Loss.knee()
	m.piecewise = spec.Loss.Piecewise(m.heads)
	m.plain = m.piecewise && m.knee == squares
	for _, scratch := range []*[]float32{&m.logits, &m.targets, &m.outputs, &m.userOutputs, &m.userTargets,
		&m.up, &m.down, &m.slopeUp, &m.slopeDown} {
		*scratch = make([]float32, shape.Outputs())
	}
	return m
}

// Piecewise reports whether the energy is a sum over outputs, which may be measured a few rows at a time.
func (m *Meter) Piecewise() bool { return m.piecewise }

// Pattern is Loss.Pattern for any loss, a custom one included.
func (m *Meter) Pattern(logits, targets []float32) float32 {
	if m.custom != nil {
		return m.customPattern(logits, targets)
	}
	return m.loss.Pattern(m.heads, logits, targets, m.outputs)
}

// Residual adds each pattern's weighted energy to energies, and replaces its logits by half of that
// energy's derivative. targets holds a row of 16 for each row of logits. For Worst, energies keeps
// the largest miss in each column.
func (m *Meter) Residual(logits mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	switch {
	case m.plain:
		kernel.Residual(logits, targets, weights, energies)
		return
	case m.piecewise:
		m.ByOutput(logits, targets, weights, mlp.Matrix{Data: energies[:]})
		return
	}
	for j, weight := range weights {
		gather(m.logits, logits.Data[j:], logits.Stride)
		gather(m.targets, targets[j:], kernel.Group)
		switch {
		case weight == 0:
			clear(m.logits)
		case m.loss == Worst:
			energies[j] = max(energies[j], m.Pattern(m.logits, m.targets))
		default:
			energies[j] += float32(weight * m.Pattern(m.logits, m.targets))
		}
		for i, residual := range m.logits {
			logits.Data[i*logits.Stride+j] = weight * residual
		}
	}
}

// PairResidual is Residual for the jittered energy, from the logits at x + Gap z and x - Gap z.
func (m *Meter) PairResidual(up, down mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	switch {
	case m.plain:
		kernel.PairResidual(up, down, pairGain, targets, weights, energies)
		return
	case m.piecewise:
		m.PairByOutput(up, down, targets, weights, mlp.Matrix{Data: energies[:]})
		for i := range up.Rows {
			kernel.Mix(up.Row(i), 0.5, m.mean.Row(i), pairGain, m.slope.Row(i))
			kernel.Mix(down.Row(i), 0.5, m.mean.Row(i), -pairGain, m.slope.Row(i))
		}
		return
	}
	for j, weight := range weights {
		gather(m.up, up.Data[j:], up.Stride)
		gather(m.down, down.Data[j:], down.Stride)
		gather(m.targets, targets[j:], kernel.Group)
		kernel.Mix(m.logits, 0.5, m.up, 0.5, m.down)
		if weight != 0 {
			energies[j] += float32(weight * (m.Pattern(m.logits, m.targets) + m.jitterTerm()))
		}
		for i, residual := range m.logits {
			shared := float32(residual / 2)
			up.Data[i*up.Stride+j] = weight * (shared + m.slopeUp[i])
			down.Data[i*down.Stride+j] = weight * (shared - m.slopeDown[i])
		}
	}
}

// ByOutput is Residual for a piecewise energy, with a row of energies for each output.
func (m *Meter) ByOutput(logits mlp.Matrix, targets []float32, weights *PerPattern, energies mlp.Matrix) {
	m.knee.Residual(logits, targets, weights, energies)
}

// PairByOutput is ByOutput for the jittered energy. It leaves the logits as they are.
func (m *Meter) PairByOutput(up, down mlp.Matrix, targets []float32, weights *PerPattern, energies mlp.Matrix) {
	if m.mean.Rows < up.Rows {
		m.mean, m.slope, m.zeros = kernel.NewMatrix(up.Rows, kernel.Group), kernel.NewMatrix(up.Rows, kernel.Group), kernel.NewMatrix(up.Rows, kernel.Group)
	}
	mean, slope := m.mean.Slice(0, up.Rows), m.slope.Slice(0, up.Rows)
	kernel.Fused(mean, kernel.Scalars{}, mlp.Matrix{}, &kernel.Fusion{Start: up.AsStart()})
	kernel.Fused(m.zeros.Slice(0, up.Rows), kernel.Scalars{}, mlp.Matrix{}, &kernel.Fusion{Start: down.AsStart()})
	n := up.Rows * kernel.Group
	kernel.Mix(slope.Data[:n], pairGain, mean.Data, -pairGain, m.zeros.Data)
	kernel.Mix(mean.Data[:n], 0.5, mean.Data, 0.5, m.zeros.Data)
	// The slope's target is zero, or NaN where the output's is.
	kernel.Scale(m.zeros.Data[:n], 0, targets)
	m.knee.Residual(mean, targets, weights, energies)
	squares.Residual(slope, m.zeros.Data, weights, energies)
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
