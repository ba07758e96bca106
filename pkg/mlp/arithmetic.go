package mlp

import (
	"math"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/noise"
)

// The range of WeightBits and ActivationBits.
const (
	MinBits = 2
	MaxBits = 16
)

// BiasStep divides every bias of a network with quantised weights.
const BiasStep = 1. / 4096

// Grid is a set of evenly spaced values.
type Grid = kernel.Grid

// Arithmetic is how inexactly a network computes. The zero value is plain float32.
//
// Every step is a power of two. Sums of few bits are then exact in float32 in any order, so another
// runtime, or integer hardware, rounds each unit to the same level as training did.
type Arithmetic struct {
	// WeightBits makes each unit's weights signed whole numbers of that many bits, times the unit's step.
	WeightBits int `json:"weight_bits,omitempty"`
	// ActivationBits gives each hidden unit's value that many bits.
	ActivationBits int `json:"activation_bits,omitempty"`
	// Span is the width, a power of two, that those bits cover for ReLU and SiLU. Zero is 4.
	Span float32 `json:"span,omitempty"`
	// Noise is the standard deviation of what is added to each hidden unit's sum, afresh at every
	// evaluation in training. Predictions are made without it.
	Noise float32 `json:"noise,omitempty"`
}

func (a Arithmetic) validate() error {
	for _, bits := range []int{a.WeightBits, a.ActivationBits} {
		if bits != 0 && (bits < MinBits || bits > MaxBits) {
			return badinput.Errorf("cannot compute in %d bits: choose from %d to %d, or --activation %s for units of one bit",
				bits, MinBits, MaxBits, Threshold)
		}
	}
	if fraction, exponent := math.Frexp(float64(a.Span)); a.Span != 0 && (fraction != 0.5 || exponent < -16 || exponent > 16) {
		return badinput.Errorf("the span of the activations must be a power of two, such as 4, and is %v", a.Span)
	}
	if !(a.Noise >= 0 && a.Noise <= math.MaxFloat32) {
		return badinput.Errorf("the noise must be a standard deviation of zero or more, and is %v", a.Noise)
	}
	return nil
}

// InputGrid returns the 16-bit grid that standardised inputs are rounded to, if hidden values are rounded.
func (s *Shape) InputGrid() (grid Grid, rounds bool) {
	return Grid{Gain: 256, Lowest: math.MinInt16, Highest: math.MaxInt16, Step: 1. / 256},
		s.Arithmetic.ActivationBits > 0 || s.Activation == Threshold
}

// ValueGrid returns the grid that each hidden unit's value is rounded to, if there is one.
// A threshold unit's value is 0 or 1 already.
func (s *Shape) ValueGrid() (grid Grid, rounds bool) {
	span, lowest := s.Arithmetic.Span, 0.
	if span == 0 {
		span = 4
	}
	switch s.Activation {
	case Sigmoid:
		span = 1
	case Tanh:
		span, lowest = 2, -1
	case SiLU:
		lowest = -0.2785
	}
	levels := float32(int(1) << s.Arithmetic.ActivationBits)
	grid = Grid{Gain: levels / span, Step: span / levels}
	grid.Lowest = max(float32(math.Round(lowest*float64(grid.Gain)))+0, -levels/2)
	grid.Highest = grid.Lowest + levels - 1
	return grid, s.Arithmetic.ActivationBits > 0 && s.Activation != Threshold
}

