package kernel

// These kernels run down one group of columns, each column a pattern, and add to a total for each.

// PerColumn holds one number for each column of a group.
type PerColumn = [Group]float32

// Residual adds each column's weighted squared miss to energies, and replaces out by half of that
// energy's derivative. targets holds a group for each row of out; NaN there is "don't care".
func Residual(out Matrix, targets []float32, weights, energies *PerColumn) {
	if x86 {
		residualX86(out.whole(), reach(targets, 0, out.Rows*Group-1), &weights[0], &energies[0], out.Rows, out.Stride)
		return
	}
	for i := range out.Rows {
		row := out.Padded(i)
		for j, target := range targets[i*Group:][:Group] {
			miss := ifActive(row[j]-target, target)
			row[j] = miss * weights[j]
			energies[j] += float32(row[j] * miss)
		}
	}
}

// PairResidual is Residual for a close pair of outputs, up and down, with one stride. The energy
// is the squared miss of their mean, plus the square of gain times their difference.
func PairResidual(up, down Matrix, gain float32, targets []float32, weights, energies *PerColumn) {
	if x86 {
		down.Rows, down.Stride = up.Rows, up.Stride
		pairResidualX86(up.whole(), down.whole(), reach(targets, 0, up.Rows*Group-1),
			&weights[0], &energies[0], up.Rows, up.Stride, gain)
		return
	}
	for i := range up.Rows {
		u, d := up.Padded(i), down.Padded(i)
		for j, target := range targets[i*Group:][:Group] {
			miss := ifActive(float32((u[j]+d[j])*0.5)-target, target)
			slope := ifActive((u[j]-d[j])*gain, target)
			weightedMiss, weightedSlope := miss*weights[j], slope*weights[j]
			shared, opposed := float32(weightedMiss*0.5), float32(weightedSlope*gain)
			u[j], d[j] = shared+opposed, shared-opposed
			energies[j] += float32(weightedMiss*miss) + float32(weightedSlope*slope)
		}
	}
}

func ifActive(value, target float32) float32 {
	if target != target {
		return 0
	}
	return value
}

// Response adds (moved - rest) . pull to sums, for each column. rest and pull share a stride.
func Response(sums *PerColumn, moved, rest, pull Matrix) {
	if x86 {
		rest.Rows, pull.Rows, pull.Stride = moved.Rows, moved.Rows, rest.Stride
		responseX86(&sums[0], moved.whole(), rest.whole(), pull.whole(), moved.Rows, moved.Stride, rest.Stride)
		return
	}
	for i := range moved.Rows {
		m, r, p := moved.Padded(i), rest.Padded(i), pull.Padded(i)
		for j := range sums {
			sums[j] += float32((m[j] - r[j]) * p[j])
		}
	}
}
