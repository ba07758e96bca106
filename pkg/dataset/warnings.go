package dataset

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/sounder/pkg/table"
)

const (
	// surveyCells bounds the cost of Warnings: larger files are judged from evenly spread rows.
	surveyCells = 200_000
	// archiveGlance is how many rows are looked at in an archive that is too large to hold.
	archiveGlance = 2000
)

// Warnings tells what was guessed, skipped or filled in, and what looks wrong in the data.
func (f *File) Warnings() []string {
	warnings := slices.Concat(f.origin.notes(), f.plan.notes, f.plan.gaps(f.rows))
	if f.idleRows > 0 && len(f.plan.targets) > 0 {
		warnings = append(warnings, fmt.Sprintf("there is no target in %s, so they count for nothing", table.Count(f.idleRows, "row")))
	}
	if f.blindRows > 0 {
		warnings = append(warnings, fmt.Sprintf("there is no input in %s, so they count for nothing", table.Count(f.blindRows, "row")))
	}
	rows := f.rows
	if f.store == nil {
		rows = min(rows, archiveGlance)
	}
	inputs := newSurvey(f.schema.Inputs, 1+rows*len(f.schema.Inputs)/surveyCells)
	targets := newSurvey(f.schema.Targets, 1+rows*len(f.schema.Targets)/surveyCells)
	pairs := newPairSample(f.schema, rows)
	// A fault in the rows is left for the caller's own Scan to report.
	_ = f.scanFirst(rows, func(x, y Matrix, first int) {
		inputs.add(x, first)
		targets.add(y, first)
		pairs.add(x, y, first)
	})
	warnings = append(warnings, likelyMarks(inputs, targets)...)
	if f.forModel {
		return warnings
	}
	return slices.Concat(warnings, oddInputs(inputs), oddTargets(targets, rows), pairs.giveaways(), nearLevels(f.schema))
}

// gaps tells of missing values and unknown categories.
func (p *plan) gaps(rows int) (warnings []string) {
	if list := p.inputs.missingCounts(); list != "" {
		warnings = append(warnings, fmt.Sprintf("missing inputs are filled with a typical value; of %s: %s", table.Count(rows, "row"), list))
	}
	if list := p.targets.missingCounts(); list != "" && len(p.targets) > 1 {
		warnings = append(warnings, fmt.Sprintf("missing targets are don't care; of %s: %s", table.Count(rows, "row"), list))
	}
	for _, f := range p.inputs {
		if f.coder != nil && f.coder.unseen > 0 {
			warnings = append(warnings, fmt.Sprintf("column %s has a category that the model has not seen, such as %s, in %s: it is taken as missing",
				table.Quote(f.Name), table.Quote(f.coder.firstUnseen), table.Count(f.coder.unseen, "row")))
		}
	}
	return warnings
}

func (s side) missingCounts() string {
	const longest = 10
	var items []string
	for _, f := range s {
		if f.missing > 0 && !f.omitted && f.col != absent {
			items = append(items, fmt.Sprintf("%d in %s", f.missing, table.Quote(f.Name)))
		}
	}
	if len(items) > longest {
		items = append(items[:longest], "and some in "+table.Count(len(items)-longest, "more column"))
	}
	return strings.Join(items, ", ")
}

func oddInputs(s *survey) (warnings []string) {
	const (
		enoughRows = 10
		// coarse is the spread, relative to size, below which float32 leaves only a few hundred steps.
		coarse = 1e-5
	)
	var constant []string
	for i, p := range s.profiles {
		switch name := s.columns[i].Name; {
		case p.present < enoughRows:
		case len(p.distinct) == 1 && s.stride == 1:
			constant = append(constant, name)
		case p.counts && !p.fractions && len(p.distinct) > 1 && len(s.columns) > 1:
			warnings = append(warnings, fmt.Sprintf("input %s looks like a row number: if so, name it in --ignore", table.Quote(name)))
		case len(p.distinct) > 1 && p.deviation() < coarse*math.Abs(p.mean()):
			warnings = append(warnings, fmt.Sprintf("input %s varies too little for its size, since numbers keep 7 digits: subtract about %.7g from it", table.Quote(name), p.mean()))
		}
	}
	if len(constant) > 0 {
		warnings = append(warnings, fmt.Sprintf("nothing can be learnt from input %s, which never varies", table.List(constant)))
	}
	return warnings
}

func oddTargets(s *survey, rows int) (warnings []string) {
	const mostClasses, rowsPerClass = 10, 5
	for i, p := range s.profiles {
		switch c := s.columns[i]; {
		case len(c.Levels) > mostClasses && 2*len(c.Levels) > rows:
			warnings = append(warnings, fmt.Sprintf("target %s has %d classes in %d rows, like names or identifiers: --target chooses another", table.Quote(c.Name), len(c.Levels), rows))
		case c.Levels != nil || len(s.columns) > 1:
		case !p.fractions && len(p.distinct) > 1 && len(p.distinct) <= min(mostClasses, p.present/rowsPerClass):
			warnings = append(warnings, fmt.Sprintf("target %s is taken as a number, but has only %d whole values: give --classify if they are classes", table.Quote(c.Name), len(p.distinct)))
		}
	}
	return warnings
}

// nearLevels finds categories that are probably one, typed in two ways.
func nearLevels(schema *Schema) (warnings []string) {
	for _, c := range slices.Concat(schema.Inputs, schema.Targets) {
		spellings := map[string]string{}
		for _, level := range c.Levels {
			key := strings.TrimRight(table.Fold(level), ".")
			if other, ok := spellings[key]; ok && len(key) > 1 {
				warnings = append(warnings, fmt.Sprintf("column %s has both %s and %s, which count as different categories", table.Quote(c.Name), table.Quote(other), table.Quote(level)))
				break
			}
			spellings[key] = level
		}
	}
	return warnings
}
