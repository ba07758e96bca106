package mlp

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/noise"
)

// Net is a network. Weights has Shape.Len elements, laid out as Shape.Layer says.
type Net struct {
	Shape
	Weights []float32
}

// New returns a network with all weights zero.
func New(shape Shape) *Net { return &Net{shape, kernel.Floats(shape.Len())} }

// Random returns a network to start training from. Its read-out is zero, so it predicts the mean.
func Random(shape Shape, key noise.Key) *Net {
	net := New(shape)
	for l := range shape.Hidden {
		layer := shape.Layer(net.Weights, l)
		inputs := layer.Rows - 1
		for i := range inputs {
			key.At(l).At(i).Fill(layer.Row(i))
			kernel.Scale(layer.Row(i), float32(0.7/math.Sqrt(float64(inputs))), layer.Row(i))
		}
	}
	return net
}

// Packed returns a copy of layer l's rows, without their padding.
func (n *Net) Packed(l int) []float32 {
	layer := n.Layer(n.Weights, l)
	cells := make([]float32, 0, layer.Rows*layer.Cols)
	for i := range layer.Rows {
		cells = append(cells, layer.Row(i)...)
	}
	return cells
}

// Unpack sets layer l from the start of cells, as Packed lays them out, and returns the rest.
func (n *Net) Unpack(l int, cells []float32) []float32 {
	layer := n.Layer(n.Weights, l)
	for i := range layer.Rows {
		cells = cells[copy(layer.Row(i), cells):]
	}
	return cells
}

// stored is a network in a file: each layer packed, as little-endian float32.
type stored struct {
	Shape
	Weights []byte `json:"weights"`
}

// MarshalJSON implements json.Marshaler.
func (n *Net) MarshalJSON() (_ []byte, err error) {
	s := stored{Shape: n.Shape}
	for l := range n.Layers() {
		if s.Weights, err = binary.Append(s.Weights, binary.LittleEndian, n.Packed(l)); err != nil {
			return nil, err
		}
	}
	return json.Marshal(s)
}

// UnmarshalJSON implements json.Unmarshaler.
func (n *Net) UnmarshalJSON(data []byte) error {
	var s stored
	if err := json.Unmarshal(data, &s); err != nil {
		return err
	}
	if err := s.Validate(); err != nil {
		return err
	}
	if len(s.Weights) != 4*s.Count() {
		return fmt.Errorf("the network needs %d weights and has %d", s.Count(), len(s.Weights)/4)
	}
	*n = *New(s.Shape)
	cells := make([]float32, s.Count())
	_, err := binary.Decode(s.Weights, binary.LittleEndian, cells)
	for l := range n.Layers() {
		cells = n.Unpack(l, cells)
	}
	return err
}
