package work

import (
	"errors"
	"math"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/shard"
)

// sweeping is backpropagation with a step after every pattern. Its Params are the hidden layers' step,
// then each output's. Its body is the weights after the last pattern, so a fit that sweeps has one lane.
type sweeping struct{}

func (sweeping) check(spec *Spec, task *Task) error {
	if spec.Lanes != 1 || spec.Energy.Jitter != nil || task.Coarse || len(task.Params) != 1+spec.Shape.Outputs() {
		return errors.New("a sweep needs one lane, no jitter, whole floats and a step for each output")
	}
	return nil
}

func (sweeping) bodyLen(spec *Spec, _ *Task) int { return spec.Shape.Len() }

func (sweeping) add(l *lane, task *Task, body []float32) {
	if l.sweeper == nil {
		l.sweeper = newSweeper(l.shape, l.meter)
	}
	if l.fresh {
		copy(body, task.Weights)
	}
	s := l.sweeper
	for _, block := range l.blocks {
		for j, weight := range block.Weights() {
			if weight == 0 {
				continue
			}
			pattern(s.values[0].Row(0), block, j)
			pattern(s.targets, l.layout.Targets(block, 0), j)
			l.energies[j] += float32(weight * s.learn(body, weight, task.Params))
		}
	}
}

// pattern copies column j of a block's rows.
func pattern(dst, rows []float32, j int) {
	for i := range dst {
		dst[i] = rows[i*shard.Rows+j]
	}
}

// longestMove clips how far one pattern moves a hidden layer's sums. Without it a steep pattern can kill every unit.
const longestMove = 4

// sweeper holds one pattern, as matrices of one row.
type sweeper struct {
	shape *mlp.Shape
	meter *energy.Meter
	// values[l] is the input of layer l. credits[l] holds that layer's sums, and then their credits.
	values, credits []mlp.Matrix
	targets         []float32
	zeros           []float32
}

func newSweeper(shape *mlp.Shape, meter *energy.Meter) *sweeper {
	s := &sweeper{shape: shape, meter: meter, targets: Floats(shape.Outputs()),
		zeros: Floats(kernel.Pad(max(shape.Outputs(), shape.HiddenUnits())))}
	for layer := range shape.Layers() {
		in, out := shape.Fan(layer)
		s.values, s.credits = append(s.values, kernel.NewMatrix(1, in)), append(s.credits, kernel.NewMatrix(1, out))
	}
	return s
}

// learn steps weights down the gradient of the pattern's weighted energy, and returns its energy before that.
func (s *sweeper) learn(weights []float32, weight float32, steps []float32) float32 {
	s.forward(weights)
	last := len(s.shape.Hidden)
	loss := s.meter.Pattern(s.credits[last].Row(0), s.targets)
	for layer := last; layer >= 0; layer-- {
		w, credits := s.shape.Layer(weights, layer), s.credits[layer]
		credit := credits.Row(0)
		// The padding of the weights must stay zero.
		clear(credits.Padded(0)[len(credit):])
		if layer > 0 {
			s.shape.Activation.Slopes(s.credits[layer-1], s.values[layer])
			for unit, slope := range s.credits[layer-1].Row(0) {
				s.credits[layer-1].Data[unit] = slope * s.dot(w.Padded(unit), credits.Padded(0))
			}
		}
		// A step of 1 would move each of the layer's sums, for this pattern, by reach times its credit.
		reach := 1 + squaredLength(s.values[layer].Row(0))
		if layer == last {
			// No output is stepped past its target, which is how a large gain on a rare one would diverge.
			limit := 1 / reach
			for m, step := range steps[1:] {
				if step *= weight; step > limit {
					step = limit
				}
				credit[m] *= -step
			}
		} else if length := float32(math.Sqrt(float64(squaredLength(credit)))); length > 0 {
			// The layer below has its credits already, so these may be scaled in place.
			kernel.Scale(credit, -min(weight*steps[0], longestMove/(reach*length)), credit)
		}
		kernel.AddProduct(w.Slice(0, w.Rows-1), s.values[layer].T(), credits)
		kernel.Add(w.Row(w.Rows-1), w.Row(w.Rows-1), credit)
	}
	return loss
}

func (s *sweeper) forward(weights []float32) {
	for layer, sums := range s.credits {
		w := s.shape.Layer(weights, layer)
		kernel.Fused(sums, s.values[layer].Plain(), w.Slice(0, w.Rows-1), &kernel.Fusion{Start: w.Slice(w.Rows-1, 1).AsStart()})
		if layer < len(s.shape.Hidden) {
			copy(s.values[layer+1].Data, sums.Data)
			s.shape.Activation.Kernel().Apply(s.values[layer+1])
		}
	}
}

// dot multiplies two padded rows, a group at a time.
func (s *sweeper) dot(a, b []float32) float32 {
	groups := func(row []float32) mlp.Matrix { return kernel.View(row, len(a)/kernel.Group, kernel.Group) }
	var sums kernel.PerColumn
	kernel.Response(&sums, groups(a), groups(s.zeros), groups(b))
	return float32(sumOf(&sums))
}

func squaredLength(vector []float32) (total float32) {
	for _, v := range vector {
		total += float32(v * v)
	}
	return total
}
