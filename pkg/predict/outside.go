package predict

import (
	"fmt"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/table"
)

// margin is the share of its range by which an input may pass the training data's ends, as fresh rows
// from the same source now and then do.
const margin = 0.01

// limit bounds one numeric input.
type limit struct {
	input, cell int
	low, high   float32
}

type limits struct {
	numeric []limit
	inputs  int
}

func newLimits(m *model.Model) limits {
	l, cell := limits{inputs: len(m.Schema.Inputs)}, 0
	for i, c := range m.Schema.Inputs {
		if low, high := m.Lowest[cell], m.Highest[cell]; c.Levels == nil && !m.Imported {
			slack := margin*high - margin*low
			l.numeric = append(l.numeric, limit{i, cell, low - slack, high + slack})
		}
		cell += c.Width()
	}
	return l
}

// strays counts a batch's cells that lie outside the training data: numbers out of range, new categories,
// and every cell of a row with no input at all.
type strays struct{ byRow, byInput []int }

func (s *strays) find(l limits, b dataset.Batch) {
	s.byRow, s.byInput = append(s.byRow[:0], make([]int, b.X.Rows)...), append(s.byInput[:0], make([]int, l.inputs)...)
	for row := range b.X.Rows {
		x := b.X.Row(row)
		if !slices.ContainsFunc(x, func(value float32) bool { return value == value }) {
			s.byRow[row] = l.inputs
		}
		for _, bound := range l.numeric {
			if value := x[bound.cell]; value < bound.low || value > bound.high {
				s.byRow[row]++
				s.byInput[bound.input]++
			}
		}
	}
	for _, cell := range b.Unseen {
		s.byRow[cell.Row] = min(s.byRow[cell.Row]+1, l.inputs)
		s.byInput[cell.Input]++
	}
}

// strayTotals adds up the strays of a file.
type strayTotals struct {
	rows, outside int
	// first counts from 1 among the rows of data.
	first   int
	byInput []int
}

func (t *strayTotals) add(s *strays) {
	for _, count := range s.byRow {
		t.rows++
		if count > 0 {
			if t.outside++; t.first == 0 {
				t.first = t.rows
			}
		}
	}
	for i, count := range s.byInput {
		t.byInput[i] += count
	}
}

func (t *strayTotals) warnings(inputs []dataset.Column) []string {
	if t.outside == 0 {
		return nil
	}
	var names []string
	for i, count := range t.byInput {
		if count > 0 {
			names = append(names, inputs[i].Name)
		}
	}
	warning := fmt.Sprintf("the model is guessing outside its training data in %d of %s, first in data row %d", t.outside, table.Count(t.rows, "row"), t.first)
	if names != nil {
		warning += ": look at " + table.List(names)
	}
	return []string{warning}
}
