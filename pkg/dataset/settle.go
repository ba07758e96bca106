package dataset

import (
	"cmp"
	"fmt"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// settle makes the Schema, now that every category is known.
func (f *File) settle(options Options) error {
	p, l := f.plan, f.layout
	if options.Schema != nil {
		if f.schema = options.Schema; options.InputsOnly {
			inputsOnly := *options.Schema
			inputsOnly.Targets, inputsOnly.Grid = nil, nil
			f.schema = &inputsOnly
		}
		return nil
	}
	for i := range p.inputs {
		f.settleInput(&p.inputs[i])
	}
	for i := range p.targets {
		if target := &p.targets[i]; target.coder != nil {
			if target.Levels = target.coder.sort(); len(target.Levels) < 2 {
				return badinput.Errorf("%s: the target %s needs at least two classes, and has %s", l.path, table.Quote(target.Name), cmp.Or(table.List(target.Levels), "none"))
			}
		}
	}
	f.schema = &Schema{Inputs: p.inputs.columns(), Targets: p.targets.columns(), Missing: options.missingMarks(), Nameless: !l.named}
	if l.isArchive() {
		f.schema.ArchiveWidths = &[2]int{l.archiveInputs, len(l.names) - l.archiveInputs}
	} else {
		f.schema.FileWidth, f.schema.Ragged = len(l.names), p.ragged
	}
	if p.targets.isRun(l.archiveInputs, len(l.names)-l.archiveInputs) {
		f.schema.Grid = l.grid
	}
	if len(f.schema.Inputs) == 0 {
		return noInputs(l.path, p.notes)
	}
	return nil
}

func (f *File) settleInput(input *field) {
	levels, present := 0, f.rows-input.missing
	if input.coder != nil {
		input.Levels = input.coder.sort()
		levels = len(input.Levels)
	}
	switch {
	case input.omitted:
		f.plan.omit(input.Name, fmt.Sprintf("it has over %d different texts, like names or identifiers", manyLevels))
	case input.optional && levels > fewLevels && 2*levels > present:
		f.plan.omit(input.Name, fmt.Sprintf("it has %d different texts in %d rows, like names or identifiers", levels, present))
		input.omitted = true
	case present == 0 && (input.optional || input.coder != nil):
		f.plan.notef("column %s is left out, since it has no values", table.Quote(input.Name))
		input.omitted = true
	}
}
