package dataset

import (
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// matchColumns finds a model's columns in a later file: by name where both have names, and else by position.
func matchColumns(p *plan, l *layout, options Options) error {
	schema := options.Schema
	needTargets := !options.InputsOnly && len(schema.Targets) > 0
	wanted := slices.Concat(schema.Inputs, schema.Targets)
	cols := findByName(l, wanted)
	var lacking []string
	for i, c := range schema.Inputs {
		if cols[i] == absent {
			lacking = append(lacking, c.Name)
		}
	}
	switch {
	case l.isArchive() && !schema.fitsArchive(l, lacking), !l.isArchive() && !l.named:
		fallthrough
	case l.named && schema.Nameless && len(lacking) > 0 && !l.reordersNames(schema, cols):
		if cols = findByPosition(l, schema, needTargets); cols == nil {
			return wrongWidth(l, schema, needTargets)
		}
		if schema.Ragged && needTargets && len(l.names) > schema.FileWidth {
			p.notef("the cells past column %d are not read, since no row of the model's data was so long", schema.FileWidth)
		}
		if l.named {
			p.notef("the model's data had no names, so columns are matched by position")
		}
	case len(lacking) > 0:
		return badinput.Errorf("%s lacks the model's input %s: its columns are %s", l.path, table.List(lacking), table.List(l.names))
	}
	if p.ragged = schema.Ragged; !needTargets {
		wanted, p.unreadTargets = schema.Inputs, cols[len(schema.Inputs):]
	}
	fields := make(side, len(wanted))
	for i, c := range wanted {
		fields[i] = field{Column: c, col: cols[i]}
		if c.Levels != nil {
			fields[i].coder = fixedCoder(c.Levels)
		}
	}
	p.inputs, p.targets = fields[:len(schema.Inputs)], fields[len(schema.Inputs):]
	return p.checkTargetsFound(l)
}

func findByName(l *layout, wanted []Column) []int {
	index := table.NewIndex(l.names)
	cols := make([]int, len(wanted))
	exact := map[int]bool{}
	for i, c := range wanted {
		if cols[i] = index.Find(c.Name); cols[i] != absent && l.names[cols[i]] == c.Name {
			exact[cols[i]] = true
		}
	}
	// A model may have both "t" and "T", and then one must not stand in for the other.
	for i, c := range wanted {
		if exact[cols[i]] && l.names[cols[i]] != c.Name {
			cols[i] = absent
		}
	}
	return cols
}

// fitsArchive reports whether the model came from an archive of this width, so that names such as x3 agree.
func (s *Schema) fitsArchive(l *layout, lacking []string) bool {
	return s.ArchiveWidths != nil && len(lacking) == 0 && s.ArchiveWidths[0] == l.archiveInputs &&
		(len(l.names) == l.archiveInputs || s.ArchiveWidths[1] == len(l.names)-l.archiveInputs)
}

// reordersNames reports whether a file has one of the model's made-up input names in another place than its own.
func (l *layout) reordersNames(schema *Schema, cols []int) bool {
	for i, c := range schema.Inputs {
		if cols[i] != absent && cols[i] != i && cols[i] != c.Position-1 {
			return true
		}
	}
	return false
}

// findByPosition returns the columns of the inputs and then any targets, or nil if the file's width fits no reading.
func findByPosition(l *layout, schema *Schema, needTargets bool) []int {
	inputs, all := len(schema.Inputs), slices.Concat(schema.Inputs, schema.Targets)
	switch width := len(l.names); {
	case l.isArchive():
		if l.archiveInputs == inputs && (!needTargets || width == len(all)) {
			return span(0, len(all))
		}
	case width == schema.FileWidth, schema.Ragged && width > schema.FileWidth-len(schema.Targets):
		cols := make([]int, len(all))
		for i, c := range all {
			if cols[i] = c.Position - 1; c.Position > width {
				cols[i] = absent
			}
		}
		return cols
	case width == len(all):
		return inFileOrder(all)
	case width == inputs && !needTargets:
		return inFileOrder(schema.Inputs)
	case width == schema.FileWidth-len(schema.Targets) && !needTargets:
		return withoutTargets(schema)
	}
	return nil
}

// inFileOrder places columns side by side, in the order that they had in the model's data.
func inFileOrder(columns []Column) []int {
	order := span(0, len(columns))
	slices.SortStableFunc(order, func(a, b int) int { return columns[a].Position - columns[b].Position })
	cols := make([]int, len(columns))
	for place, i := range order {
		cols[i] = place
	}
	return cols
}

// withoutTargets places the inputs in a file like the model's data with only the targets cut out.
func withoutTargets(schema *Schema) []int {
	cols := make([]int, len(schema.Inputs))
	for i, input := range schema.Inputs {
		cols[i] = input.Position - 1
		for _, target := range schema.Targets {
			if target.Position < input.Position {
				cols[i]--
			}
		}
	}
	return cols
}

func wrongWidth(l *layout, schema *Schema, needTargets bool) error {
	want := table.Count(len(schema.Inputs), "input")
	if needTargets {
		want += " and " + table.Count(len(schema.Targets), "target")
	}
	switch {
	case l.isArchive():
		return badinput.Errorf("%s has %s in x and %d in y, but the model has %s", l.path, table.Count(l.archiveInputs, "column"), len(l.names)-l.archiveInputs, want)
	case l.named:
		return badinput.Errorf("%s has %s, but the model has %s: give just those, or call the inputs %s", l.path, table.Count(len(l.names), "column"), want, table.List(Names(schema.Inputs)))
	}
	return badinput.Errorf("%s has %s and no header, but the model has %s: give just those, or add a header", l.path, table.Count(len(l.names), "column"), want)
}

func (p *plan) checkTargetsFound(l *layout) error {
	var lacking []string
	for _, f := range p.targets {
		if f.col == absent {
			lacking = append(lacking, f.Name)
		}
	}
	if len(lacking) > 0 && len(lacking) == len(p.targets) {
		return badinput.Errorf("%s lacks the model's target %s: its columns are %s", l.path, table.List(lacking), table.List(l.names))
	} else if len(lacking) > 0 {
		p.notef("the file lacks the target %s, which is taken as don't care", table.List(lacking))
	}
	return nil
}
