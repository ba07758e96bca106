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

// stored is a network in a file: each layer's rows without padding, as little-endian float32.
type stored struct {
	Shape
	Weights []byte `json:"weights"`
}

func (n *Net) eachWeight(visit func(index int, weight *float32)) {
	index := 0
	for l := range n.Layers() {
		layer := n.Layer(n.Weights, l)
		for i := range layer.Rows {
			row := layer.Row(i)
			for j := range row {
				visit(index, &row[j])
				index++
			}
		}
	}
}

// MarshalJSON implements json.Marshaler.
func (n *Net) MarshalJSON() ([]byte, error) {
	s := stored{n.Shape, make([]byte, 4*n.Count())}
	n.eachWeight(func(i int, w *float32) { binary.LittleEndian.PutUint32(s.Weights[4*i:], math.Float32bits(*w)) })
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
	n.eachWeight(func(i int, w *float32) { *w = math.Float32frombits(binary.LittleEndian.Uint32(s.Weights[4*i:])) })
	return nil
}
