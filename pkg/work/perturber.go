package work

import (
	"slices"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/shard"
)

// sampledOutputs is about how many of a wide read-out's outputs a pass compares hidden layers on.
// Rows differ far more than neighbouring outputs do, so the time is better spent on more rows.
const sampledOutputs = 64

// perturber measures the energy of each candidate of a Perturb task. The layers below the one
// that differs run once for all of them.
type perturber struct {
	*lane
	Perturbing
	drawn   Perturbations
	rounder *mlp.Rounder
	// meters holds the fit's own, then the smooth one. measure is the task's.
	meters  [2]*energy.Meter
	measure *energy.Meter
	worst   bool
	layers  []mlp.Matrix

	// The pass's outputs are every stride-th from first. targets holds them for each block.
	first, stride, count int
	targets              [passBlocks][]float32
	// resting holds the layer's sums at the centre, and moves what each pair's vector makes of its inputs.
	resting, moves mlp.Matrix
	centre, trial  mlp.Matrix
	cells          mlp.Matrix
	floats         [7][]float32
}

func newPerturber(l *lane) *perturber {
	smooth := Perturbing{Smooth: true}
	return &perturber{lane: l, rounder: mlp.NewRounder(l.shape), layers: make([]mlp.Matrix, l.shape.Layers()),
		meters: [2]*energy.Meter{l.meter, energy.NewMeter(smooth.Energy(&l.fit.Spec), l.shape)}}
}

// scratchMatrix returns buffer i as a matrix with any contents.
func (p *perturber) scratchMatrix(i, rows, cols int) mlp.Matrix {
	p.floats[i] = Resize(p.floats[i], rows*kernel.Stride(cols))
	return kernel.View(p.floats[i], rows, cols)
}

func (p *perturber) run(task *Task, body []float32) {
	if p.fresh {
		p.begin(task)
	}
	energies, moment := p.Sums(&p.fit.Spec, body)
	if p.fresh {
		clear(energies.Data)
	}
	p.chooseOutputs(task.Round)
	for layer := range p.Layer {
		p.hidden(layer)
	}
	in := p.inUse(p.values[p.Layer])
	if moment.Rows > 0 {
		turned := p.scratchMatrix(0, p.cols, in.Rows)
		kernel.Transpose(turned, in)
		if p.fresh {
			clear(moment.Data)
		}
		kernel.AddProduct(moment, in.Plain(), turned)
	}

	p.resting, p.moves = p.scratchMatrix(1, p.Drift.Cols, p.cols), p.scratchMatrix(2, p.Pairs, p.cols)
	kernel.Product(p.moves, p.drawn.Inputs.Plain(), in)
	kernel.Product(p.resting, p.centre.T(), in)
	// The candidates meet the same noise, so that their differences are their own.
	random := p.random
	for c := range p.Candidates() {
		p.random = random
		weights, inputs, start := p.candidate(c)
		if p.Layer == len(p.shape.Hidden) {
			p.readOut(weights, inputs, start, energies.Row(c), c == Incumbent)
			continue
		}
		kernel.Fused(p.input(p.Layer+1), weights, inputs, &kernel.Fusion{Start: start, Then: p.activation})
		for layer := p.Layer + 1; layer < len(p.shape.Hidden); layer++ {
			p.hidden(layer)
		}
		last := len(p.shape.Hidden)
		sampled := kernel.Scalars{Data: p.layers[last].Data[p.first:], Row: p.stride, Col: p.layers[last].Stride}
		p.readOut(sampled, p.inUse(p.values[last]), kernel.Scalars{}, energies.Row(c), c == Incumbent)
	}
}

// begin does what is the same for every pass of a lane.
func (p *perturber) begin(task *Task) {
	p.Perturbing, p.worst = ViewPerturbing(p.shape, task.Params), task.Kind == PerturbWorst
	if p.measure = p.meters[0]; p.Smooth {
		p.measure = p.meters[1]
	}
	for layer := range p.layers {
		p.layers[layer] = p.shape.Layer(task.Weights, layer)
	}
	p.drawn.Draw(&p.fit.Spec, &p.Perturbing, task.Round)
	p.centre, p.trial = p.scratchMatrix(3, p.Drift.Rows, p.Drift.Cols), p.scratchMatrix(4, p.Drift.Rows, p.Drift.Cols)
	kernel.Add(p.centre.Data, p.layers[p.Layer].Data, p.Drift.Data)
}

func (p *perturber) hidden(layer int) {
	kernel.Fused(p.input(layer+1), p.layers[layer].T(), p.inUse(p.values[layer]), &kernel.Fusion{Then: p.activation})
}

