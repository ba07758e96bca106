package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/sounder/pkg/mlp"
)

// maxNodes is many times what the deepest network allowed needs.
const maxNodes = 10000

// value is what is known of one of a graph's values: a constant, the last of a chain of steps from
// the input, or why it is neither. A fault matters only if an output depends on it.
type value struct {
	constant *tensor
	step     *step
	fault    error
}

// step is one thing done to each row. At most one of its other fields is set.
type step struct {
	before     *step
	affine     *affine
	weights    *tensor
	activation mlp.Activation
	softmax    bool
	reshape    bool
}

// errLabel marks the branch that turns probabilities into a class's label, which Sounder does itself.
var errLabel = errors.New("it gives only a label: export the probabilities too")

// tracer follows a graph's nodes in order.
type tracer struct {
	*reader
	values map[string]value
	// labels name the classes, where the graph does.
	labels []string
}

func (t *tracer) get(name string) value {
	if v, known := t.values[name]; known || name == "" {
		return v
	}
	return value{fault: fmt.Errorf("nothing computes %q", name)}
}

func (t *tracer) visit(node message) value {
	operator := node.text(nodeOperator)
	var in [5]value
	names := node.texts(nodeInput)
	for i, name := range names[:min(len(names), len(in))] {
		in[i] = t.get(name)
	}
	switch operator {
	case "ArrayFeatureExtractor":
		if in[0].constant != nil && errors.Is(in[1].fault, errLabel) {
			t.labels = in[0].constant.names()
		}
	case "ArgMax", "Binarizer":
		return value{fault: errLabel}
	case "Reshape":
		// A new shape keeps the cells' order, and each layer checks its own width.
		in[1] = value{}
	}
	for _, v := range in {
		if v.fault != nil {
			return v
		}
		if v.constant != nil {
			if err := t.spend(len(v.constant.cells)); err != nil {
				return value{fault: err}
			}
		}
	}
	var result value
	if domain := node.text(nodeDomain); len(names) <= len(in) && slices.Contains([]string{"", "ai.onnx", "ai.onnx.ml"}, domain) {
		if in[0].step == nil && in[1].step == nil {
			result = t.fold(operator, node, in[0].constant)
		} else {
			result.step = follow(operator, node, in[:], len(names))
		}
	}
	if result.step == nil && result.constant == nil && result.fault == nil {
		result.fault = fmt.Errorf("its %q node is no part of a plain network: linear layers with one of ReLU, tanh, sigmoid or SiLU between them", operator)
	}
	return result
}

// fold works out a node that does not depend on the input.
func (t *tracer) fold(operator string, node message, of *tensor) (v value) {
	switch perm := node.named(nodeAttribute, "perm").ints(attributeInts); {
	case operator == "Constant" && node.named(nodeAttribute, "value").data != nil:
		v.constant, v.fault = t.tensor(node.named(nodeAttribute, "value").one(attributeTensor))
	case keepsValues(operator, node):
		v.constant = of
	case operator == "Transpose" && of.isMatrix() && (perm == nil || perm[0] == 1):
		v.constant = of.transposed()
	}
	return v
}

func keepsValues(operator string, node message) bool {
	to := element(intSetting(node, "to", 0))
	return operator == "Identity" || operator == "Cast" && (to == float32s || to == float64s)
}

// follow returns the step that a node takes, or nil if it is not one that a plain network has.
func follow(operator string, node message, in []value, count int) *step {
	x, other := in[0].step, in[1].step
	switch {
	case x != nil && other != nil:
		return merge(operator, node, x, other, count)
	case x == nil:
		return arithmetic(operator, other, in[0].constant, true)
	case keepsValues(operator, node), operator == "ZipMap", operator == "Dropout" && count < 3:
		return x
	}
	for activation, name := range operators {
		if operator == name {
			return &step{before: x, activation: activation}
		}
	}
	switch operator {
	case "Reshape", "Flatten", "Squeeze", "Unsqueeze":
		return &step{before: x, reshape: true}
	case "Softmax", "LogSoftmax":
		if alongRows(node) {
			return &step{before: x, softmax: true}
		}
	case "MatMul", "Gemm":
		return product(node, x, in[1].constant, in[2])
	case "Scaler":
		offsets, scales := floatsSetting(node, "offset"), floatsSetting(node, "scale")
		return arithmetic("Mul", arithmetic("Sub", x, offsets, false), scales, false)
	case "BatchNormalization":
		return normalise(node, x, in)
	}
	return arithmetic(operator, x, in[1].constant, false)
}

