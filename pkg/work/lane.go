package work

import (
	"slices"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/shard"
)

// passBlocks is how many blocks go through the network together.
const passBlocks = kernel.Panel / shard.Rows

// lane is one thread's scratch for computing lanes. Its matrices have a row for each unit and a
// column for each pattern, so that a narrow layer wastes none of a vector. With jitter, the
// columns of x + Gap z are followed by those of x - Gap z.
type lane struct {
	fit        *Fit
	shape      *mlp.Shape
	layout     shard.Layout
	meter      *energy.Meter
	activation *kernel.Activation
	copies     int
	// random feeds the noise of an inexact activation.
	random noise.Stream

	// The pass in hand: its blocks, a key for each, and whether it is the lane's first.
	blocks, scratch []shard.Block
	keys            []noise.Key
	cols            int
	fresh           bool
	energies        energy.PerPattern

	// values[l] is the input of layer l, above a row of ones. sums[l] precedes its activation.
	values, sums []mlp.Matrix
	// credits has a row for each hidden unit: half the energy's slope against that unit's sum.
	// pull is the same against the last hidden layer's values.
	credits, pull  mlp.Matrix
	logits, z, raw mlp.Matrix
	turned         []float32

	prober    *prober
	sweeper   *sweeper
	perturber *perturber
}

func newLane(fit *Fit) *lane {
	shape := &fit.Shape
	l := &lane{fit: fit, shape: shape, layout: fit.Layout(), copies: 1,
		meter: energy.NewMeter(fit.Energy, shape)}
	l.activation = shape.Kernel(&l.random)
	if fit.Energy.Jitter != nil {
		l.copies, l.z, l.raw = 2, kernel.NewMatrix(shape.Inputs, shard.Rows), kernel.NewMatrix(shape.Inputs, shard.Rows)
	}
	for range passBlocks {
		l.scratch = append(l.scratch, Floats(l.layout.Len()))
	}
	cols, chunk := l.copies*kernel.Panel, shape.Outputs()
	for layer := range shape.Layers() {
		in, _ := shape.Fan(layer)
		l.values, l.pull = append(l.values, kernel.NewMatrix(in+1, cols)), kernel.NewMatrix(in, cols)
		for j := range cols {
			l.values[layer].Row(in)[j] = 1
		}
	}
	for _, units := range shape.Hidden {
		l.sums = append(l.sums, kernel.NewMatrix(units, cols))
	}
	if l.meter.Piecewise() {
		chunk = min(chunk, OutputChunk)
	}
	l.credits, l.logits = kernel.NewMatrix(shape.HiddenUnits(), cols), kernel.NewMatrix(chunk, cols)
	l.turned = Floats(cols * (kernel.Stride(max(chunk, shape.HiddenUnits())) + kernel.Group))
	return l
}

// sum computes one leaf of the tree.
func (l *lane) sum(task *Task, index int, sums Sums) error {
	draws := l.fit.Draws(task, index)
	if draws == 0 {
		clear(sums)
		return nil
	}
	var total, mass, patterns float64
	var worst float32
	for first := 0; first < draws; first += passBlocks {
		if err := l.load(task, index, first, min(passBlocks, draws-first)); err != nil {
			return err
		}
		methods[task.Kind].add(l, task, sums.Body())
		if l.fit.Energy.Loss == energy.Worst {
			worst = max(worst, slices.Max(l.energies[:]))
		} else {
			total += sumOf(&l.energies)
		}
		for _, block := range l.blocks {
			mass, patterns = mass+sumOf(block.Masses()), patterns+sumOf(block.Weights())
		}
	}
	*(*[HeadLen]float32)(sums) = [HeadLen]float32{float32(total), float32(mass), float32(patterns), worst}
	return nil
}

func sumOf(values *energy.PerPattern) float64 {
	total := 0.
	for _, v := range values {
		total += float64(v)
	}
	return total
}

// load draws the blocks of one pass, and lays out their inputs.
func (l *lane) load(task *Task, index, first, count int) error {
	l.blocks, l.keys, l.energies = l.blocks[:0], l.keys[:0], energy.PerPattern{}
	l.cols, l.fresh = count*l.copies*shard.Rows, first == 0
	for b := range count {
		drawn := l.fit.Draw(task, index, first+b)
		block, err := l.fit.Set(task).Block(drawn, l.scratch[b])
		if err != nil {
			return err
		}
		l.blocks, l.keys = append(l.blocks, block), append(l.keys, l.fit.Seed.At(task.Round).At(drawn))
	}
	for b, block := range l.blocks {
		up, down := l.group(l.values[0], b, 0), l.group(l.values[0], b, l.copies-1)
		jitter := l.fit.Energy.Jitter
		if jitter != nil {
			jitter.Draw(l.z, l.raw, l.keys[b].For("z"))
		}
		for i := range l.shape.Inputs {
			x := block[i*shard.Rows:][:shard.Rows]
			if jitter == nil {
				copy(up.Row(i), x)
				continue
			}
			kernel.Mix(up.Row(i), 1, x, energy.Gap, l.z.Row(i))
			kernel.Mix(down.Row(i), 1, x, -energy.Gap, l.z.Row(i))
		}
	}
	if grid, rounds := l.shape.InputGrid(); rounds {
		grid.Apply(l.input(0))
	}
	l.random = l.keys[0].For("n").Stream()
	return nil
}

// group returns the columns of m that belong to one copy of block b.
func (l *lane) group(m mlp.Matrix, b, side int) mlp.Matrix {
	return m.Columns((side*len(l.blocks)+b)*shard.Rows, shard.Rows)
}

// inUse returns the columns of m that this pass fills.
func (l *lane) inUse(m mlp.Matrix) mlp.Matrix { return m.Columns(0, l.cols) }

// input returns what a layer multiplies by its weights, without the row of ones.
func (l *lane) input(layer int) mlp.Matrix {
	return l.inUse(l.values[layer].Slice(0, l.values[layer].Rows-1))
}

// biases offers a layer's biases to a product whose rows are units.
func biases(layer mlp.Matrix) kernel.Scalars {
	return kernel.Scalars{Data: layer.Row(layer.Rows - 1), Row: 1}
}

// forward runs the hidden layers.
func (l *lane) forward(weights []float32) {
	for layer := range l.shape.Hidden {
		w, sums := l.shape.Layer(weights, layer), l.inUse(l.sums[layer])
		kernel.Fused(sums, w.T(), l.input(layer), &kernel.Fusion{Bias: biases(w)})
		kernel.Fused(l.input(layer+1), kernel.Scalars{}, mlp.Matrix{}, &kernel.Fusion{Start: sums.AsStart(), Then: l.activation})
	}
}

// credit returns the credits of one hidden layer.
func (l *lane) credit(layer int) mlp.Matrix {
	first := 0
	for _, units := range l.shape.Hidden[:layer] {
		first += units
	}
	return l.inUse(l.credits.Slice(first, l.shape.Hidden[layer]))
}

// accumulate adds left times the transpose of right to dst: a sum over the pass's patterns.
func (l *lane) accumulate(dst, left, right mlp.Matrix) {
	turned := kernel.View(l.turned, l.cols, right.Rows)
	kernel.Transpose(turned, right)
	if l.fresh {
		kernel.Product(dst, left.Plain(), turned)
	} else {
		kernel.AddProduct(dst, left.Plain(), turned)
	}
}

// accumulateHidden turns the hidden units' credits into their weights' credits.
func (l *lane) accumulateHidden(body []float32) {
	for layer := range l.shape.Hidden {
		l.accumulate(l.shape.Layer(body, layer), l.values[layer], l.credit(layer))
	}
}
