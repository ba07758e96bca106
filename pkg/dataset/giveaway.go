package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"example.com/sounder/pkg/table"
)

// pairSample holds a few rows of the first inputs and targets by column, to find an input that gives a target away.
type pairSample struct {
	schema          *Schema
	inputs, targets [][]float32
	stride          int
}

func newPairSample(schema *Schema, rows int) *pairSample {
	const mostRows, mostInputs, mostTargets = 500, 512, 16
	return &pairSample{
		schema:  schema,
		inputs:  make([][]float32, min(len(schema.Inputs), mostInputs)),
		targets: make([][]float32, min(len(schema.Targets), mostTargets)),
		stride:  1 + rows/mostRows,
	}
}

func (s *pairSample) add(x, y Matrix, first int) {
	values := make([]float32, max(len(s.inputs), len(s.targets)))
	take := func(byColumn [][]float32, columns []Column, encoded []float32) {
		columns = columns[:len(byColumn)]
		decode(values[:len(columns)], columns, encoded)
		for i := range byColumn {
			byColumn[i] = append(byColumn[i], values[i])
		}
	}
	for row := firstMultiple(first, s.stride); row < first+x.Rows; row += s.stride {
		take(s.inputs, s.schema.Inputs, x.Row(row-first))
		take(s.targets, s.schema.Targets, y.Row(row-first))
	}
}

func (s *pairSample) giveaways() (warnings []string) {
	if len(s.inputs) == 1 {
		return nil
	}
	var a, b []float64
	for i, inputValues := range s.inputs {
		for t, targetValues := range s.targets {
			a, b = a[:0], b[:0]
			for row, value := range inputValues {
				if !isNaN(value) && !isNaN(targetValues[row]) {
					a, b = append(a, float64(value)), append(b, float64(targetValues[row]))
				}
			}
			if input, target := s.schema.Inputs[i], s.schema.Targets[t]; givesAway(input, target, a, b) {
				warnings = append(warnings, fmt.Sprintf("input %s gives away the target %s: unless it is known before the target is, name it in --ignore",
					table.Quote(input.Name), table.Quote(target.Name)))
				break
			}
		}
	}
	return warnings
}

func givesAway(input, target Column, x, y []float64) bool {
	const enoughRows, nearlyExact = 30, 0.9999
	switch {
	case len(x) < enoughRows:
		return false
	case input.Levels != nil && target.Levels != nil:
		return determines(x, y)
	case target.Levels != nil:
		return separates(y, x)
	case input.Levels != nil:
		return separates(x, y)
	}
	return math.Abs(stat.Correlation(x, y, nil)) > nearlyExact
}

// rowsPerLevel is how many rows a category needs, on average, before a pattern is more than chance.
const rowsPerLevel = 5

// determines reports whether each input level goes with only one of several classes.
func determines(levels, classes []float64) bool {
	classOf := map[float64]float64{}
	for row, level := range levels {
		if class, seen := classOf[level]; seen && class != classes[row] {
			return false
		}
		classOf[level] = classes[row]
	}
	return rowsPerLevel*len(classOf) <= len(levels) && slices.Min(classes) < slices.Max(classes)
}

// separates reports whether each level has a range of the values to itself.
func separates(levels, values []float64) bool {
	type interval struct {
		low, high float64
		rows      int
	}
	intervals := make([]interval, int(slices.Max(levels))+1)
	for row, level := range levels {
		in := &intervals[int(level)]
		if in.rows == 0 {
			in.low, in.high = values[row], values[row]
		}
		*in = interval{min(in.low, values[row]), max(in.high, values[row]), in.rows + 1}
	}
	intervals = slices.DeleteFunc(intervals, func(in interval) bool { return in.rows < rowsPerLevel })
	slices.SortFunc(intervals, func(a, b interval) int { return cmp.Compare(a.low, b.low) })
	for i := 1; i < len(intervals); i++ {
		if intervals[i].low <= intervals[i-1].high {
			return false
		}
	}
	return len(intervals) > 1
}
