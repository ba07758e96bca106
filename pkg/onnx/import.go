package onnx

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
)

// MaxFileSize leaves room for the largest network in float64.
const MaxFileSize = 9 * mlp.MaxWeights

var errDamaged = errors.New("it is not an ONNX file, or it is cut short")

// Load reads a plain network from an ONNX file, or a model that Export wrote.
// Weights kept in a second file are read only from the first one's directory.
func Load(path string) (*model.Model, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > MaxFileSize {
		return nil, badinput.Errorf("%s is larger than the limit of %d MiB", path, MaxFileSize>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, badinput.Mark(err)
	}
	dir, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, badinput.Mark(err)
	}
	defer dir.Close()
	m, err := parse(data, dir.FS())
	if err != nil {
		return nil, badinput.Errorf("%s cannot be imported: %w", path, err)
	}
	return m, nil
}

func parse(data []byte, beside fs.FS) (m *model.Model, err error) {
	file := message{data, new(bool)}
	graph, t := file.one(modelGraph), &tracer{reader: &reader{beside: beside}, values: map[string]value{}}
	if err = t.readConstants(graph); err != nil {
		return nil, err
	}
	if about := file.named(modelMetadata, descriptionKey).one(entryValue).data; about != nil {
		m, err = t.restore(graph, about)
	} else {
		m, err = t.convert(graph)
	}
	switch {
	case *file.damaged || graph.data == nil:
		return nil, errDamaged
	case err != nil:
		return nil, err
	}
	return m, m.Validate()
}

func (t *tracer) readConstants(graph message) error {
	for initializer := range graph.all(graphInitializer) {
		var v value
		v.constant, v.fault = t.tensor(initializer)
		if t.values[initializer.text(tensorName)] = v; len(t.values) > maxNodes {
			return fmt.Errorf("it has more than the limit of %d tensors", maxNodes)
		}
	}
	return nil
}

// restore rebuilds a model from its own export, and checks that the graph is still that model's.
func (t *tracer) restore(graph message, text []byte) (*model.Model, error) {
	changed := errors.New("it was exported by Sounder and changed since: use the run that it came from")
	about := description{Model: new(model.Model)}
	if json.Unmarshal(text, &about) != nil {
		return nil, changed
	}
	m := about.Model
	for member, shape := range about.Nets {
		if shape.Validate() != nil || 4*shape.Count() > len(graph.data) {
			return nil, changed
		}
		net := mlp.New(shape)
		for l := range net.Layers() {
			in, out := net.Fan(l)
			weightsName, biasesName := layerNames(member, l)
			weights, biases := t.storedWeights(weightsName, in, out), t.get(biasesName).constant
			if weights == nil || biases == nil || len(biases.cells) != out {
				return nil, changed
			}
			net.Unpack(l, narrow(slices.Concat(weights, biases.cells)))
		}
		m.Nets = append(m.Nets, net)
	}
	if m.Validate() != nil || !bytes.Equal(graphOf(m), graph.data) {
		return nil, changed
	}
	return m, nil
}

// convert makes a model of another program's graph.
func (t *tracer) convert(graph message) (*model.Model, error) {
	last, err := t.trace(graph)
	if err != nil {
		return nil, err
	}
	s, link, err := gather(t.reader, last)
	if err != nil {
		return nil, err
	}
	if link != mlp.Linear {
		s.settle()
	}
	if link == mlp.Softmax && len(s.pending.gains) == 2 {
		s.twoClasses()
		link = mlp.Logistic
	}
	outputs := len(s.pending.gains)
	schema := dataset.NewSet(dataset.Matrix{Cols: len(s.inputs.Centre)}, dataset.Matrix{Cols: outputs}).Columns
	heads := mlp.Heads{{Link: link, Size: outputs}}
	switch link {
	case mlp.Softmax:
		schema.Targets = []dataset.Column{{Name: schema.Targets[0].Name, Levels: t.levels(outputs)}}
	case mlp.Logistic:
		heads = slices.Repeat(mlp.Heads{{Link: link, Size: 1}}, outputs)
		for i := range schema.Targets {
			schema.Targets[i].Levels = t.levels(2)
		}
	}
	net, err := s.net(heads)
	if err != nil {
		return nil, err
	}
	m := &model.Model{Schema: schema, Inputs: s.inputs, Nets: []*mlp.Net{net}, Seen: slices.Repeat([]int{1}, outputs), Imported: true,
		Outputs: model.Scaling{Centre: narrow(s.pending.shifts), Spread: narrow(s.pending.gains)}, Energy: energy.Spec{Loss: energy.CrossEntropy}}
	for i, centre := range s.inputs.Centre {
		reach := 3 * max(s.inputs.Spread[i], -s.inputs.Spread[i])
		m.Lowest, m.Highest = append(m.Lowest, centre-reach), append(m.Highest, centre+reach)
	}
	return m, nil
}

// trace returns the last step to the graph's one output, labels apart.
func (t *tracer) trace(graph message) (*step, error) {
	var inputs, nodes int
	for input := range graph.all(graphInput) {
		if _, isConstant := t.values[input.text(valueName)]; !isConstant {
			t.values[input.text(valueName)] = value{step: new(step)}
			if inputs++; inputs > 1 {
				return nil, errors.New("it has several inputs: export it with one matrix of rows")
			}
		}
	}
	for node := range graph.all(graphNode) {
		if nodes++; nodes > maxNodes {
			return nil, fmt.Errorf("it has more than the limit of %d nodes", maxNodes)
		}
		if outputs := node.texts(nodeOutput); outputs != nil {
			t.values[outputs[0]] = t.visit(node)
		}
	}
	var last *step
	for output := range graph.all(graphOutput) {
		switch v := t.get(output.text(valueName)); {
		case errors.Is(v.fault, errLabel):
		case v.fault != nil:
			return nil, v.fault
		case last != nil || v.step == nil:
			return nil, errors.New("it needs one output, computed from its input")
		default:
			last = v.step
		}
	}
	if last == nil {
		return nil, errLabel
	}
	return last, nil
}

// levels are the graph's own labels if it has this many, and else numbers from 0.
func (t *tracer) levels(count int) []string {
	if len(t.labels) == count {
		return t.labels
	}
	levels := make([]string, count)
	for i := range levels {
		levels[i] = strconv.Itoa(i)
	}
	return levels
}
