package onnx

import (
	"encoding/json"
	"fmt"
	"math"

	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
)

// The names of an export's input and output.
const (
	InputName  = "inputs"
	OutputName = "predictions"
)

const (
	irVersion, opset = 8, 17
	descriptionKey   = "sounder"
)

// description is the metadata of an export: the model without its weights, which are in the graph.
type description struct {
	*model.Model
	Nets []mlp.Shape `json:"nets"`
}

// Export returns an ONNX file that computes what Model.Predict does.
func Export(m *model.Model) ([]byte, error) {
	about := description{Model: m}
	for _, net := range m.Nets {
		about.Nets = append(about.Nets, net.Shape)
	}
	text, err := json.Marshal(about)
	if err != nil {
		return nil, err
	}
	return encoded{}.int(modelIRVersion, irVersion).text(modelProducer, "sounder").bytes(modelGraph, graphOf(m)).
		bytes(modelOpset, encoded{}.int(opsetVersion, opset)).
		bytes(modelMetadata, encoded{}.text(entryKey, descriptionKey).bytes(entryValue, text)), nil
}

func graphOf(m *model.Model) encoded {
	g := new(graph)
	x := g.standardise(m.Inputs)
	var members []string
	for i, net := range m.Nets {
		members = append(members, g.logits(x, i, net))
	}
	y := members[0]
	if len(members) > 1 {
		y = g.op("Mul", g.op("Sum", members...), g.floats(1/float32(len(members))))
	}
	y = g.op("Add", g.op("Mul", g.squash(y, m.Heads()), g.floats(m.Outputs.Spread...)), g.floats(m.Offsets()...))
	if m.Active != nil {
		y = g.op("Where", g.inactive(m.Active), g.floats(float32(math.NaN())), y)
	}
	g.node("Identity", OutputName, nil, []string{y})
	return g.body.text(graphName, "sounder").bytes(graphInput, rowsOf(InputName, len(m.Lowest))).bytes(graphOutput, rowsOf(OutputName, len(m.Seen)))
}

func (g *graph) standardise(s model.Scaling) string {
	x := g.op("Mul", g.op("Sub", InputName, g.floats(s.Centre...)), g.floats(s.Gains()...))
	if bents := s.Bents(); bents != nil {
		var columns []int
		var pivots, knees, middles, gains []float32
		order := span(0, len(s.Centre))
		for i, b := range bents {
			columns, pivots, knees = append(columns, b.Column), append(pivots, b.Pivot), append(knees, b.Knee)
			middles, gains = append(middles, float32(b.Middle)), append(gains, float32(b.Gain))
			order[b.Column] = len(order) + i
		}
		bent := g.op("Asinh", g.op("Div", g.op("Sub", g.columns(InputName, columns...), g.floats(pivots...)), g.floats(knees...)))
		bent = g.op("Mul", g.op("Sub", bent, g.floats(middles...)), g.floats(gains...))
		x = g.columns(g.opWith("Concat", "axis", 1, x, bent), order...)
	}
	return g.op("Where", g.op("IsNaN", x), g.floats(0), x)
}

func layerNames(member, layer int) (weights, biases string) {
	prefix := fmt.Sprintf("net%d.layer%d.", member, layer)
	return prefix + "weights", prefix + "biases"
}

func (g *graph) logits(x string, member int, net *mlp.Net) string {
	x = g.round(x, net.InputGrid)
	for l := range net.Layers() {
		in, out := net.Fan(l)
		cells := net.Packed(l)
		weights, biases := layerNames(member, l)
		x = g.op("Gemm", x, g.weights(weights, net, l), initializer(g, biases, float32s, cells[in*out:], out))
		if l < len(net.Hidden) {
			x = g.round(g.activate(x, net.Activation), net.ValueGrid)
		}
	}
	return x
}

// operators names the activations that ONNX has an operator for.
var operators = map[mlp.Activation]string{mlp.Sigmoid: "Sigmoid", mlp.Tanh: "Tanh", mlp.ReLU: "Relu"}

func (g *graph) activate(x string, activation mlp.Activation) string {
	if activation == mlp.Threshold {
		return g.opWith("Cast", "to", int64(float32s), g.op("Greater", x, g.floats(0)))
	}
	if activation == mlp.SiLU {
		return g.op("Mul", x, g.op("Sigmoid", x))
	}
	return g.op(operators[activation], x)
}

func (g *graph) squash(logits string, heads mlp.Heads) string {
	if heads.AllLinear() {
		return logits
	}
	var parts []string
	first := 0
	for _, head := range heads {
		part := g.columns(logits, span(first, head.Size)...)
		switch head.Link {
		case mlp.Logistic:
			part = g.op("Sigmoid", part)
		case mlp.Softmax:
			part = g.op("Softmax", part)
		}
		parts, first = append(parts, part), first+head.Size
	}
	return g.opWith("Concat", "axis", 1, parts...)
}

func span(first, count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = first + i
	}
	return all
}
