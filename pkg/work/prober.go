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
	// nudges has a row for each probe of a block, and so has shifts[l]: what it does to layer l's biases.
	nudges mlp.Matrix
	shifts []mlp.Matrix
	// moved takes turns to hold the layers of a batch of probes.
	moved [2]mlp.Matrix
	// gains holds how much a layer's values move with their sums.
	gains  mlp.Matrix
	raised []float32
}

type trial struct {
	axis int
	size float32
}

func newProber(l *lane) *prober {
	n, widest := Probed(l.shape), slices.Max(l.shape.Hidden)
	p := &prober{lane: l, layers: make([]mlp.Matrix, len(l.shape.Hidden)), order: make([]int, n), trials: make([]trial, 0, n),
		slopes: kernel.NewMatrix(n, l.credits.Cols), nudges: kernel.NewMatrix(nudgeBatch, n), gains: kernel.NewMatrix(widest, l.credits.Cols),
		moved: [2]mlp.Matrix{kernel.NewMatrix(widest, kernel.Panel), kernel.NewMatrix(widest, kernel.Panel)}}
	for _, units := range l.shape.Hidden {
		p.shifts = append(p.shifts, kernel.NewMatrix(nudgeBatch, units))
	}
	return p
}

// nudgeBatch is how many probes are turned into shifts of the biases together.
const nudgeBatch = 6 * ProbeBatch

func (p *prober) run(task *Task, body []float32) {
	p.Probing = ViewProbing(p.shape, task.Params)
	if p.Axes.Rows > 0 {
		p.probe(task.Weights)
		_, moment := ProbeSums(p.shape, body)
		p.accumulate(moment, p.inUse(p.slopes), p.inUse(p.slopes))
	}
	first := 0
	for layer, scale := range p.Scales {
		pull := p.credit(layer)
		kernel.Product(pull, kernel.Scalars{Data: p.Axes.Data[first:], Row: 1, Col: p.Axes.Stride}, p.inUse(p.slopes))
		p.creditSums(layer, pull, 1/scale)
		first += pull.Rows
	}
	p.creditSums(len(p.layers)-1, p.pull, 1)
}

func (p *prober) probe(weights []float32) {
	for layer := range p.layers {
		p.layers[layer] = p.shape.Layer(weights, layer)
	}
	clear(p.slopes.Data)
	for b, key := range p.keys {
		p.choose(key.For("p"))
		for trials := range slices.Chunk(p.trials, nudgeBatch) {
			p.shift(trials)
			for first := 0; first < len(trials); first += ProbeBatch {
				for side := range p.copies {
					p.try(trials[first:min(first+ProbeBatch, len(trials))], first, b, side)
				}
			}
		}
	}
}

// creditSums turns the pull on a layer's values into the credits of its sums. A value depends on
// no other unit's sum, so one shift of them all, with a random sign, shows how much each moves.
func (p *prober) creditSums(layer int, pull mlp.Matrix, factor float32) {
	if size := p.shape.Roughness(); size > 0 {
		p.creditRoughSums(layer, pull, factor, size)
		return
	}
	random := p.keys[0].For("l").At(layer).Stream()
	size, credit := p.shifts[0].Data[:1], p.credit(layer)
	size[0] = *p.Size * random.Sign()
	kernel.Fused(p.inUse(p.gains.Slice(0, credit.Rows)), kernel.Scalars{}, mlp.Matrix{},
		&kernel.Fusion{Start: p.sums[layer].AsStart(), Bias: kernel.Scalars{Data: size}, Then: p.activation})
	gains := p.gains.Data[:credit.Rows*credit.Stride]
	kernel.Mix(gains, factor/size[0], gains, -factor/size[0], p.values[layer+1].Data)
	kernel.Multiply(credit.Data[:len(gains)], gains, pull.Data)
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

// shift works out the biases under each probe: nudging a layer's values alike for every pattern
// is the same as shifting the next layer's biases. Layer 1 starts from sums that hold its own.
func (p *prober) shift(trials []trial) {
	for i, t := range trials {
		axis, nudge := p.Axes.Row(t.axis), p.nudges.Row(i)
		for layer, scale := range p.Scales {
			units := p.shape.Hidden[layer]
			kernel.Scale(nudge[:units], t.size*scale, axis)
			axis, nudge = axis[units:], nudge[units:]
		}
	}
	nudges := p.nudges.Plain()
	for layer := 1; layer < len(p.layers); layer++ {
		w, fusion := p.layers[layer], kernel.Fusion{}
		inputs := w.Rows - 1
		if layer > 1 {
			fusion.Start = kernel.Scalars{Data: w.Padded(inputs), Col: kernel.Group}
		}
		kernel.Fused(p.shifts[layer].Slice(0, len(trials)), nudges, w.Slice(0, inputs), &fusion)
		nudges.Data = nudges.Data[inputs:]
	}
}

// try runs one copy of block b under a batch of probes, each in its own group of columns.
// Their shifts begin at row first.
func (p *prober) try(batch []trial, first, b, side int) {
	var in mlp.Matrix
	for layer := 1; layer < len(p.layers); layer++ {
		w, shifts := p.layers[layer], p.shifts[layer]
		out := p.moved[layer%2].Slice(0, w.Cols).Columns(0, len(batch)*shard.Rows)
		fusion := kernel.Fusion{Bias: shifts.Slice(first, len(batch)).T(), Then: p.activation}
		if layer == 1 {
			fusion.Start = kernel.Scalars{Data: p.group(p.sums[1], b, side).Data, Row: p.sums[1].Stride}
		}
		kernel.Fused(out, w.T(), in, &fusion)
		in = out
	}
	rest, pull, slopes := p.group(p.values[len(p.layers)], b, side), p.group(p.pull, b, side), p.group(p.slopes, b, side)
	for i, t := range batch {
		slope := slopes.Row(t.axis)
		kernel.Response((*kernel.PerColumn)(slope), in.Columns(i*shard.Rows, shard.Rows), rest, pull)
		kernel.Scale(slope, 1/(t.size*p.Chances[t.axis]), slope)
	}
}
