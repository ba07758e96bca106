package invert

import (
	"errors"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/table"
)

// ReadWants wants the targets in one row of a file, counting from 1, or in its only row for 0. An empty
// cell is don't care. A table may name any of the targets, or be one map with a row for each step in range.
func ReadWants(path string, row int, options dataset.Options) ([]Want, error) {
	read := readTableRow
	if strings.EqualFold(filepath.Ext(path), ".npz") {
		read = readArchiveRow
	}
	targets := options.Schema.Targets
	values := slices.Repeat([]float32{float32(math.NaN())}, dataset.Width(targets))
	rows, err := read(values, path, max(row, 1)-1, options)
	switch wants := RowWants(values, targets); {
	case err != nil:
		return nil, err
	case row == 0 && rows > 1 || row < 0 || row > rows:
		return nil, badinput.Errorf("%s has %s: choose one with --row", path, table.Count(rows, "row"))
	case len(wants) == 0:
		return nil, badinput.Errorf("%s has no value there for any of the model's targets, which are %s", path, table.List(dataset.Names(targets)))
	default:
		return wants, nil
	}
}

func readArchiveRow(values []float32, path string, row int, options dataset.Options) (rows int, err error) {
	data, err := dataset.Open(path, options)
	if err != nil {
		return 0, err
	}
	defer data.Close()
	err = data.Scan(func(_, y dataset.Matrix) error {
		if rows <= row && row < rows+y.Rows {
			copy(values, y.Row(row-rows))
		}
		rows += y.Rows
		return nil
	})
	return rows, err
}

func readTableRow(values []float32, path string, wanted int, options dataset.Options) (rows int, err error) {
	schema := options.Schema
	options.Table.Missing = slices.Concat(options.Missing, schema.Missing)
	t, err := table.Open(path, options.Table)
	if err != nil {
		return 0, err
	}
	defer t.Close()
	index, cols := table.NewIndex(t.Names), make([]int, len(schema.Targets))
	for i, target := range schema.Targets {
		if cols[i] = i; t.HasHeader {
			cols[i] = index.Find(target.Name)
		}
	}
	if !t.HasHeader && len(t.Names) != len(cols) {
		return 1, readMap(values, t, schema.Grid, cols)
	}
	for row := (table.Row{}); ; rows++ {
		if err := t.Next(&row); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return 0, err
		}
		for i, rest := 0, values; rows == wanted && i < len(cols); i++ {
			if err := readCell(rest, t, &row, cols[i], schema.Targets[i]); err != nil {
				return 0, err
			}
			rest = rest[schema.Targets[i].Width():]
		}
	}
}

func readCell(dst []float32, t *table.Table, row *table.Row, col int, target dataset.Column) error {
	if target.Levels == nil || col < 0 {
		return t.Numbers(dst, row, []int{col})
	}
	label, err := t.Label(*row, col)
	if err != nil || label == "" {
		return err
	}
	level, err := findLevel(target, label)
	if err != nil {
		return t.Errorf(row.Line, col, "%v", err)
	}
	target.Encode(dst, level)
	return nil
}

func readMap(values []float32, t *table.Table, grid, cols []int) error {
	rows, err := t.All()
	if err != nil {
		return err
	}
	width := len(t.Names)
	if !slices.Equal(grid, []int{len(rows), width}) {
		return badinput.Errorf("%s is %d x %d with no header, which fits neither a row of the model's %s nor its map: name the columns",
			t.Path, len(rows), width, table.Count(len(cols), "target"))
	}
	for i := range rows {
		if err := t.Numbers(values[i*width:], &rows[i], cols[:width]); err != nil {
			return err
		}
	}
	return nil
}
