package active

import (
	"slices"
	"strings"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/table"
)

// Parse reads "count=COL", an input that says how many targets are active, or "mask=COLS", an input for each target.
func Parse(spec string, schema *dataset.Schema) (*Rule, error) {
	kind, list, _ := strings.Cut(spec, "=")
	if kind != "count" && kind != "mask" || list == "" {
		return nil, badinput.Errorf("%s is not count=COL or mask=COLS", table.Quote(spec))
	}
	inputs, err := numericInputs(schema.Inputs, list)
	switch {
	case err != nil:
		return nil, err
	case kind == "count" && len(inputs) != 1:
		return nil, badinput.Errorf("a count is one column, and %s picks %d", table.Quote(list), len(inputs))
	case kind == "count":
		rule := Count(inputs[0], len(schema.Targets))
		rule.Profile.Levels = perOutput(rule.Profile.Levels, schema.Targets)
		return rule, nil
	case len(inputs) != len(schema.Targets):
		return nil, badinput.Errorf("a mask needs a column for each of the %d targets, and %s picks %d", len(schema.Targets), table.Quote(list), len(inputs))
	}
	return &Rule{Mask: perOutput(inputs, schema.Targets)}, nil
}

// numericInputs returns the encoded positions of the columns that a list picks.
func numericInputs(columns []dataset.Column, list string) ([]int, error) {
	picked, err := dataset.Select(columns, list)
	if err != nil {
		return nil, err
	}
	for i, index := range picked {
		if c := columns[index]; c.Levels != nil {
			return nil, badinput.Errorf("%s holds categories, but a count or a mask needs numbers (0 for inactive)", table.Quote(c.Name))
		}
		picked[i] = dataset.Width(columns[:index])
	}
	return picked, nil
}

// perOutput repeats each target's value for every number that encodes it.
func perOutput[T int | float64](values []T, targets []dataset.Column) []T {
	var repeated []T
	for i, target := range targets {
		repeated = append(repeated, slices.Repeat(values[i:i+1], target.Width())...)
	}
	return repeated
}
