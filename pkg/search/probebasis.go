package search

import (
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// probeBasis learns where to probe: along the eigenvectors of the credits' running second moment,
// each with a chance that grows with its eigenvalue.
type probeBasis struct {
	work.Probing
	*eigenbasis
	params []float32
	widths []int
	probes int
	// recent sums the moments along the current axes. moment is the running one, unit by unit.
	recent, moment mlp.Matrix
	scaled         mlp.Matrix
	unitScales     []float32
}

func newProbeBasis(shape *mlp.Shape, tuning Tuning) *probeBasis {
	n, params := work.Probed(shape), work.Floats(work.ProbingLen(shape))
	b := &probeBasis{Probing: work.ViewProbing(shape, params), params: params, widths: shape.Hidden, probes: min(tuning.Probes, n),
		recent: kernel.NewMatrix(n, n), moment: kernel.NewMatrix(n, n), scaled: kernel.NewMatrix(n, n), unitScales: make([]float32, n)}
	b.eigenbasis, *b.Size = newEigenbasis(b.Axes), tuning.ProbeSize
	*b.Turns = float32(min(max(tuning.Turns, 1), work.MaxTurns(shape)))
	for i := range b.Scales {
		b.Scales[i] = 1
	}
	for i := range b.Chances {
		b.Chances[i] = float32(b.probes) / float32(n)
	}
	return b
}

// learn takes one round's moment. When tasks are asked for ahead, the first after a change of
// basis was still probed along the old axes.
func (b *probeBasis) learn(moment mlp.Matrix, round int, ahead bool) {
	n := len(b.Chances)
	interval := max(10, n/10)
	if b.probes == n || ahead && round%interval == 0 {
		return
	}
	kernel.Add(b.recent.Data, b.recent.Data, moment.Data)
	if (round+1)%interval == 0 {
		b.absorb()
		b.rescale()
		b.follow(b.scaled)
		b.follow(b.scaled)
		b.reweigh()
	}
}

// absorb moves the recent moments into the running one.
func (b *probeBasis) absorb() {
	for i, chance := range b.Chances {
		b.recent.Row(i)[i] *= chance
	}
	kernel.Product(b.stretched, b.recent.Plain(), b.axes)
	kernel.Product(b.recent, b.columns.Plain(), b.stretched)
	b.scaleBothWays(b.recent, b.recent, func(scale float32) float32 { return 1 / scale })
	kernel.Mix(b.moment.Data, 0.6, b.moment.Data, 1, b.recent.Data)
	clear(b.recent.Data)
}

// rescale evens out the layers, so that one with small credits is not left unprobed.
func (b *probeBasis) rescale() {
	var unit int
	var largest float32
	for layer := range b.Scales {
		total := 1e-20
		for range b.widths[layer] {
			total += math.Abs(float64(b.moment.Row(unit)[unit]))
			unit++
		}
		b.Scales[layer] = float32(math.Sqrt(float64(b.widths[layer]) / total))
		largest = max(largest, b.Scales[layer])
	}
	for layer, scale := range b.Scales {
		// A much shorter probe would be lost in rounding.
		b.Scales[layer] = max(scale/largest, 0.01)
	}
	b.scaleBothWays(b.scaled, b.moment, func(scale float32) float32 { return scale })
}

// scaleBothWays multiplies each row and each column by a function of its layer's scale.
func (b *probeBasis) scaleBothWays(dst, src mlp.Matrix, factor func(scale float32) float32) {
	factors := b.unitScales[:0]
	for layer, scale := range b.Scales {
		for range b.widths[layer] {
			factors = append(factors, factor(scale))
		}
	}
	for i, f := range factors {
		kernel.Multiply(dst.Row(i), src.Row(i), factors)
		kernel.Scale(dst.Row(i), f, dst.Row(i))
	}
}

// reweigh sets the chances, which add up to the number of probes with none above 1.
func (b *probeBasis) reweigh() {
	mean := 1e-30
	for i := range b.Chances {
		b.Chances[i] = abs(float32(dot(b.stretched.Row(i), b.axes.Row(i))))
		mean += float64(b.Chances[i]) / float64(len(b.Chances))
	}
	for i, power := range b.Chances {
		b.Chances[i] = float32(kernel.Pow(float64(power)/mean+1e-3, 0.35))
	}
	for range 12 {
		var total float32
		for _, chance := range b.Chances {
			total += chance
		}
		for i, chance := range b.Chances {
			b.Chances[i] = min(chance*float32(b.probes)/total, 1)
		}
	}
}

func (b *probeBasis) memory() [][]float32 {
	return [][]float32{b.params, b.columns.Data, b.recent.Data, b.moment.Data}
}
