package kernel

import "math"

// Grid is a set of evenly spaced values: the whole numbers from Lowest to Highest, times Step.
type Grid struct {
	// Gain turns a value into its level. It is 1/Step for plain rounding.
	Gain, Lowest, Highest, Step float32
}

// Round sets dst to the nearest values on the grid, with ties going to the even level.
func (g Grid) Round(dst, x []float32) {
	x = x[:len(dst)]
	n := vectored(len(dst))
	if n > 0 {
		roundX86(&dst[0], &x[0], n, g.Gain, g.Lowest, g.Highest, g.Step)
	}
	const rounder = 3 << 22
	for i := n; i < len(dst); i++ {
		dst[i] = (min(max(float32(x[i]*g.Gain), g.Lowest), g.Highest) + rounder - rounder) * g.Step
	}
}

// Apply rounds each cell of m, and of its padding.
func (g Grid) Apply(m Matrix) {
	if m.Stride == Pad(m.Cols) {
		g.Round(m.Data[:m.Rows*m.Stride], m.Data)
		return
	}
	for i := range m.Rows {
		g.Round(m.Padded(i), m.Padded(i))
	}
}

// Largest sets dst to the larger of |x| and |y|, or to NaN if either is.
func Largest(dst, x, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	n := vectored(len(dst))
	if n > 0 {
		largestX86(&dst[0], &x[0], &y[0], n)
	}
	const sign = 1 << 31
	for i := n; i < len(dst); i++ {
		dst[i] = math.Float32frombits(max(math.Float32bits(x[i])&^sign, math.Float32bits(y[i])&^sign))
	}
}

// Knee shapes an energy that is Gain times the squared miss up to At, and a straight line beyond.
type Knee struct{ At, Gain float32 }

// Of returns the energy of one miss, and half of its derivative.
func (k Knee) Of(miss, weight float32) (energy, slope float32) {
	held := min(max(miss, -k.At), k.At)
	slope = float32(held*k.Gain) * weight
	return float32(slope * (miss + miss - held)), slope
}

// Residual is the package's Residual for this energy. It adds each row's energies to that row
// of energies, whose Stride may be zero.
func (k Knee) Residual(out Matrix, targets []float32, weights *PerColumn, energies Matrix) {
	if x86 {
		energies.Rows, energies.Cols = out.Rows, Group
		clippedX86(out.whole(), reach(targets, 0, out.Rows*Group-1), &weights[0], energies.whole(),
			out.Rows, out.Stride, energies.Stride, k.At, k.Gain)
		return
	}
	for i := range out.Rows {
		row := out.Padded(i)
		for j, target := range targets[i*Group:][:Group] {
			var energy float32
			energy, row[j] = k.Of(ifActive(row[j]-target, target), weights[j])
			energies.Data[i*energies.Stride+j] += energy
		}
	}
}

// Between returns the activation with a change made to the sums before it, and one to the values
// after it. Either may be nil.
func (a *Activation) Between(before, after func(Matrix)) *Activation {
	return &Activation{curve: a.curve, before: before, after: after}
}

// Apply replaces each cell u of m, and of its padding, by the activation of u.
func (a *Activation) Apply(m Matrix) {
	if a.before != nil {
		a.before(m)
	}
	a.exact(m)
	if a.after != nil {
		a.after(m)
	}
}
