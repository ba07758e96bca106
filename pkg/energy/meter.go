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
	// knee is the loss's, if kneed. plain says that the energy is a sum of squared misses of the logits.
	knee                    kernel.Knee
	kneed, piecewise, plain bool

	// Scratch for one pattern.
	logits, targets, outputs []float32
	userOutputs, userTargets []float32
	// Scratch for a block.
	squashed           [3]mlp.Matrix
	mean, slope, zeros mlp.Matrix
}

// NewMeter returns a meter for a network of this shape.
func NewMeter(spec Spec, shape *mlp.Shape) *Meter {
	m := &Meter{loss: spec.Loss, heads: shape.Heads, custom: spec.Loss.custom(), units: spec.Units, piecewise: spec.Loss.Piecewise(shape.Heads)}
	m.knee, m.kneed = spec.Loss.knee()
	m.plain = m.piecewise && m.knee == squares
	for _, scratch := range []*[]float32{&m.logits, &m.targets, &m.outputs, &m.userOutputs, &m.userTargets} {
		*scratch = make([]float32, shape.Outputs())
	}
	if !m.piecewise {
		m.squashed[0] = kernel.NewMatrix(shape.Outputs(), kernel.Group)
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
	case m.piecewise:
		m.ByOutput(logits, targets, weights, mlp.Matrix{Data: energies[:]})
	case m.kneed:
		m.byHead(logits, targets, weights, energies)
	default:
		m.byPattern(logits, targets, weights, energies)
	}
}

func (m *Meter) byPattern(logits mlp.Matrix, targets []float32, weights, energies *PerPattern) {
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

// ByOutput is Residual for a piecewise energy, with a row of energies for each output.
func (m *Meter) ByOutput(logits mlp.Matrix, targets []float32, weights *PerPattern, energies mlp.Matrix) {
	m.knee.Residual(logits, targets, weights, energies)
}

// PairResidual is Residual for the jittered energy, from the logits at x + Gap z and x - Gap z.
func (m *Meter) PairResidual(up, down mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	if m.plain {
		kernel.PairResidual(up, down, pairGain, targets, weights, energies)
		return
	}
	mean, slope := m.jitterTerm(up, down, targets, weights, mlp.Matrix{Data: energies[:]})
	m.Residual(mean, targets, weights, energies)
	for side, logits := range [2]mlp.Matrix{up, down} {
		copyRows(logits, slope)
		m.eachLinked(func(link mlp.Link, first, size int) {
			bend(link, logits.Slice(first, size), m.squashed[1+side].Slice(first, size))
		})
		for i := range logits.Rows {
			kernel.Mix(logits.Row(i), 0.5, mean.Row(i), float32(1-2*side)*pairGain, logits.Row(i))
		}
	}
}

// PairByOutput is ByOutput for the jittered energy. It leaves the logits as they are.
func (m *Meter) PairByOutput(up, down mlp.Matrix, targets []float32, weights *PerPattern, energies mlp.Matrix) {
	mean, _ := m.jitterTerm(up, down, targets, weights, energies)
	m.knee.Residual(mean, targets, weights, energies)
}

// jitterTerm adds that term to energies. It returns the pair's mean logits, and the weighted slope of its outputs.
func (m *Meter) jitterTerm(up, down mlp.Matrix, targets []float32, weights *PerPattern, energies mlp.Matrix) (mean, slope mlp.Matrix) {
	if m.mean.Rows < up.Rows {
		for _, scratch := range []*mlp.Matrix{&m.mean, &m.slope, &m.zeros, &m.squashed[1], &m.squashed[2]} {
			*scratch = kernel.NewMatrix(up.Rows, kernel.Group)
		}
	}
	n, high, low := up.Rows*kernel.Group, m.squashed[1], m.squashed[2]
	copyRows(high, up)
	copyRows(low, down)
	kernel.Mix(m.mean.Data[:n], 0.5, high.Data, 0.5, low.Data)
	m.eachLinked(func(link mlp.Link, first, size int) {
		squash(link, high.Slice(first, size))
		squash(link, low.Slice(first, size))
	})
	kernel.Mix(m.slope.Data[:n], pairGain, high.Data, -pairGain, low.Data)
	// The slope's target is zero, or NaN where the output's is.
	kernel.Scale(m.zeros.Data[:n], 0, targets)
	squares.Residual(m.slope.Slice(0, up.Rows), m.zeros.Data, weights, energies)
	return m.mean.Slice(0, up.Rows), m.slope.Slice(0, up.Rows)
}

// eachLinked visits the heads that are not linear.
func (m *Meter) eachLinked(visit func(link mlp.Link, first, size int)) {
	first := 0
	for _, head := range m.heads {
		if head.Link != mlp.Linear {
			visit(head.Link, first, head.Size)
		}
		first += head.Size
	}
}

func gather(dst, src []float32, stride int) {
	for i := range dst {
		dst[i] = src[i*stride]
	}
}
