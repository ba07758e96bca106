package work

import (
	"slices"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/shard"
)

// prober finds the hidden units' credits by running the hidden layers forward under probes.
type prober struct {
	*lane
	Probing
	layers []mlp.Matrix

	order  []int
	trials []trial
	// slopes has a row for each axis: the pattern's slope along it, over the chance of the try.
	slopes mlp.Matrix
	// shifts has a row of biases for each probe of a batch. moved takes turns to hold its layers.
	shifts mlp.Matrix
	moved  [2]mlp.Matrix
}

type trial struct {
	axis int
	size float32
}

func newProber(l *lane) *prober {
	n, widest := Probed(l.shape), slices.Max(l.shape.Hidden)
	return &prober{lane: l, layers: make([]mlp.Matrix, len(l.shape.Hidden)), order: make([]int, n), trials: make([]trial, 0, n),
		slopes: kernel.NewMatrix(n, l.credits.Cols), shifts: kernel.NewMatrix(ProbeBatch, l.shape.HiddenUnits()),
		moved: [2]mlp.Matrix{kernel.NewMatrix(widest, kernel.Panel), kernel.NewMatrix(widest, kernel.Panel)}}
}

func (p *prober) run(task *Task, body []float32) {
	p.Probing = ViewProbing(p.shape, task.Params)
	p.creditLastLayer()
	if p.Axes.Rows == 0 {
		return
	}
	for layer := range p.layers {
		p.layers[layer] = p.shape.Layer(task.Weights, layer)
	}
	clear(p.slopes.Data)
	for b, key := range p.keys {
		p.choose(key.For("p"))
		for batch := range slices.Chunk(p.trials, ProbeBatch) {
			p.shift(batch)
			for side := range p.copies {
				p.try(batch, b, side)
			}
		}
	}
	slopes, first := p.inUse(p.slopes), 0
	for layer, scale := range p.Scales {
		credit := p.credit(layer)
		kernel.Product(credit, kernel.Scalars{Data: p.Axes.Data[first:], Row: 1, Col: p.Axes.Stride}, slopes)
		cells := credit.Data[:credit.Rows*credit.Stride]
		kernel.Scale(cells, 1/scale, cells)
		first += credit.Rows
	}
	_, moment := ProbeSums(p.shape, body)
	p.accumulate(moment, slopes, slopes)
}

// creditLastLayer shifts all of the last layer's sums at once, with a random sign.
func (p *prober) creditLastLayer() {
	last, random := len(p.layers)-1, p.keys[0].For("l").Stream()
	size := *p.Size * random.Sign()
	p.shifts.Data[0] = size
	credit, values := p.credit(last), p.values[last+1]
	kernel.Fused(credit, kernel.Scalars{}, mlp.Matrix{},
		&kernel.Fusion{Start: p.sums[last].AsStart(), Bias: kernel.Scalars{Data: p.shifts.Data}, Then: p.activation})
	cells := credit.Data[:credit.Rows*credit.Stride]
	kernel.Mix(cells, 1/size, cells, -1/size, values.Data)
	kernel.Multiply(cells, cells, p.pull.Data)
}

// choose draws a block's probes. Laying the chances end to end, in a random order, and taking an
// axis at every whole step gives each its chance and every block the same amount of work.
func (p *prober) choose(key noise.Key) {
	random := key.Stream()
	for i := range p.order {
		p.order[i] = i
	}
	random.Shuffle(p.order)
	p.trials = p.trials[:0]
	covered := random.Float64()
	for _, axis := range p.order {
		if covered += float64(p.Chances[axis]); covered >= 1 {
			covered--
			p.trials = append(p.trials, trial{axis, *p.Size * random.Sign()})
		}
	}
}

// shift works out the biases under each probe. The first layer's sums already hold its own.
func (p *prober) shift(batch []trial) {
	for i, t := range batch {
		axis, shifts := p.Axes.Row(t.axis), p.shifts.Row(i)
		for layer, scale := range p.Scales {
			w := p.layers[layer]
			kernel.Mix(shifts[:w.Cols], t.size*scale, axis, float32(min(layer, 1)), w.Row(w.Rows-1))
			axis, shifts = axis[w.Cols:], shifts[w.Cols:]
		}
	}
}

// try runs one copy of block b under a batch of probes, each in its own group of columns.
func (p *prober) try(batch []trial, b, side int) {
	var in mlp.Matrix
	shifts := p.shifts.Data
	for layer, w := range p.layers {
		out := p.moved[layer%2].Slice(0, w.Cols).Columns(0, len(batch)*shard.Rows)
		fusion := kernel.Fusion{Bias: kernel.Scalars{Data: shifts, Row: 1, Col: p.shifts.Stride}, Then: p.activation}
		switch layer {
		case 0:
			fusion.Start = kernel.Scalars{Data: p.group(p.sums[0], b, side).Data, Row: p.sums[0].Stride}
		case len(p.layers) - 1:
			fusion.Bias = biases(w)
		}
		kernel.Fused(out, w.T(), in, &fusion)
		in, shifts = out, shifts[w.Cols:]
	}
	rest, pull, slopes := p.group(p.values[len(p.layers)], b, side), p.group(p.pull, b, side), p.group(p.slopes, b, side)
	for i, t := range batch {
		slope := slopes.Row(t.axis)
		kernel.Response((*kernel.PerColumn)(slope), in.Columns(i*shard.Rows, shard.Rows), rest, pull)
		kernel.Scale(slope, 1/(t.size*p.Chances[t.axis]), slope)
	}
}
