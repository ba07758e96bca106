package report

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/score"
)

// maps draws three patterns, if the outputs form a grid.
func (r *Run) maps(s *sample) Section {
	grid, known := r.grid(s.Set)
	if !known {
		return Section{}
	}
	type ranked struct {
		row int
		rms float64
	}
	var rows []ranked
	for row := range s.Len() {
		if scores := score.Between(s.predicted.Slice(row, row+1), s.Y.Slice(row, row+1)); scores.Rows > 0 {
			rows = append(rows, ranked{row, scores.RMS})
		}
	}
	if len(rows) == 0 {
		return Section{}
	}
	slices.SortStableFunc(rows, func(a, b ranked) int { return cmp.Compare(a.rms, b.rms) })
	var panels []figure.Panel
	for i, name := range []string{"A good case", "The median case", "A bad case"} {
		chosen := rows[len(rows)*(1+4*i)/10]
		guess := figure.Guess{Name: fmt.Sprintf("Network: RMS error %.3g", chosen.rms), Values: s.predicted.Row(chosen.row)}
		panels = append(panels, grid.Compare(name+": target", s.X.Row(chosen.row), s.Y.Row(chosen.row), guess)...)
	}
	return Section{Heading: "Maps", Figure: figure.Maps(panels), Text: fmt.Sprintf("The patterns at the 10th, 50th and 90th percentiles of error among %s.", s.title)}
}

func (r *Run) grid(patterns *dataset.Set) (figure.Grid, bool) {
	if r.Grid != nil {
		if grid, ok := r.Grid(patterns); ok {
			return grid, true
		}
	}
	if shape := patterns.Columns.Grid; len(shape) == 2 && min(shape[0], shape[1]) > 0 && shape[0]*shape[1] == patterns.Y.Cols {
		return figure.Cells(shape[0], shape[1]), true
	}
	return figure.Grid{}, false
}
