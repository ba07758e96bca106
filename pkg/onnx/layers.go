package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
)

// affine is gain * x + shift. Each has one element, or one for each column.
type affine struct{ gains, shifts []float64 }

func identity(width int) affine {
	return affine{slices.Repeat([]float64{1}, width), make([]float64, width)}
}

// then follows a, which has an element for each column, by b.
func (a affine) then(b *affine) error {
	for _, part := range [][]float64{b.gains, b.shifts} {
		if len(part) != 1 && len(part) != len(a.gains) {
			return fmt.Errorf("it scales %d columns by %d numbers", len(a.gains), len(part))
		}
	}
	for i := range a.gains {
		gain := b.gains[i%len(b.gains)]
		a.gains[i], a.shifts[i] = a.gains[i]*gain, a.shifts[i]*gain+b.shifts[i%len(b.shifts)]
	}
	return nil
}

// stack gathers a chain of steps into layers. Each has a row for each input, then a row of biases.
type stack struct {
	*reader
	inputs     model.Scaling
	layers     []*mat.Dense
	activation mlp.Activation
	// open says that no activation has followed the last layer, and pending is what has been done since either.
	open    bool
	pending affine
}

// gather returns the layers of a chain, and the link that ends it.
func gather(r *reader, last *step) (*stack, mlp.Link, error) {
	link := mlp.Linear
	for last.reshape {
		last = last.before
	}
	switch {
	case last.softmax && !last.before.reshape:
		link, last = mlp.Softmax, last.before
	case last.activation == mlp.Sigmoid:
		link, last = mlp.Logistic, last.before
	}
	var steps []*step
	for s := last; s != nil; s = s.before {
		steps = append(steps, s)
	}
	slices.Reverse(steps)
	first := slices.IndexFunc(steps, func(s *step) bool { return s.weights != nil })
	if first < 0 {
		return nil, link, errors.New("it has no linear layer")
	}
	s := &stack{reader: r, pending: identity(steps[first].weights.dims[0])}
	for _, step := range steps {
		if err := s.take(step); err != nil {
			return nil, link, err
		}
	}
	if !s.open {
		return nil, link, fmt.Errorf("it ends in %s, and Sounder's networks end in a linear layer, a sigmoid or a softmax", s.activation)
	}
	return s, link, nil
}

func (s *stack) take(step *step) error {
	switch {
	case step.affine != nil:
		return cmp.Or(s.spend(len(s.pending.gains)), s.pending.then(step.affine))
	case step.weights != nil:
		return s.addLayer(step.weights)
	case step.softmax, step.activation != "" && !s.open:
		return errors.New("it has an activation that does not follow a linear layer, or a softmax before its end")
	case step.activation != "":
		if s.activation = cmp.Or(s.activation, step.activation); s.activation != step.activation {
			return fmt.Errorf("it mixes %s and %s, and Sounder's hidden layers share one activation", s.activation, step.activation)
		}
		s.settle()
		s.open = false
	}
	return nil
}

// settle moves what is pending into the last layer.
func (s *stack) settle() {
	layer := s.layers[len(s.layers)-1]
	rows, cols := layer.Dims()
	layer.Apply(func(i, j int, w float64) float64 {
		if w *= s.pending.gains[j]; i == rows-1 {
			w += s.pending.shifts[j]
		}
		return w
	}, layer)
	s.pending = identity(cols)
}

func (s *stack) addLayer(t *tensor) error {
	in, out := t.dims[0], t.dims[1]
	if in != len(s.pending.gains) {
		return fmt.Errorf("a layer with %d inputs follows one with %d units", in, len(s.pending.gains))
	}
	if s.layers == nil {
		s.scaleInputs()
	}
	layer := mat.NewDense(in+1, out, nil)
	biases := layer.RawRowView(in)
	for i := range in {
		for j, w := range t.cells[i*out:][:out] {
			layer.Set(i, j, w*s.pending.gains[i])
			biases[j] += w * s.pending.shifts[i]
		}
	}
	if s.pending = identity(out); !s.open {
		s.layers, s.open = append(s.layers, layer), true
		return nil
	}
	// Two layers with no activation between them are one.
	previous := s.layers[len(s.layers)-1]
	rows, _ := previous.Dims()
	if err := s.spend(rows * out * (1 + in/64)); err != nil {
		return err
	}
	joined := new(mat.Dense)
	joined.Mul(previous, layer.Slice(0, in, 0, out))
	for j, bias := range biases {
		joined.RawRowView(rows - 1)[j] += bias
	}
	s.layers[len(s.layers)-1] = joined
	return nil
}

// scaleInputs keeps what precedes the first layer apart from it, as float32 weights would lose
// the digits of an input that lies far from zero.
func (s *stack) scaleInputs() {
	for i, gain := range s.pending.gains {
		centre, spread := 0., 1.
		if gain != 0 {
			centre, spread = -s.pending.shifts[i]/gain, 1/gain
			s.pending.gains[i], s.pending.shifts[i] = 1, 0
		}
		s.inputs.Centre, s.inputs.Spread = append(s.inputs.Centre, float32(centre)), append(s.inputs.Spread, float32(spread))
	}
}

// twoClasses turns a softmax of two into the sigmoid of their difference, which is how Sounder has two classes.
func (s *stack) twoClasses() {
	joined := new(mat.Dense)
	joined.Mul(s.layers[len(s.layers)-1], mat.NewDense(2, 1, []float64{-1, 1}))
	s.layers[len(s.layers)-1], s.pending = joined, identity(1)
}

func (s *stack) net(heads mlp.Heads) (*mlp.Net, error) {
	shape := mlp.Shape{Inputs: len(s.inputs.Centre), Hidden: []int{}, Activation: cmp.Or(s.activation, mlp.SiLU), Heads: heads}
	for _, layer := range s.layers[1:] {
		shape.Hidden = append(shape.Hidden, layer.RawMatrix().Rows-1)
	}
	if err := shape.Validate(); err != nil {
		return nil, err
	}
	net := mlp.New(shape)
	for l, layer := range s.layers {
		net.Unpack(l, narrow(layer.RawMatrix().Data))
	}
	return net, nil
}

func narrow(values []float64) []float32 {
	return each(values, func(v float64) float32 { return float32(v) })
}
