package search

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// The elements of walker.pace.
const (
	// size is about how far a perturbation moves each unit's sum.
	size = iota
	// gain is how much of a round's successes goes into the drift.
	gain
	paces
)

const (
	// The share of the drift that is kept after it has helped, and after it has not.
	driftKeep, failKeep = 0.9, 0.8
	// The share of pairs that should succeed, which is the one-fifth rule for each of the two.
	// Annealing raises it to the second figure, and so shrinks the steps.
	firstSuccess, lastSuccess = 0.4, 0.95
	// driftSuccess is the share of rounds in which the drift should help.
	driftSuccess = 0.65
	// ridge keeps perturbations from growing without bound along what the inputs hardly span.
	ridge = 0.1
)

// walker is the classic search of one layer. Its perturbations are centred on a drift toward
// recent successes (Solis and Wets, 1981), and their size follows the share that succeed.
type walker struct {
	*Config
	work.Perturbing
	params  []float32
	weights mlp.Matrix
	pace    [paces]float32
	// moment is the running mean of the outer products of the layer's inputs.
	moment mlp.Matrix
	factor []float64

	drawn work.Perturbations
	// taken and favoured say how much of each pair goes into each unit's weights and into its drift.
	taken, favoured mlp.Matrix
	// moved and kept say the same of each unit's drift.
	moved, kept, row []float32
	energies         []float64
	overlaps         mlp.Matrix
}

func newWalker(c *Config, layer int, weights mlp.Matrix) *walker {
	pairs := c.Tuning.Pairs
	if layer == len(c.Spec.Shape.Hidden) && c.Tuning.ReadoutPairs > 0 {
		pairs = c.Tuning.ReadoutPairs
	}
	params := work.NewPerturbing(&c.Spec.Shape, layer, pairs)
	w := &walker{Config: c, Perturbing: work.ViewPerturbing(&c.Spec.Shape, params), params: params, weights: weights}
	n := w.Shaping.Rows
	w.moment, w.factor, w.energies = kernel.NewMatrix(n, n), make([]float64, n*n), make([]float64, w.Candidates())
	for _, m := range []*mlp.Matrix{&w.taken, &w.favoured, &w.overlaps} {
		*m = kernel.NewMatrix(w.Pairs, weights.Cols)
	}
	for _, row := range []*[]float32{&w.moved, &w.kept, &w.row} {
		*row = work.Floats(kernel.Pad(weights.Cols))
	}
	w.restart(0.05)
	return w
}

func (w *walker) restart(first float32) {
	w.pace = [paces]float32{size: first, gain: 0.3}
	clear(w.Drift.Data)
	clear(w.moment.Data)
	clear(w.Shaping.Data)
	for i := range w.Shaping.Rows {
		w.Shaping.Row(i)[i] = 1
	}
	w.setSteps()
}

func (w *walker) setSteps() {
	step := w.pace[size] / float32(math.Sqrt(float64(w.weights.Rows)))
	if gains := w.Tuning.OutputSteps; gains != nil && w.Layer == len(w.Spec.Shape.Hidden) {
		kernel.Scale(w.Steps, step, gains)
		return
	}
	for j := range w.Steps {
		w.Steps[j] = step
	}
}

// tally counts, over a round's choices, what beat what.
type tally struct{ choices, drifts, pairs float32 }

func (w *walker) learn(task *work.Task, sums work.Sums, progress float32) {
	asked := work.ViewPerturbing(&w.Spec.Shape, task.Params)
	energies, moment := asked.Sums(w.Spec, sums.Body())
	w.drawn.Draw(w.Spec, &asked, task.Round)
	if w.Tuning.L2 > 0 && task.Kind != work.PerturbWorst {
		w.penalise(energies, w.Tuning.layerL2(&w.Spec.Shape, w.Layer)*sums.Patterns())
	}
	var won tally
	clear(w.taken.Data)
	width := w.weights.Cols / energies.Cols
	for choice := range energies.Cols {
		for c := range w.energies {
			w.energies[c] = float64(energies.Data[c*energies.Stride+choice])
		}
		w.choose(choice*width, (choice+1)*width, &won)
	}
	w.step()
	if won.choices > 0 {
		w.adapt(won, progress)
	}
	w.reshape(moment, task.Round/w.Spec.Shape.Layers())
}

