package train

import (
	"cmp"
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
)

const (
	// fewValues is how many it takes to say anything about a column's tails.
	fewValues = 30
	// wildFrom is how many robust deviations from its median a value must lie to be wild.
	wildFrom = 8
	// An input more skewed than skewedFrom is bent until its skew is down to mildSkew.
	skewedFrom, mildSkew = 1, 0.1
)

// bulk describes most of a column's values, whatever its tails do.
type bulk struct{ low, median, high float64 }

func bulkOf(sorted []float64) bulk {
	tail := len(sorted) / 10
	return bulk{sorted[tail], sorted[len(sorted)/2], sorted[len(sorted)-1-tail]}
}

// deviation is the standard deviation of a bell curve with this bulk.
func (b bulk) deviation() float64 { return (b.high - b.low) / 2.56 }

func (b bulk) isFar(value float64) bool {
	return b.high > b.low && math.Abs(value-b.median) > wildFrom*b.deviation()
}

// sortedColumn returns the values that are present in one column.
func sortedColumn(m dataset.Matrix, column int) []float64 {
	values := make([]float64, 0, m.Rows)
	for i := range m.Rows {
		if v := m.Row(i)[column]; v == v {
			values = append(values, float64(v))
		}
	}
	slices.Sort(values)
	return values
}

// warpInputs bends the inputs whose tails would crowd all other rows into a corner of their range.
func (s *survey) warpInputs(m *model.Model) {
	column := 0
	for _, input := range m.Schema.Inputs {
		if input.Levels == nil {
			values := sortedColumn(s.x, column)
			if warp, needed := chooseWarp(values, s.inputs[column]); needed && !isJittered(m, column) {
				warp.Column = column
				mean, deviation, _ := moments(bend(warp, values))
				centre := float32(warp.Unbend(mean))
				m.Inputs.Centre[column], m.Inputs.Spread[column] = centre, float32(deviation/warp.Slope(float64(centre)))
				m.Inputs.Warps = append(m.Inputs.Warps, warp)
			}
		}
		column += input.Width()
	}
}

// isJittered reports whether an input must stay straight, as lanes add the same jitter to every row.
func isJittered(m *model.Model, column int) bool {
	return m.Energy.Jitter != nil && m.Energy.Jitter.Deviations[column] > 0
}

func chooseWarp(sorted []float64, all summary) (warp model.Warp, needed bool) {
	if len(sorted) < fewValues {
		return warp, false
	}
	b := bulkOf(sorted)
	if !(float32(b.deviation()) > 1e-30) {
		return warp, false
	}
	// The skew is that of all but the furthest values, which may be mistakes.
	trimmed := sorted[len(sorted)/100 : len(sorted)-len(sorted)/100]
	if _, _, skew := moments(trimmed); math.Abs(skew) > skewedFrom {
		side, end, next := 1., trimmed[0], b.low
		if skew < 0 {
			side, end, next = -1, trimmed[len(trimmed)-1], b.high
		}
		// A sharper knee would only stretch the last few values, or the gap beside a pile of equal ones.
		sharpest := max(cmp.Or(math.Abs(next-end), b.deviation()/16), b.deviation()*1e-7)
		// Wild values at the short end must not be taken for where the column starts.
		for knee := b.deviation(); !b.isFar(end); knee /= 2 {
			warp = model.Warp{Pivot: float32(end), Knee: float32(knee)}
			if _, _, skew = moments(bend(warp, trimmed)); side*skew < mildSkew || knee < sharpest {
				return warp, true
			}
		}
	}
	return model.Warp{Pivot: float32(b.median), Knee: float32(2 * b.deviation())}, b.isFar(float64(all.lowest)) || b.isFar(float64(all.highest))
}

func bend(warp model.Warp, values []float64) []float64 {
	bent := make([]float64, len(values))
	for i, v := range values {
		bent[i] = warp.Bend(v)
	}
	return bent
}

// moments does its own sums, since gonum's are added in another order on each architecture.
func moments(values []float64) (mean, deviation, skew float64) {
	n := float64(len(values))
	for _, v := range values {
		mean += v / n
	}
	var second, third float64
	for _, v := range values {
		square := float64((v - mean) * (v - mean))
		second, third = second+square/n, third+float64(square*(v-mean))/n
	}
	deviation = math.Sqrt(second)
	return mean, deviation, third / (second * deviation)
}
