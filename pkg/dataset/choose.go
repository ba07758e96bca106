package dataset

import (
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// chooser gives each column of a training file its role, from the user's lists and the defaults.
type chooser struct {
	*plan
	*layout
	inputs, targets      []int
	ignored, categorical map[int]bool
}

func chooseColumns(p *plan, l *layout, options Options) error {
	c := chooser{plan: p, layout: l}
	var ignored, categorical []int
	for _, list := range []struct {
		flag, text string
		cols       *[]int
	}{
		{"--target", options.Target, &c.targets}, {"--inputs", options.Inputs, &c.inputs},
		{"--ignore", options.Ignore, &ignored}, {"--categorical", options.Categorical, &categorical},
	} {
		var err error
		if *list.cols, err = selectFor(list.flag, l, list.text); err != nil {
			return err
		}
	}
	c.ignored, c.categorical = setOf(ignored), setOf(categorical)
	if !options.InputsOnly {
		if err := c.chooseTargets(options.Classify); err != nil {
			return err
		}
	}
	return c.chooseInputs()
}

// unused reports whether a column is ignored, or is only a gap in the table.
func (c *chooser) unused(col int) bool {
	return c.ignored[col] || c.named && c.columns[col].Unnamed && c.columns[col].Empty
}

func (c *chooser) chooseTargets(classify bool) error {
	switch {
	case c.targets != nil:
	case c.isArchive():
		c.targets = span(c.archiveInputs, len(c.names))
	default:
		last := len(c.names) - 1
		for last > 0 && (c.unused(last) || c.isIndex(last) || c.columns[last].Index || c.group != nil && c.group.col == last) {
			last--
		}
		if slices.Contains(c.inputs, last) {
			return badinput.Errorf("%s: --inputs takes the last column, %s, so name the target in --target", c.path, table.Quote(c.names[last]))
		}
		c.targets = []int{last}
	}
	if c.targets = slices.DeleteFunc(c.targets, c.unused); len(c.targets) == 0 {
		return badinput.Errorf("%s: --ignore leaves no target", c.path)
	}
	for _, col := range c.targets {
		if c.columns[col].Dates && !classify && !c.categorical[col] {
			return badinput.Errorf("%s: the target %s holds dates or times: name another in --target, or make it a number", c.path, table.Quote(c.names[col]))
		}
		c.plan.targets = append(c.plan.targets, c.field(col, classify))
	}
	return nil
}

func (c *chooser) chooseInputs() error {
	stated, isTarget := c.inputs != nil, setOf(c.targets)
	if !stated && c.isArchive() {
		c.inputs = span(0, c.archiveInputs)
	} else if !stated {
		c.inputs = span(0, len(c.names))
	}
	for _, col := range c.inputs {
		if isTarget[col] || c.unused(col) {
			continue
		}
		f := c.field(col, false)
		f.optional = !stated && !c.categorical[col] && !c.isArchive()
		if reason := c.reasonToOmit(f); reason != "" {
			c.omit(c.names[col], reason)
			continue
		}
		c.plan.inputs = append(c.plan.inputs, f)
	}
	if len(c.plan.inputs) == 0 {
		return noInputs(c.path, c.notes)
	}
	return nil
}

func (c *chooser) reasonToOmit(f field) string {
	switch {
	case !f.optional:
		return ""
	case c.group != nil && c.group.col == f.col:
		return "it groups the rows"
	case c.columns[f.col].Dates:
		return "it holds dates or times"
	case c.isIndex(f.col):
		return "it has no name, like the row labels that pandas and R save"
	}
	return ""
}

// isIndex reports whether a column is the only one without a name, and stands at an end of the table.
func (c *chooser) isIndex(col int) bool {
	unnamed := func(col int) bool { return c.columns[col].Unnamed || c.names[col] == "Unnamed: 0" }
	if col == 0 {
		return c.named && len(c.names) > 2 && unnamed(0) && !unnamed(1)
	}
	return c.format == "Parquet" && unnamed(col)
}

func (c *chooser) field(col int, categorical bool) field {
	f := field{col: col, Column: Column{Name: c.names[col]}}
	if !c.isArchive() {
		f.Position = col + 1
	}
	if categorical || c.categorical[col] || c.columns[col].Text {
		f.coder = newCoder()
	}
	return f
}

func (p *plan) omit(name, reason string) {
	p.notef("column %s is left out, since %s: name it in --inputs to use it, or in --ignore to agree", table.Quote(name), reason)
}

func noInputs(path string, notes []string) error {
	if len(notes) > 0 {
		return badinput.Errorf("%s has no usable input: %s", path, notes[0])
	}
	return badinput.Errorf("%s has no column left as an input: it needs at least one beside the targets", path)
}