// choose keeps the lowest candidate for the units from first to before last. A NaN never wins.
func (w *walker) choose(first, last int, won *tally) {
	e, lowest := w.energies, work.Incumbent
	// On a plateau the drift goes on.
	drifts := e[work.Centre] <= e[work.Incumbent]
	if drifts {
		lowest = work.Centre
	}
	for c := work.FirstPair; c < len(e); c++ {
		if e[c] < e[lowest] {
			lowest = c
		}
	}
	var squares float64
	var successes float32
	leads := e[work.FirstPair:]
	for k := range w.Pairs {
		up, down := leads[2*k], leads[2*k+1]
		if up <= e[work.Centre] || down <= e[work.Centre] {
			successes++
		}
		if leads[k] = down - up; !(math.Abs(leads[k]) <= math.MaxFloat32) {
			leads[k] = 0
		}
		squares += float64(leads[k] * leads[k])
	}
	// With no energy, as for an output that none of the rows has, nothing can be learnt.
	if e[work.Incumbent] != 0 {
		won.choices, won.pairs = won.choices+1, won.pairs+successes/float32(w.Pairs)
		if drifts {
			won.drifts++
		}
	}
	scale := float64(w.pace[gain]) / math.Sqrt(squares/float64(w.Pairs)+1e-60)
	for j := first; j < last; j++ {
		w.moved[j], w.kept[j] = float32(min(lowest, 1)), failKeep
		if drifts {
			w.kept[j] = driftKeep
		}
		if pair := (lowest - work.FirstPair) / 2; lowest >= work.FirstPair {
			w.taken.Row(pair)[j] = float32(1 - 2*(lowest%2))
		}
	}
	for k, lead := range leads[:w.Pairs] {
		favoured := w.favoured.Row(k)[first:last]
		for j := range favoured {
			favoured[j] = float32(lead * scale)
		}
	}
}

// step moves to the chosen candidates, and turns the drift toward the better side of each pair.
func (w *walker) step() {
	for i := range w.weights.Rows {
		kernel.Multiply(w.row, w.Drift.Padded(i), w.moved)
		kernel.Add(w.weights.Padded(i), w.weights.Padded(i), w.row)
		kernel.Multiply(w.Drift.Padded(i), w.Drift.Padded(i), w.kept)
	}
	for k := range w.Pairs {
		kernel.Multiply(w.taken.Padded(k), w.taken.Padded(k), w.drawn.Units.Padded(k))
		kernel.Multiply(w.favoured.Padded(k), w.favoured.Padded(k), w.drawn.Units.Padded(k))
	}
	kernel.AddProduct(w.weights, w.drawn.Inputs.T(), w.taken)
	kernel.AddProduct(w.Drift, w.drawn.Inputs.T(), w.favoured)
}

func (w *walker) adapt(won tally, progress float32) {
	grow := func(i int, by, lowest, highest float32) {
		w.pace[i] = min(max(w.pace[i]*float32(kernel.Exp(float64(by))), lowest), highest)
	}
	if !w.Tuning.Anneal {
		progress = 0
	}
	grow(size, 0.3*(won.pairs/won.choices-firstSuccess-float32((lastSuccess-firstSuccess)*progress)), 1e-5, 1)
	grow(gain, 0.2*(won.drifts/won.choices-driftSuccess), 0.01, 10)
	w.setSteps()
}

// penalise adds the cost of each candidate's squared weights, which the lanes know nothing of.
func (w *walker) penalise(energies mlp.Matrix, l2 float32) {
	weights, drift := w.weights.Slice(0, w.weights.Rows-1), w.Drift.Slice(0, w.weights.Rows-1)
	kernel.Product(w.overlaps, w.drawn.Inputs.Plain(), weights)
	kernel.AddProduct(w.overlaps, w.drawn.Inputs.Plain(), drift)
	// Only differences from the incumbent matter. row holds the centre's.
	clear(w.row)
	for i := range weights.Rows {
		kernel.Mix(w.moved, 2, weights.Padded(i), 1, drift.Padded(i))
		kernel.Multiply(w.moved, w.moved, drift.Padded(i))
		kernel.Add(w.row, w.row, w.moved)
	}
	width := weights.Cols / energies.Cols
	for j, centre := range w.row[:weights.Cols] {
		energies.Row(work.Centre)[j/width] += float32(l2 * centre)
	}
	for k := range w.Pairs {
		inputs := w.drawn.Inputs.Row(k)[:weights.Rows]
		length, overlaps := float32(dot(inputs, inputs)), w.overlaps.Row(k)
		up, down := energies.Row(work.FirstPair+2*k), energies.Row(work.FirstPair+2*k+1)
		for j, unit := range w.drawn.Units.Row(k) {
			even, odd := w.row[j]+float32(length*unit*unit), float32(2*unit*overlaps[j])
			up[j/width] += float32(l2 * (even + odd))
			down[j/width] += float32(l2 * (even - odd))
		}
	}
}

// reshape makes the perturbations undo the correlations of the layer's inputs, so that every
// direction changes the units' sums about equally.
func (w *walker) reshape(moment mlp.Matrix, visit int) {
	n := moment.Rows
	if n == 0 {
		return
	}
	kernel.Mix(w.moment.Data, 0.7, w.moment.Data, 1, moment.Data)
	if !due(visit, max(4, n/8)) {
		return
	}
	// The last input is the constant 1.
	rows, trace := float64(w.moment.Row(n - 1)[n-1]), 0.
	for i := range n {
		for j, v := range w.moment.Row(i) {
			w.factor[i*n+j] = float64(v) / rows
		}
		trace += w.factor[i*n+i]
	}
	for i := range n {
		w.factor[i*n+i] += float64(ridge * trace / float64(n))
	}
	lower, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Lower, N: n, Stride: n, Data: w.factor})
	if !ok || !(trace <= math.MaxFloat32) || !lapack64.Trtri(lower) {
		clear(w.moment.Data)
		return
	}
	for i := range n {
		for j := range i + 1 {
			w.Shaping.Row(i)[j] = float32(w.factor[i*n+j])
		}
	}
}
