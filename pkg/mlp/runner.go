package mlp

import "example.com/sounder/pkg/internal/kernel"

// Batch is the most patterns that a Runner takes at a time.
const Batch = 48

// Runner runs a network on batches of patterns, one to a row. It is for one goroutine, and each
// matrix that it returns is valid until its next call.
type Runner struct {
	net        *Net
	layers     []Matrix
	activation *kernel.Activation
	// rounded holds the inputs of a network that rounds them.
	rounded Matrix
	// values[l] is the output of layer l. changes[l] is the derivative at its input.
	values, slopes, changes []Matrix
	turned                  []Matrix
}

// NewRunner returns a runner that sees later changes to net's weights, until Pullback is first used.
func NewRunner(net *Net) *Runner {
	r := &Runner{net: net, activation: net.Kernel(nil)}
	if _, rounds := net.InputGrid(); rounds {
		r.rounded = kernel.NewMatrix(Batch, net.Inputs)
	}
	for l := range net.Layers() {
		layer := net.Layer(net.Weights, l)
		r.layers = append(r.layers, layer)
		r.values = append(r.values, kernel.NewMatrix(Batch, layer.Cols))
	}
	return r
}

// Logits returns the read-out's sums for the rows of x.
func (r *Runner) Logits(x Matrix) Matrix { return r.forward(x, false) }

// Linearise is Logits, and also prepares Pullback and Push at the rows of x.
func (r *Runner) Linearise(x Matrix) Matrix {
	if r.changes == nil {
		r.changes = []Matrix{kernel.NewMatrix(Batch, r.net.Inputs)}
		for _, layer := range r.layers {
			r.slopes = append(r.slopes, kernel.NewMatrix(Batch, layer.Cols))
			r.changes = append(r.changes, kernel.NewMatrix(Batch, layer.Cols))
		}
	}
	return r.forward(x, true)
}

func (r *Runner) forward(x Matrix, keepSlopes bool) Matrix {
	if grid, rounds := r.net.InputGrid(); rounds {
		for i := range x.Rows {
			grid.Round(r.rounded.Row(i), x.Row(i))
		}
		x = r.rounded.Slice(0, x.Rows)
	}
	for l, layer := range r.layers {
		out, inputs := r.values[l].Slice(0, x.Rows), layer.Rows-1
		fusion := kernel.Fusion{Start: kernel.Scalars{Data: layer.Padded(inputs), Col: kernel.Group}}
		hidden := l < len(r.net.Hidden)
		if hidden && !keepSlopes {
			fusion.Then = r.activation
		}
		kernel.Fused(out, x.Plain(), layer.Slice(0, inputs), &fusion)
		if hidden && keepSlopes {
			copy(r.slopes[l].Data, out.Data[:out.Rows*out.Stride])
			r.activation.Apply(out)
			r.net.Activation.Slopes(r.slopes[l].Slice(0, x.Rows), out)
		}
		x = out
	}
	return x
}

// Pullback returns, for each linearised pattern, the input gradient of its logits weighted by
// its row of pull. This is the layer-by-layer recursion in the appendix of Oh, Marks and El-Sharkawi.
func (r *Runner) Pullback(pull Matrix) Matrix {
	for l := len(r.turned); l < len(r.layers); l++ {
		weights := r.layers[l].Slice(0, r.layers[l].Rows-1)
		r.turned = append(r.turned, kernel.NewMatrix(weights.Cols, weights.Rows))
		kernel.Transpose(r.turned[l], weights)
	}
	for l := len(r.layers) - 1; l >= 0; l-- {
		below := r.changes[l].Slice(0, pull.Rows)
		kernel.Product(below, pull.Plain(), r.turned[l])
		if l > 0 {
			cells := below.Data[:below.Rows*below.Stride]
			kernel.Multiply(cells, cells, r.slopes[l-1].Data)
		}
		pull = below
	}
	return pull
}

// Push returns the change in one linearised pattern's logits along each row of directions.
func (r *Runner) Push(pattern int, directions Matrix) Matrix {
	for l, layer := range r.layers {
		above := r.changes[l+1].Slice(0, directions.Rows)
		kernel.Product(above, directions.Plain(), layer.Slice(0, layer.Rows-1))
		for i := 0; l < len(r.net.Hidden) && i < above.Rows; i++ {
			kernel.Multiply(above.Padded(i), above.Padded(i), r.slopes[l].Padded(pattern))
		}
		directions = above
	}
	return directions
}
