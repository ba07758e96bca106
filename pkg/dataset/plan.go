package dataset

import (
	"fmt"
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// absent is the column of a target that a file does not have.
const absent = -1

// plan says which of a file's columns are read, and as what.
type plan struct {
	inputs, targets side
	// group is nil unless rows are grouped.
	group *field
	// kept lists columns that are passed through as text.
	kept []int
	// unreadTargets lists where a model's targets lie, if only its inputs are read.
	unreadTargets []int
	// ragged says that the rows are known to end in a varying number of targets.
	ragged bool
	notes  []string
}

func (p *plan) notef(format string, args ...any) {
	p.notes = append(p.notes, fmt.Sprintf(format, args...))
}

func (p *plan) lastColumn() int {
	last := slices.Max(slices.Concat(p.inputs.cols(), p.targets.cols(), p.kept))
	if p.group != nil {
		return max(last, p.group.col)
	}
	return last
}

// shortestRow is how few cells a line may have. It may stop early only within a run of several targets
// that ends the table: anywhere else, a lost cell could have shifted the others.
func (p *plan) shortestRow(width int) int {
	if p.ragged {
		return slices.Max(p.inputs.cols()) + 1
	}
	isTarget := setOf(slices.Concat(p.targets.cols(), p.unreadTargets))
	shortest := width
	for isTarget[shortest-1] && shortest > 0 {
		shortest--
	}
	if width-shortest < 2 {
		return width
	}
	return shortest
}

func newPlan(l *layout, options Options) (*plan, error) {
	choose := chooseColumns
	if options.Schema != nil {
		choose = matchColumns
	}
	group, err := selectFor("--group", l, options.Group)
	if err != nil {
		return nil, err
	}
	p := new(plan)
	if len(group) > 1 {
		return nil, badinput.Errorf("--group takes one column, and %s matches %d", table.Quote(options.Group), len(group))
	} else if len(group) == 1 {
		p.group = &field{col: group[0], coder: newCoder()}
	}
	return p, choose(p, l, options)
}

func selectFor(flag string, l *layout, list string) ([]int, error) {
	if list == "" {
		return nil, nil
	}
	cols, err := table.Select(l.names, list)
	if err != nil {
		return nil, fmt.Errorf("%s: %s: %w", l.path, flag, err)
	}
	return cols, nil
}

func setOf(cols []int) map[int]bool {
	set := make(map[int]bool, len(cols))
	for _, col := range cols {
		set[col] = true
	}
	return set
}

func span(from, to int) []int {
	cols := make([]int, to-from)
	for i := range cols {
		cols[i] = from + i
	}
	return cols
}
