package onnx

import (
	"encoding/binary"
	"strconv"
)

// graph is a GraphProto being written. Its methods return the name of the value that they add.
type graph struct {
	body  encoded
	count int
}

func (g *graph) fresh(kind string) string {
	g.count++
	return kind + "_" + strconv.Itoa(g.count)
}

func (g *graph) op(operator string, inputs ...string) string {
	return g.node(operator, g.fresh(operator), nil, inputs)
}

// opWith is op for an operator with one whole-number attribute.
func (g *graph) opWith(operator, attribute string, value int64, inputs ...string) string {
	const intType = 2
	setting := encoded{}.text(attributeName, attribute).int(attributeInt, value).int(attributeType, intType)
	return g.node(operator, g.fresh(operator), setting, inputs)
}

func (g *graph) node(operator, output string, attribute encoded, inputs []string) string {
	var node encoded
	for _, input := range inputs {
		node = node.text(nodeInput, input)
	}
	node = node.text(nodeOutput, output).text(nodeOperator, operator)
	if attribute != nil {
		node = node.bytes(nodeAttribute, attribute)
	}
	g.body = g.body.bytes(graphNode, node)
	return output
}

func (g *graph) floats(values ...float32) string {
	return initializer(g, g.fresh("floats"), float32s, values, len(values))
}

func (g *graph) doubles(values ...float64) string {
	return initializer(g, g.fresh("doubles"), float64s, values, len(values))
}

func (g *graph) ints(values ...int) string {
	wide := make([]int64, len(values))
	for i, v := range values {
		wide[i] = int64(v)
	}
	return initializer(g, g.fresh("ints"), int64s, wide, len(values))
}

func initializer[T float32 | float64 | int8 | int16 | int64](g *graph, name string, kind element, values []T, dims ...int) string {
	var tensor encoded
	for _, dim := range dims {
		tensor = tensor.int(tensorDims, int64(dim))
	}
	// A slice of numbers always has an encoding.
	raw, _ := binary.Append(nil, binary.LittleEndian, values)
	g.body = g.body.bytes(graphInitializer, tensor.int(tensorType, int64(kind)).text(tensorName, name).bytes(tensorRaw, raw))
	return name
}

// columns picks columns of a matrix.
func (g *graph) columns(of string, columns ...int) string {
	return g.opWith("Gather", "axis", 1, of, g.ints(columns...))
}

// rowsOf describes a float32 matrix with any number of rows.
func rowsOf(name string, width int) encoded {
	shape := encoded{}.bytes(shapeDim, encoded{}.text(dimName, "N")).bytes(shapeDim, encoded{}.int(dimValue, int64(width)))
	tensor := encoded{}.int(typeElement, int64(float32s)).bytes(typeShape, shape)
	return encoded{}.text(valueName, name).bytes(valueType, encoded{}.bytes(typeTensor, tensor))
}
