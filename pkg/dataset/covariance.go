package dataset

import (
	"math"
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// ReadCovariance reads a square table, and returns it with a row and a column for each encoded input.
// With a header it covers the inputs that it names, in any order, and may label its rows in a first
// column. Without one it covers every numeric input in order.
func ReadCovariance(path string, inputs []Column) ([][]float64, error) {
	t, err := table.Open(path, table.Options{})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	rows, err := t.All()
	if err != nil {
		return nil, err
	}
	var names []string
	var places []int
	for i, c := range inputs {
		if c.Levels == nil {
			names, places = append(names, c.Name), append(places, Width(inputs[:i]))
		}
	}
	labels := len(t.Names) - len(rows)
	if labels != 0 && (labels != 1 || !t.HasHeader) || !t.HasHeader && len(rows) != len(names) {
		return nil, badinput.Errorf("%s is %d x %d: a covariance needs a row and a column for each of the %d numeric inputs, "+
			"or for each one that its header names", path, len(rows), len(t.Names), len(names))
	}
	if t.HasHeader {
		var named []int
		for i, name := range t.Names[labels:] {
			input := table.Find(names, name)
			if input < 0 || slices.Contains(named, places[input]) || labels == 1 && table.Find(names, rows[i].Text(0)) != input {
				return nil, badinput.Errorf("%s: column %s must name a numeric input once, in the same place as its row", path, table.Quote(name))
			}
			named = append(named, places[input])
		}
		places = named
	}
	covariance := make([][]float64, Width(inputs))
	for i := range covariance {
		covariance[i] = make([]float64, len(covariance))
	}
	for i, a := range places {
		for j, b := range places {
			if covariance[a][b], err = t.Number(rows[i], labels+j); err != nil {
				return nil, err
			} else if math.IsNaN(covariance[a][b]) {
				return nil, badinput.Errorf("%s: row %d, column %d is empty", path, rows[i].Line, labels+j+1)
			}
		}
	}
	return covariance, nil
}
