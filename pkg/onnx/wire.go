// Package onnx writes a model as an ONNX graph, and reads a plain network from one.
package onnx

import (
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field numbers, from onnx.proto.
const (
	modelIRVersion, modelProducer, modelGraph, modelOpset, modelMetadata = 1, 2, 7, 8, 14
	opsetVersion                                                         = 2
	entryKey, entryValue                                                 = 1, 2

	graphNode, graphName, graphInitializer, graphInput, graphOutput = 1, 2, 5, 11, 12
	nodeInput, nodeOutput, nodeOperator, nodeAttribute, nodeDomain  = 1, 2, 4, 5, 7

	attributeName, attributeFloat, attributeInt, attributeTensor = 1, 2, 3, 5
	attributeFloats, attributeInts, attributeType                = 7, 8, 20

	tensorDims, tensorType, tensorFloats, tensorInt32s, tensorStrings  = 1, 2, 4, 5, 6
	tensorInt64s, tensorName, tensorRaw, tensorDoubles, tensorExternal = 7, 8, 9, 10, 13

	valueName, valueType, typeTensor, typeElement, typeShape = 1, 2, 1, 1, 2
	shapeDim, dimValue, dimName                              = 1, 1, 2
)

// element is the type of a tensor's cells.
type element int64

const (
	float32s element = 1
	int8s    element = 3
	int16s   element = 5
	int32s   element = 6
	int64s   element = 7
	texts    element = 8
	float64s element = 11
)

// encoded is a message being written.
type encoded []byte

func (e encoded) int(number protowire.Number, value int64) encoded {
	return protowire.AppendVarint(protowire.AppendTag(e, number, protowire.VarintType), uint64(value))
}

func (e encoded) bytes(number protowire.Number, value []byte) encoded {
	return protowire.AppendBytes(protowire.AppendTag(e, number, protowire.BytesType), value)
}

func (e encoded) text(number protowire.Number, value string) encoded {
	return e.bytes(number, []byte(value))
}

// message is a message being read. It is searched in place, so that a file costs no memory beyond
// its own. A malformed part ends the search and sets damaged, which a file's messages share.
type message struct {
	data    []byte
	damaged *bool
}

// fields yields the wire type and the bytes of each field with this number.
func (m message) fields(number protowire.Number) iter.Seq2[protowire.Type, []byte] {
	return func(yield func(protowire.Type, []byte) bool) {
		for rest := m.data; len(rest) > 0; {
			found, kind, length := protowire.ConsumeField(rest)
			if length < 0 {
				*m.damaged = true
				return
			}
			if found == number {
				_, _, tag := protowire.ConsumeTag(rest)
				value := rest[tag:length]
				if kind == protowire.BytesType {
					value, _ = protowire.ConsumeBytes(value)
				}
				if !yield(kind, value) {
					return
				}
			}
			rest = rest[length:]
		}
	}
}

func (m message) all(number protowire.Number) iter.Seq[message] {
	return func(yield func(message) bool) {
		for _, value := range m.fields(number) {
			if !yield(message{value, m.damaged}) {
				return
			}
		}
	}
}

// one returns a field, which has no data if it is absent.
func (m message) one(number protowire.Number) message {
	last := message{damaged: m.damaged}
	for field := range m.all(number) {
		last = field
	}
	return last
}

// named returns the field with this number that has this name. Attributes and entries keep theirs in field 1.
func (m message) named(number protowire.Number, name string) message {
	for field := range m.all(number) {
		if field.text(1) == name {
			return field
		}
	}
	return message{damaged: m.damaged}
}

func (m message) text(number protowire.Number) string { return string(m.one(number).data) }

func (m message) texts(number protowire.Number) (texts []string) {
	for field := range m.all(number) {
		texts = append(texts, string(field.data))
	}
	return texts
}

// joined returns a repeated field's values end to end, which is the same whether or not it was packed.
func (m message) joined(number protowire.Number) (data []byte) {
	for _, value := range m.fields(number) {
		data = append(data, value...)
	}
	return data
}

func (m message) ints(number protowire.Number) (ints []int64) {
	for data := m.joined(number); len(data) > 0; {
		value, length := protowire.ConsumeVarint(data)
		if length < 0 {
			*m.damaged = true
			break
		}
		ints, data = append(ints, int64(value)), data[length:]
	}
	return ints
}

func (m message) int(number protowire.Number) int64 {
	value, _ := protowire.ConsumeVarint(m.one(number).data)
	return int64(value)
}
