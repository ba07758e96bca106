package dataset

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"example.com/sounder/pkg/internal/pipeline"
	"example.com/sounder/pkg/table"
)

// tableOrigin reads a table once. One goroutine splits it into cells, and all cores turn those into numbers.
type tableOrigin struct {
	*table.Table
	shortRows int
}

func (t *tableOrigin) layout() *layout {
	path := t.Path
	if t.OtherSheets {
		path += " (its first sheet: --sheet chooses another)"
	}
	return &layout{path: path, format: t.Format, names: t.Names, columns: t.Columns, named: t.HasHeader}
}

func (t *tableOrigin) notes() []string {
	notes := slices.Clone(t.Notes)
	if t.EmptyRows > 0 {
		notes = append(notes, fmt.Sprintf("skipped %s with nothing in any column", table.Count(t.EmptyRows, "row")))
	}
	if t.shortRows > 0 {
		notes = append(notes, fmt.Sprintf("the targets end early in %s: those left off are don't care", table.Count(t.shortRows, "row")))
	}
	return notes
}

type tableRows struct {
	batch
	table *table.Table
	rows  []table.Row
}

func (t *tableOrigin) read(p *plan, visit func(*batch) error) error {
	size := max(1, batchCells/max(8, len(t.Names)))
	spare := sync.Pool{New: func() any { return &tableRows{table: t.Table, rows: make([]table.Row, size)} }}
	shortest := p.shortestRow(len(t.Names))
	split := func(emit func(*tableRows) error) error {
		for {
			b := spare.Get().(*tableRows)
			readErr := t.fill(b, shortest)
			if len(b.rows) > 0 {
				if err := emit(b); err != nil {
					return err
				}
			}
			if errors.Is(readErr, io.EOF) {
				return nil
			} else if readErr != nil {
				return readErr
			}
		}
	}
	parse := func(b *tableRows) (err error) {
		if b.x, err = b.numbers(p.inputs); err == nil {
			b.y, err = b.numbers(p.targets)
		}
		b.cells = b
		return err
	}
	err := pipeline.Run(split, parse, func(b *tableRows) error {
		defer spare.Put(b)
		return visit(&b.batch)
	})
	p.ragged = p.ragged || t.shortRows > 0
	return err
}

// fill reads a batch of rows, and shortens it on an error or at the end.
func (t *tableOrigin) fill(b *tableRows, shortest int) error {
	for i := range b.rows {
		row := &b.rows[i]
		err := t.Next(row)
		if err == nil && row.Short {
			t.shortRows++
			if row.Len() < shortest {
				err = t.Errorf(row.Line, -1, "it has %s but the table has %d columns: keep the separators of empty cells, or if rows end in a varying number of targets, name them all in --target",
					table.Count(row.Len(), "cell"), len(t.Names))
			}
		}
		if err != nil {
			b.rows = b.rows[:i]
			return err
		}
	}
	return nil
}

// numbers parses a side's numeric columns, and leaves NaN in the others.
func (b *tableRows) numbers(s side) (Matrix, error) {
	m := NewMatrix(len(b.rows), len(s))
	cols := make([]int, len(s))
	for i, f := range s {
		if cols[i] = f.col; f.coder != nil {
			cols[i] = absent
		}
	}
	for row := range b.rows {
		if err := b.table.Numbers(m.Row(row), &b.rows[row], cols); err != nil {
			return m, err
		}
	}
	return m, nil
}

func (b *tableRows) label(row, col int) (string, error) { return b.table.Label(b.rows[row], col) }

func (b *tableRows) text(row, col int) string { return b.rows[row].Text(col) }

func (b *tableRows) errorf(row, col int, format string, args ...any) error {
	return b.table.Errorf(b.rows[row].Line, col, format, args...)
}
