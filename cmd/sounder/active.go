package main

import (
	"fmt"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/sonar"
)

// activeRule reads the value of --active, which may be empty.
func activeRule(spec string, schema *dataset.Schema) (*active.Rule, error) {
	switch {
	case spec == "":
		return nil, nil
	case spec == "sonar" && sonar.Fits(schema):
		return sonar.FloorRule(), nil
	case spec == "sonar":
		return nil, badinput.Errorf("--active sonar needs a scene's %d inputs, in order, and its %d cells as targets: the data has %d inputs and %d targets",
			sonar.Inputs, sonar.Cells, len(schema.Inputs), len(schema.Targets))
	}
	rule, err := active.Parse(spec, schema)
	if err != nil {
		return nil, fmt.Errorf("--active takes sonar, count=COL or mask=COLS: %w", err)
	}
	return rule, nil
}