// candidate returns the layer's sums under candidate c, as start + weights times inputs.
func (p *perturber) candidate(c int) (weights kernel.Scalars, inputs mlp.Matrix, start kernel.Scalars) {
	pair, in := (c-FirstPair)/2, p.inUse(p.values[p.Layer])
	if c >= FirstPair && c%2 == 1 {
		units := p.scratchMatrix(5, 1, p.Drift.Cols)
		kernel.Scale(units.Padded(0), -1, p.drawn.Units.Padded(pair))
		weights = units.T()
	} else if c >= FirstPair {
		weights = p.drawn.Units.Slice(pair, 1).T()
	}
	switch rounds := p.shape.Arithmetic.WeightBits > 0; {
	case c == Incumbent && !rounds:
		return p.layers[p.Layer].T(), in, start
	case c == Centre && !rounds:
		return weights, inputs, p.resting.AsStart()
	case !rounds:
		return weights, p.moves.Slice(pair, 1), p.resting.AsStart()
	case c == Incumbent:
		copy(p.trial.Data, p.layers[p.Layer].Data)
	case c == Centre:
		copy(p.trial.Data, p.centre.Data)
	default:
		units := mlp.Matrix{Data: weights.Data, Rows: 1, Cols: p.trial.Cols}
		kernel.Fused(p.trial, p.drawn.Inputs.Slice(pair, 1).T(), units, &kernel.Fusion{Start: p.centre.AsStart()})
	}
	p.rounder.Layer(p.trial)
	return p.trial.T(), in, start
}

// chooseOutputs picks the outputs that this pass measures, and lays out their targets.
func (p *perturber) chooseOutputs(round int) {
	outputs := p.shape.Outputs()
	p.first, p.stride = 0, 1
	if p.Layer < len(p.shape.Hidden) && p.measure.Piecewise() && outputs >= 2*sampledOutputs {
		// An odd stride does not fall in step with the rows of a map of even width.
		random := p.keys[0].For("o").At(round).Stream()
		p.stride = outputs/sampledOutputs | 1
		p.first = random.IntN(p.stride)
	}
	p.count = (outputs - p.first + p.stride - 1) / p.stride
	sampled := p.scratchMatrix(6, passBlocks*(p.count+1), shard.Rows)
	for b, block := range p.blocks {
		if p.targets[b] = p.layout.Targets(block, p.first); p.stride > 1 {
			every := kernel.Scalars{Data: p.targets[b], Row: p.stride * shard.Rows}
			rows := sampled.Slice(b*p.count, p.count)
			kernel.Fused(rows, kernel.Scalars{}, mlp.Matrix{}, &kernel.Fusion{Start: every})
			p.targets[b] = rows.Data
		}
	}
}

// readOut adds one candidate's energy to totals, from logits that are start + weights times inputs.
// totals has one element, or one for each output.
func (p *perturber) readOut(weights kernel.Scalars, inputs mlp.Matrix, start kernel.Scalars, totals []float32, incumbent bool) {
	var energies energy.PerPattern
	for first := 0; first < p.count; first += p.logits.Rows {
		logits := p.inUse(p.logits.Slice(0, min(p.logits.Rows, p.count-first)))
		kernel.Fused(logits, fromRow(weights, first), inputs, &kernel.Fusion{Start: fromRow(start, first)})
		if len(totals) > 1 {
			p.byOutput(logits, first, totals[first:])
			if incumbent {
				for i := range logits.Rows {
					kernel.Add(energies[:], energies[:], p.cells.Row(i))
				}
			}
			continue
		}
		for b, block := range p.blocks {
			if targets := p.targets[b][first*shard.Rows:]; p.copies == 1 {
				p.measure.Residual(p.group(logits, b, 0), targets, block.Weights(), &energies)
			} else {
				p.measure.PairResidual(p.group(logits, b, 0), p.group(logits, b, 1), targets, block.Weights(), &energies)
			}
		}
	}
	kernel.Scale(energies[:], float32(p.stride), energies[:])
	if p.worst {
		totals[0] = max(totals[0], slices.Max(energies[:]))
	} else if len(totals) == 1 {
		totals[0] += total(&energies)
	}
	if incumbent {
		p.energies = energies
	}
}

func (p *perturber) byOutput(logits mlp.Matrix, first int, totals []float32) {
	p.cells = p.scratchMatrix(0, logits.Rows, shard.Rows)
	clear(p.cells.Data)
	for b, block := range p.blocks {
		if targets := p.targets[b][first*shard.Rows:]; p.copies == 1 {
			p.measure.ByOutput(p.group(logits, b, 0), targets, block.Weights(), p.cells)
		} else {
			p.measure.PairByOutput(p.group(logits, b, 0), p.group(logits, b, 1), targets, block.Weights(), p.cells)
		}
	}
	for i := range logits.Rows {
		totals[i] += total((*energy.PerPattern)(p.cells.Row(i)))
	}
}

// total adds in a tree, whose branches do not wait for each other.
func total(e *energy.PerPattern) float32 {
	return e[0] + e[1] + (e[2] + e[3]) + (e[4] + e[5] + (e[6] + e[7])) +
		(e[8] + e[9] + (e[10] + e[11]) + (e[12] + e[13] + (e[14] + e[15])))
}

func fromRow(s kernel.Scalars, row int) kernel.Scalars {
	if s.Data != nil {
		s.Data = s.Data[row*s.Row:]
	}
	return s
}
