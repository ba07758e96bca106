package objective

import (
	"math"
	"slices"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// twin is the exact network, linearised on a sample. It cannot say what the black box will output, but
// it says roughly how those outputs move with the weights, and asking it costs no evaluation.
// Its matrices have a column for each pattern.
type twin struct {
	shape   mlp.Shape
	weights []float32
	sample  *sample
	// values[l] is the input of layer l, above a row of ones. slopes[l] is that of its activation, and changes[l] is scratch.
	values, slopes, changes []mlp.Matrix
	// outputs has a row for each pattern.
	outputs mlp.Matrix
}

func newTwin(shape mlp.Shape, weights []float32, s *sample) *twin {
	if shape.Activation == mlp.Threshold {
		shape.Activation = mlp.Sigmoid
	}
	t, patterns := &twin{shape: shape, weights: weights, sample: s}, len(s.inputs)
	values := columns(s.inputs, 1)
	for l := range shape.Layers() {
		copy(values.Row(values.Rows-1), slices.Repeat([]float32{1}, patterns))
		w := shape.Layer(weights, l)
		sums := kernel.NewMatrix(w.Cols, patterns)
		kernel.Product(sums, w.T(), values)
		t.values, t.slopes, t.changes = append(t.values, values), append(t.slopes, sums), append(t.changes, kernel.NewMatrix(w.Cols, patterns))
		if l < len(shape.Hidden) {
			values = kernel.NewMatrix(w.Cols+1, patterns)
			copy(values.Data, sums.Data)
			shape.Activation.Kernel().Apply(values)
			shape.Activation.Slopes(sums, values)
		}
	}
	t.outputs = kernel.NewMatrix(patterns, shape.Outputs())
	kernel.Transpose(t.outputs, t.slopes[len(shape.Hidden)])
	for i := range patterns {
		shape.Heads.Squash(t.outputs.Row(i))
	}
	return t
}

// pull returns the gradient of the logits, summed with a row of factors for each pattern, which it overwrites.
func (t *twin) pull(factors mlp.Matrix) []float32 {
	for i, targets := range t.sample.targets {
		row, share := factors.Row(i), t.sample.weights[i]/float32(t.sample.mass)
		for m, target := range targets {
			if row[m] *= share; !energy.Active(target) {
				row[m] = 0
			}
		}
	}
	gradient := work.Floats(len(t.weights))
	kernel.Transpose(t.changes[len(t.shape.Hidden)], factors)
	for l := len(t.shape.Hidden); l >= 0; l-- {
		credits := t.changes[l]
		turned := kernel.NewMatrix(credits.Cols, credits.Rows)
		kernel.Transpose(turned, credits)
		kernel.Product(t.shape.Layer(gradient, l), t.values[l].Plain(), turned)
		if l > 0 {
			below := t.changes[l-1]
			kernel.Product(below, t.shape.Layer(t.weights, l).Plain(), credits)
			kernel.Multiply(below.Data, below.Data, t.slopes[l-1].Data)
		}
	}
	return gradient
}

// curve multiplies a change of the weights by the Gauss-Newton matrix: how the gradient would change with it.
func (t *twin) curve(change []float32) []float32 {
	for l, moved := range t.changes {
		kernel.Product(moved, t.shape.Layer(change, l).T(), t.values[l])
		if l > 0 {
			kernel.AddProduct(moved, t.shape.Layer(t.weights, l).T(), t.changes[l-1])
		}
		if l < len(t.shape.Hidden) {
			kernel.Multiply(moved.Data, moved.Data, t.slopes[l].Data)
		}
	}
	moved := kernel.NewMatrix(t.outputs.Rows, t.outputs.Cols)
	kernel.Transpose(moved, t.changes[len(t.shape.Hidden)])
	// Where the twin is sure of a class, the black box may not be, so no logit counts for nothing.
	const doubt = 0.03
	bent := make([]float32, moved.Cols)
	for i := 0; i < moved.Rows && !t.shape.Heads.AllLinear(); i++ {
		copy(bent, moved.Row(i))
		t.shape.Heads.Bend(bent, t.outputs.Row(i))
		kernel.Mix(moved.Row(i), 1-doubt, bent, doubt, moved.Row(i))
	}
	return t.pull(moved)
}

// likely multiplies a vector by the covariance of the faults that hardware tends to have: a gain and
// an offset for each unit, and smaller errors in each weight.
func (t *twin) likely(v []float32) []float32 {
	const ownShare = 0.3
	result := work.Floats(len(v))
	for l := range t.shape.Layers() {
		w, in, out := t.shape.Layer(t.weights, l), t.shape.Layer(v, l), t.shape.Layer(result, l)
		gains, typical := make([]float32, w.Cols), float32(dot(w.Data, w.Data)/float64(w.Rows*w.Cols))+1e-6
		for i := range w.Rows {
			for j, weight := range w.Row(i) {
				gains[j] += weight * in.Row(i)[j]
			}
		}
		for i := range w.Rows {
			for j, weight := range w.Row(i) {
				out.Row(i)[j] = weight*gains[j] + ownShare*(weight*weight+typical)*in.Row(i)[j]
			}
		}
		kernel.Add(out.Row(w.Rows-1), out.Row(w.Rows-1), in.Row(w.Rows-1))
	}
	return result
}

// correction returns the change of the weights that would cancel the black box's residuals if it
// moved as the twin does. Stopping conjugate gradients early keeps it to the likeliest causes.
func (t *twin) correction(residuals []Row, iterations int) []float32 {
	factors := kernel.NewMatrix(t.outputs.Rows, t.outputs.Cols)
	for i, row := range residuals {
		kernel.Scale(factors.Row(i), -1, row)
	}
	left, change := t.pull(factors), work.Floats(len(t.weights))
	direction := t.likely(left)
	size := dot(left, direction)
	for range iterations {
		curved := t.curve(direction)
		step := size / dot(direction, curved)
		if !(step > 0 && step < math.MaxFloat32) {
			break
		}
		kernel.Mix(change, 1, change, float32(step), direction)
		kernel.Mix(left, 1, left, -float32(step), curved)
		next, before := t.likely(left), size
		size = dot(left, next)
		kernel.Mix(direction, 1, next, float32(size/before), direction)
	}
	return change
}

func dot(x, y []float32) (total float64) {
	for i, v := range x {
		total += float64(v) * float64(y[i])
	}
	return total
}