// Kernel returns the code of the hidden units, rounding included. Given a stream, it adds the
// arithmetic's noise from it, and is then for one goroutine.
func (s *Shape) Kernel(random *noise.Stream) *kernel.Activation {
	var before, after func(Matrix)
	if grid, rounds := s.ValueGrid(); rounds {
		after = grid.Apply
	} else if s.Activation == Threshold {
		after = thresholdGrid.Apply
	}
	if size := s.Arithmetic.Noise; size > 0 && random != nil {
		var draws []float32
		before = func(sums Matrix) {
			width := kernel.Pad(sums.Cols)
			if len(draws) < sums.Rows*width {
				draws = kernel.Floats(sums.Rows * width)
			}
			noise.Key(random.Uint64()).Fill(draws[:sums.Rows*width])
			for i := range sums.Rows {
				kernel.Mix(sums.Padded(i), 1, sums.Padded(i), size, draws[i*width:])
			}
		}
	}
	if before == nil && after == nil {
		return s.Activation.Kernel()
	}
	return s.Activation.Kernel().Between(before, after)
}

// thresholdGrid sends every positive sum that can arise to 1.
var thresholdGrid = Grid{Gain: 1 << 100, Highest: 1, Step: 1}

// Rounder rounds weights to a number of bits. It is for one goroutine.
type Rounder struct {
	shape        *Shape
	steps, gains []float32
}

// NewRounder returns a rounder for the shape's WeightBits. With none, it changes nothing.
func NewRounder(shape *Shape) *Rounder {
	width := kernel.Pad(max(shape.HiddenUnits(), shape.Outputs()))
	return &Rounder{shape, kernel.Floats(width), kernel.Floats(width)}
}

// Round rounds every layer of a weight vector. Doing so twice changes nothing more.
func (r *Rounder) Round(weights []float32) {
	for l := range r.shape.Layers() {
		r.Layer(r.shape.Layer(weights, l))
	}
}

// Layer rounds one layer.
func (r *Rounder) Layer(layer Matrix) {
	if r.shape.Arithmetic.WeightBits == 0 {
		return
	}
	r.Steps(layer)
	top := float32(int(1)<<(r.shape.Arithmetic.WeightBits-1) - 1)
	for i := range layer.Rows - 1 {
		row := layer.Padded(i)
		kernel.Multiply(row, row, r.gains)
		Grid{Gain: 1, Lowest: -top, Highest: top, Step: 1}.Round(row, row)
		kernel.Multiply(row, row, r.steps)
	}
	biases := layer.Padded(layer.Rows - 1)
	Grid{Gain: 1 / BiasStep, Lowest: -1 << 21, Highest: 1 << 21, Step: BiasStep}.Round(biases, biases)
}

// Steps returns the step of each of a layer's units: the least power of two at which its largest
// weight needs no more bits than there are. They are valid until the rounder's next use.
func (r *Rounder) Steps(layer Matrix) []float32 {
	const exponent, least = 0xff << 23, 1. / (1 << 20)
	steps, share := r.steps[:kernel.Pad(layer.Cols)], 4/float32(int(1)<<r.shape.Arithmetic.WeightBits)
	clear(steps)
	for i := range layer.Rows - 1 {
		kernel.Largest(steps, steps, layer.Padded(i))
	}
	for j, largest := range steps {
		steps[j] = math.Float32frombits(math.Float32bits(max(largest, least))&exponent) * share
		r.gains[j] = 1 / steps[j]
	}
	return steps[:layer.Cols]
}

// Levels returns a quantised layer's weights, without the biases, as the whole numbers that each
// unit's step is multiplied by. They have a row for each input.
func (n *Net) Levels(l int) (levels []int16, steps []float32) {
	layer := n.Layer(n.Weights, l)
	steps = NewRounder(&n.Shape).Steps(layer)
	for i := range layer.Rows - 1 {
		for j, weight := range layer.Row(i) {
			levels = append(levels, int16(weight/steps[j]))
		}
	}
	return levels, steps
}

// Roughness is about how far a unit's sum must move for the change to show through the arithmetic.
// It is zero for exact units.
func (s *Shape) Roughness() float32 {
	size := 4 * s.Arithmetic.Noise
	if grid, rounds := s.ValueGrid(); rounds {
		size = max(size, 2*grid.Step)
	}
	if s.Activation == Threshold {
		return 1
	}
	return min(size, 1)
}
