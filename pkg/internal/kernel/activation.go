package kernel

import "math"

// Activation is a function applied to every cell of a matrix.
type Activation struct {
	curve *curve // nil for ReLU
	// before and after make it inexact. See Between.
	before, after func(Matrix)
}

// The activations. The smooth ones are within 2e-7 of the true function, times |u| for SiLU.
var (
	SiLU    = &Activation{curve: newCurve(-math.Log2E, 1, 0, 0)}
	Sigmoid = &Activation{curve: newCurve(-math.Log2E, 0, 1, 0)}
	Tanh    = &Activation{curve: newCurve(-2*math.Log2E, 0, 2, -1)}
	ReLU    = &Activation{}
)

func (a *Activation) exact(m Matrix) {
	switch {
	case m.Rows == 0 || m.Cols == 0:
	case x86 && a.curve != nil:
		curveX86(m.whole(), &a.curve.rate[0], m.Rows, Pad(m.Cols), m.Stride)
	case x86:
		rectifyX86(m.whole(), m.Rows, Pad(m.Cols), m.Stride)
	case neon:
		for i := range m.Rows {
			a.applyNEON(m.Padded(i))
		}
	default:
		for i := range m.Rows {
			a.portable(m.Padded(i))
		}
	}
}

func (a *Activation) portable(row []float32) {
	for j, u := range row {
		if a.curve != nil {
			row[j] = a.curve.at(u)
		} else if u < 0 {
			row[j] = 0
		}
	}
}

// curve is (slope u + height) / (floor + 2^(rate u)) + offset. Each constant fills a group,
// so that the assembly can use it from memory.
type curve struct {
	rate, lowest, highest, rounder [Group]float32
	powers                         [6][Group]float32
	floor, slope, height, offset   [Group]float32
}

func newCurve(rate, slope, height, offset float32) *curve {
	c := &curve{
		rate: filled(rate), floor: filled(1), slope: filled(slope), height: filled(height), offset: filled(offset),
		// Stopping at 2^60 keeps later products clear of denormals.
		lowest: filled(-60), highest: filled(60),
		// Adding this leaves the nearest whole number in the low bits.
		rounder: filled(3 << 22),
	}
	// The polynomial with the least relative error against 2^f on [-1/2, 1/2].
	for i, p := range []float32{0.00132647274, 0.00967151297, 0.0555073375, 0.240222421, 0.693146978, 1} {
		c.powers[i] = filled(p)
	}
	return c
}

func filled(v float32) (group [Group]float32) {
	for i := range group {
		group[i] = v
	}
	return group
}

func (c *curve) at(u float32) float32 {
	t := min(max(float32(u*c.rate[0]), c.lowest[0]), c.highest[0])
	whole := t + c.rounder[0]
	f := t - (whole - c.rounder[0])
	e := c.powers[0][0]
	for i := 1; i < len(c.powers); i++ {
		e = fma(e, f, c.powers[i][0])
	}
	e = math.Float32frombits(math.Float32bits(e) + math.Float32bits(whole)<<23)
	return fma(c.slope[0], u, c.height[0])/(e+c.floor[0]) + c.offset[0]
}
