package work

import (
	"errors"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// The candidates of a Perturb task, in the order of its sums. Mirrored pairs follow from FirstPair.
const (
	// Incumbent is the task's weights as they are.
	Incumbent = iota
	// Centre is the incumbent plus the drift. Each pair lies on both sides of it.
	Centre
	FirstPair
)

const (
	// MaxPairs bounds Perturbing.Pairs.
	MaxPairs = 4096
	// maxShaped is the most inputs for which a layer's perturbations are shaped.
	maxShaped = 256
)

// Perturbing is a view of a Perturb task's Params. The task's candidates differ in one layer.
//
// Each perturbation is the outer product of a random vector over the layer's inputs and one over
// its units, which costs next to nothing to rebuild from the seed.
type Perturbing struct {
	Layer, Pairs int
	// Smooth measures the default energy in place of the fit's own.
	Smooth bool
	// Steps holds the size of the perturbations for each unit.
	Steps []float32
	// Drift is laid out like the layer.
	Drift mlp.Matrix
	// Shaping multiplies the vector over the inputs. It has no rows if the layer is too wide.
	Shaping mlp.Matrix
}

func shaped(shape *mlp.Shape, layer int) int {
	if in, _ := shape.Fan(layer); in <= maxShaped {
		return in + 1
	}
	return 0
}

func perturbingLen(shape *mlp.Shape, layer int) int {
	in, out := shape.Fan(layer)
	n := shaped(shape, layer)
	return kernel.Group + (in+2)*kernel.Stride(out) + n*kernel.Stride(n)
}

// NewPerturbing returns Params for one layer, all zero but for the layer and the number of pairs.
func NewPerturbing(shape *mlp.Shape, layer, pairs int) []float32 {
	params := Floats(perturbingLen(shape, layer))
	params[0], params[1] = float32(layer), float32(pairs)
	return params
}

// SetSmooth sets Perturbing.Smooth in params.
func SetSmooth(params []float32) { params[2] = 1 }

// ViewPerturbing lays a Perturbing over params.
func ViewPerturbing(shape *mlp.Shape, params []float32) Perturbing {
	p := Perturbing{Layer: int(params[0]), Pairs: int(params[1]), Smooth: params[2] != 0}
	in, out := shape.Fan(p.Layer)
	n, rest := shaped(shape, p.Layer), params[kernel.Group:]
	p.Steps, p.Drift = rest[:out], kernel.View(rest[kernel.Stride(out):], in+1, out)
	p.Shaping = kernel.View(rest[(in+2)*kernel.Stride(out):], n, n)
	return p
}

// Candidates is how many the task has.
func (p *Perturbing) Candidates() int { return FirstPair + 2*p.Pairs }

// Energy is the energy that the task measures.
func (p *Perturbing) Energy(spec *Spec) energy.Spec {
	if p.Smooth {
		return energy.Spec{Loss: energy.CrossEntropy, Jitter: spec.Energy.Jitter}
	}
	return spec.Energy
}

// Choices is how many parts of the layer are each kept or dropped alone: every output of the
// read-out if the energy is a sum over them, and otherwise the whole layer as one.
func (p *Perturbing) Choices(spec *Spec) int {
	if p.Layer == len(spec.Shape.Hidden) && p.Energy(spec).Loss.Piecewise(spec.Shape.Heads) {
		return spec.Shape.Outputs()
	}
	return 1
}

// Sums splits the body of the task's sums. energies has a row for each candidate and a column for
// each choice. moment sums the outer products of the layer's inputs.
func (p *Perturbing) Sums(spec *Spec, body []float32) (energies, moment mlp.Matrix) {
	moment = kernel.View(body, p.Shaping.Rows, p.Shaping.Rows)
	choices := p.Choices(spec)
	return mlp.Matrix{Data: body[len(moment.Data):], Rows: p.Candidates(), Cols: choices, Stride: choices}, moment
}

// Perturbations holds a round's random vectors, with a row for each pair.
type Perturbations struct {
	Inputs, Units mlp.Matrix
	floats        [3][]float32
}

// Draw rebuilds the perturbations of a round.
func (d *Perturbations) Draw(spec *Spec, p *Perturbing, round int) {
	view := func(i, cols int) mlp.Matrix {
		d.floats[i] = Resize(d.floats[i], p.Pairs*kernel.Stride(cols))
		return kernel.View(d.floats[i], p.Pairs, cols)
	}
	key := spec.Seed.For("perturb").At(round)
	d.Inputs, d.Units = view(0, p.Drift.Rows), view(1, p.Drift.Cols)
	if p.Shaping.Rows == 0 {
		key.Fill(d.Inputs.Data)
	} else {
		raw := view(2, p.Drift.Rows)
		key.Fill(raw.Data)
		kernel.Product(d.Inputs, raw.Plain(), p.Shaping)
	}
	whole := p.Choices(spec) < p.Drift.Cols
	if whole {
		key.At(1).Fill(d.Units.Data)
	}
	for k := range p.Pairs {
		units := d.Units.Row(k)
		clear(d.Units.Padded(k)[len(units):])
		if whole {
			kernel.Multiply(units, units, p.Steps)
		} else {
			copy(units, p.Steps)
		}
	}
}

type perturbing struct{}

func (perturbing) check(spec *Spec, task *Task) error {
	within := func(i, lowest, highest int) bool {
		return task.Params[i] >= float32(lowest) && task.Params[i] <= float32(highest)
	}
	if len(task.Params) < kernel.Group || !within(0, 0, len(spec.Shape.Hidden)) || !within(1, 1, MaxPairs) ||
		len(task.Params) != perturbingLen(&spec.Shape, int(task.Params[0])) || task.Coarse {
		return errors.New("a task's perturbations do not fit the network")
	}
	return nil
}

func (perturbing) bodyLen(spec *Spec, task *Task) int {
	p := ViewPerturbing(&spec.Shape, task.Params)
	return len(p.Shaping.Data) + p.Candidates()*p.Choices(spec)
}

func (perturbing) add(l *lane, task *Task, body []float32) {
	if l.perturber == nil {
		l.perturber = newPerturber(l)
	}
	l.perturber.run(task, body)
}
