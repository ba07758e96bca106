// Package model is a trained predictor in the user's units, and its file.
package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/linear"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/tie"
)

// Model is an input transform, one or more networks, an output transform, and a rule for active outputs.
type Model struct {
	Schema *dataset.Schema `json:"schema"`
	Inputs Scaling         `json:"input_scaling"`
	// Nets have the same inputs and heads. Their logits are averaged.
	Nets    []*mlp.Net `json:"nets"`
	Outputs Scaling    `json:"output_scaling"`
	// Restraints, if set, names how each network was kept from overfitting, so that more training can do the same.
	Restraints []string `json:"restraints,omitempty"`
	// Seen counts the training rows in which each output was active. One never seen is predicted as NaN.
	Seen []int `json:"seen"`
	// Active, if set, says from the inputs which outputs exist.
	Active *active.Rule `json:"active,omitempty"`
	// Lowest and Highest bound each input in the training data.
	Lowest  []float32 `json:"lowest"`
	Highest []float32 `json:"highest"`
	// Ties are the linear equalities that the inputs obey in the training data.
	Ties []tie.Tie `json:"ties,omitempty"`
	// Imported says that the training data is unknown, so that those bounds are a guess and Seen is all ones.
	Imported bool `json:"imported,omitempty"`
	// Baseline, if set, holds the simple predictors that the model's scores are shown beside.
	Baseline *linear.Model `json:"baseline,omitempty"`
	// Energy is what the model was trained on, with its jitter in the data's units.
	Energy energy.Spec `json:"energy"`
}

// Heads divides the model's outputs into numbers and classes.
func (m *Model) Heads() mlp.Heads { return m.Nets[0].Heads }

// Offsets returns the centre of each output, and NaN for one never seen.
func (m *Model) Offsets() []float32 {
	offsets := slices.Clone(m.Outputs.Centre)
	for i, seen := range m.Seen {
		if seen == 0 {
			offsets[i] = float32(math.NaN())
		}
	}
	return offsets
}

// EncodedNames names each number that encodes the columns. That of a category is "column=level".
func EncodedNames(columns []dataset.Column) (names []string) {
	for _, c := range columns {
		if len(c.Levels) == 0 {
			names = append(names, c.Name)
		}
		for _, level := range c.Levels[max(len(c.Levels)-c.Width(), 0):] {
			names = append(names, c.Name+"="+level)
		}
	}
	return names
}

func allFinite(lists ...[]float32) bool {
	return !slices.ContainsFunc(lists, func(list []float32) bool {
		return slices.ContainsFunc(list, func(v float32) bool { return v-v != 0 })
	})
}

// Validate refuses a model whose parts do not fit together.
func (m *Model) Validate() error {
	if m.Schema == nil || len(m.Nets) == 0 {
		return errors.New("the model has no columns or no network")
	}
	inputs, outputs := dataset.Width(m.Schema.Inputs), dataset.Width(m.Schema.Targets)
	for _, net := range m.Nets {
		if net == nil || net.Inputs != inputs || net.Outputs() != outputs || !slices.Equal(net.Heads, m.Heads()) {
			return fmt.Errorf("a network does not have the %d inputs and %d outputs of the model's columns", inputs, outputs)
		}
		if !allFinite(net.Weights) {
			return errors.New("a weight is infinite or not a number")
		}
	}
	if !m.Inputs.covers(inputs) || !m.Outputs.covers(outputs) || m.Outputs.Warps != nil ||
		len(m.Seen) != outputs || len(m.Lowest) != inputs || len(m.Highest) != inputs {
		return errors.New("the model's scaling does not match its columns")
	}
	if !allFinite(m.Inputs.Centre, m.Inputs.Spread, m.Inputs.Gains(), m.Outputs.Centre, m.Outputs.Spread, m.Lowest, m.Highest) {
		return errors.New("the model's scaling is past the range of float32")
	}
	if slices.ContainsFunc(m.Ties, func(t tie.Tie) bool { return len(t.Weights) != inputs }) {
		return errors.New("a tie does not match the model's columns")
	}
	if m.Active != nil {
		if err := m.Active.Check(inputs, outputs); err != nil {
			return err
		}
	}
	if m.Baseline != nil {
		if err := m.Baseline.Check(inputs, outputs); err != nil {
			return err
		}
	}
	// The loss is only a record, so a model trained on a custom one loads anywhere.
	if m.Energy.Jitter != nil {
		return m.Energy.Jitter.Validate(inputs)
	}
	return nil
}
