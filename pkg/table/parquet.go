package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// parquetCells is about how many cells are turned from columns into rows at once.
const parquetCells = 1 << 14

// converter gives a value as text, or else as a number.
type converter func(parquet.Value) (string, float64)

type parquetRows struct {
	columns    []*parquetColumn
	rows, line int
	// values holds one column of a batch, and numbers and cells all of it by row. cells is nil until there is text.
	values  []parquet.Value
	numbers []float64
	cells   []string
	// used counts the batch's cells that have been passed on.
	used int
}

// parquetColumn reads one column through all the row groups.
type parquetColumn struct {
	convert converter
	pages   parquet.Pages
	page    parquet.Page
	values  parquet.ValueReader
}

func (t *Table) openParquet(whole *io.SectionReader) (err error) {
	defer recoverDamage(&err)
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is truncated or damaged: %w", err)
	}
	p := &parquetRows{rows: int(file.NumRows())}
	for i, field := range file.Root().Columns() {
		if !field.Leaf() || field.Repeated() {
			return fmt.Errorf("column %s holds lists or records: save one value to a column", Quote(field.Name()))
		}
		convert, column := converterFor(field.Type(), file.Metadata().Schema[1+i].LogicalType.Value)
		name := field.Name()
		if strings.HasPrefix(name, "__index_level_") { // pandas' name for an index that has none
			name = ""
		}
		c := &parquetColumn{convert: convert, pages: field.Pages()}
		t.Names, t.Columns, p.columns, t.closers = append(t.Names, name), append(t.Columns, column), append(p.columns, c), append(t.closers, c.pages)
	}
	if len(t.Names) == 0 {
		return errors.New("it has no columns")
	}
	t.Format, t.HasHeader, t.source = "Parquet", true, p
	return nil
}

func (p *parquetRows) next(row *Row) error {
	if p.used == len(p.numbers) {
		if err := p.readBatch(); err != nil {
			return err
		}
	}
	end := p.used + len(p.columns)
	p.line++
	row.Line, row.numbers, row.cells = p.line, append(row.numbers[:0], p.numbers[p.used:end]...), row.cells[:0]
	if p.cells != nil {
		row.cells = append(row.cells, p.cells[p.used:end]...)
	}
	p.used = end
	return nil
}

func (p *parquetRows) readBatch() (err error) {
	defer recoverDamage(&err)
	width := len(p.columns)
	rows := min(p.rows-p.line, max(16, parquetCells/width))
	if rows <= 0 {
		return io.EOF
	}
	p.values, p.numbers, p.used = slices.Grow(p.values[:0], rows), slices.Grow(p.numbers[:0], rows*width)[:rows*width], 0
	clear(p.cells)
	for col, c := range p.columns {
		for cell := col; cell < len(p.numbers); {
			values, err := c.read(p.values[:rows-cell/width])
			if err != nil {
				return fmt.Errorf("the file is damaged after row %d of %d: %w", p.line+cell/width, p.rows, err)
			}
			for _, value := range values {
				p.set(cell, c, value)
				cell += width
			}
		}
	}
	return nil
}

func (p *parquetRows) set(cell int, c *parquetColumn, value parquet.Value) {
	if value.IsNull() {
		p.numbers[cell] = math.NaN()
		return
	}
	text, number := c.convert(value)
	if p.numbers[cell] = number; text != "" {
		if p.cells == nil {
			p.cells = make([]string, len(p.numbers))
		}
		p.cells[cell] = text
	}
}

// read returns at least one value. They are valid until the next call.
func (c *parquetColumn) read(into []parquet.Value) (values []parquet.Value, err error) {
	for {
		if c.page == nil {
			if c.page, err = c.pages.ReadPage(); errors.Is(err, io.EOF) {
				return nil, errors.New("a column ends early")
			} else if err != nil {
				return nil, err
			}
			c.values = c.page.Values()
		}
		n, err := c.values.ReadValues(into)
		switch {
		case err != nil && !errors.Is(err, io.EOF):
			return nil, err
		case n > 0:
			return into[:n], nil
		}
		parquet.Release(c.page)
		c.page = nil
	}
}
