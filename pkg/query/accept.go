package query

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"example.com/sounder/pkg/table"
)

// checker decides whether cells are fit to be learnt from.
type checker struct {
	outputs []Output
	// classes counts the labels so far, for each class output.
	classes []map[string]int
}

func (l *Ledger) checker(outputs []Output) *checker {
	c := &checker{outputs, make([]map[string]int, len(outputs))}
	for i, output := range outputs {
		if output.Class {
			c.classes[i] = l.classes(i)
		}
	}
	return c
}

// accept returns a cell as it should be journalled.
func (c *checker) accept(output int, cell string) (string, error) {
	name := table.Quote(c.outputs[output].Name)
	value, err := strconv.ParseFloat(cell, 64)
	switch {
	case cell == "":
		return "", nil
	case err == nil && !(math.Abs(value) <= 1e30):
		return "", fmt.Errorf("%s is %s, which is too large to learn from", name, cell)
	case c.outputs[output].Class:
		return c.acceptClass(c.classes[output], name, cell, err == nil)
	case err != nil:
		return "", fmt.Errorf("%s is %s, which is not a number (for classes, give --classify)", name, table.Quote(cell))
	}
	return cell, nil
}

func (c *checker) acceptClass(counts map[string]int, name, cell string, numeric bool) (string, error) {
	known := slices.Sorted(maps.Keys(counts))
	if i := table.Find(known, cell); i >= 0 {
		cell = known[i]
	}
	numbers := 0
	for label, count := range counts {
		if _, err := strconv.ParseFloat(label, 64); err == nil {
			numbers += count
		} else {
			numbers -= count
		}
	}
	switch {
	case !numeric && numbers > 0:
		return "", fmt.Errorf("%s is %s, but its classes are numbers: %s", name, table.Quote(cell), table.List(known))
	case counts[cell] == 0 && len(known) == MaxClasses:
		return "", fmt.Errorf("%s has over %d classes: if it is a number, leave out --classify", name, MaxClasses)
	}
	counts[cell]++
	return cell, nil
}

// outputsOf returns the campaign's outputs and their columns in a reply. The first reply decides
// what they are: all of its columns but any inputs that it repeats.
func (l *Ledger) outputsOf(names []string) (outputs []Output, cols []int, err error) {
	outputs = l.Outputs
	for _, name := range names {
		if _, err := strconv.ParseFloat(name, 64); err == nil {
			return nil, nil, fmt.Errorf("its first line must be a header of output names, and holds %s", name)
		}
		if l.Outputs == nil && !slices.Contains(l.Plan.names(), name) {
			outputs = append(outputs, Output{name, l.Plan.Classify})
		}
	}
	if outputs == nil {
		return nil, nil, fmt.Errorf("it printed only %s, which are inputs: give each output a name of its own", table.List(names))
	}
	index := table.NewIndex(names)
	for _, output := range outputs {
		if cols = append(cols, index.Find(output.Name)); cols[len(cols)-1] < 0 {
			return nil, nil, fmt.Errorf("it printed the columns %s, without %s", table.List(names), table.Quote(output.Name))
		}
	}
	return outputs, cols, nil
}