// merge knows the two places where a plain network's chain forks: SiLU, and the pair (1 - p, p) of two classes.
func merge(operator string, node message, a, b *step, count int) *step {
	switch {
	case operator == "Mul" && b.activation == mlp.Sigmoid && b.before == a:
		return &step{before: a, activation: mlp.SiLU}
	case operator == "Mul" && a.activation == mlp.Sigmoid && a.before == b:
		return &step{before: b, activation: mlp.SiLU}
	case operator == "Concat" && count == 2 && alongRows(node) && a.before == b && b.activation == mlp.Sigmoid &&
		a.affine != nil && slices.Equal(a.affine.gains, []float64{-1}) && slices.Equal(a.affine.shifts, []float64{1}):
		return b
	}
	return nil
}

// arithmetic is x with a constant, or the constant with x if it is reversed.
func arithmetic(operator string, x *step, c *tensor, reversed bool) *step {
	if x == nil || !c.isRow() {
		return nil
	}
	var a affine
	switch {
	case operator == "Add":
		a = affine{[]float64{1}, c.cells}
	case operator == "Mul":
		a = affine{c.cells, []float64{0}}
	case operator == "Sub" && reversed:
		a = affine{[]float64{-1}, c.cells}
	case operator == "Sub":
		a = affine{[]float64{1}, each(c.cells, func(v float64) float64 { return -v })}
	case operator == "Div" && !reversed:
		a = affine{each(c.cells, func(v float64) float64 { return 1 / v }), []float64{0}}
	default:
		return nil
	}
	return &step{before: x, affine: &a}
}

func product(node message, x *step, weights *tensor, biases value) *step {
	if !weights.isMatrix() || intSetting(node, "transA", 0) != 0 || biases.step != nil {
		return nil
	}
	if intSetting(node, "transB", 0) != 0 {
		weights = weights.transposed()
	}
	alpha, beta := floatSetting(node, "alpha", 1), floatSetting(node, "beta", 1)
	x = &step{before: x, weights: &tensor{dims: weights.dims, cells: each(weights.cells, func(v float64) float64 { return alpha * v })}}
	if biases.constant == nil {
		return x
	}
	return arithmetic("Add", x, biases.constant.mapped(func(v float64) float64 { return beta * v }), false)
}

func normalise(node message, x *step, in []value) *step {
	scales, shifts, means, variances := in[1].constant, in[2].constant, in[3].constant, in[4].constant
	if !variances.isRow() || intSetting(node, "training_mode", 0) != 0 {
		return nil
	}
	epsilon := floatSetting(node, "epsilon", 1e-5)
	x = arithmetic("Div", arithmetic("Sub", x, means, false), variances.mapped(func(v float64) float64 { return math.Sqrt(v + epsilon) }), false)
	return arithmetic("Add", arithmetic("Mul", x, scales, false), shifts, false)
}

func (t *tensor) mapped(f func(float64) float64) *tensor {
	return &tensor{dims: t.dims, cells: each(t.cells, f)}
}

func each[T any](values []float64, f func(float64) T) (results []T) {
	for _, v := range values {
		results = append(results, f(v))
	}
	return results
}

func alongRows(node message) bool {
	axis := intSetting(node, "axis", 1)
	return axis == 1 || axis == -1
}

func intSetting(node message, name string, otherwise int64) int64 {
	if attribute := node.named(nodeAttribute, name); attribute.data != nil {
		return attribute.int(attributeInt)
	}
	return otherwise
}

func floatSetting(node message, name string, otherwise float64) float64 {
	if attribute := node.named(nodeAttribute, name); attribute.data != nil {
		return append(decode(float32s, attribute.one(attributeFloat).data), 0)[0]
	}
	return otherwise
}

func floatsSetting(node message, name string) *tensor {
	if cells := decode(float32s, node.named(nodeAttribute, name).joined(attributeFloats)); len(cells) > 0 {
		return &tensor{cells: cells}
	}
	return nil
}
