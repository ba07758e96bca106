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

// parquetBatch is how many rows are asked of the library at once.
const parquetBatch = 256

// converter gives a value as text, or else as a number.
type converter func(parquet.Value) (string, float64)

type parquetRows struct {
	reader     *parquet.Reader
	converters []converter
	batch      []parquet.Row
	unread     []parquet.Row
	line       int
}

func (t *Table) openParquet(whole *io.SectionReader) (err error) {
	defer recoverDamage(&err)
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is truncated or damaged: %w", err)
	}
	p := &parquetRows{batch: make([]parquet.Row, parquetBatch)}
	for i, field := range file.Root().Columns() {
		if !field.Leaf() || field.Repeated() {
			return fmt.Errorf("column %s holds lists or records: save one value to a column", Quote(field.Name()))
		}
		convert, column := converterFor(field.Type(), file.Metadata().Schema[1+i].LogicalType.Value)
		name := field.Name()
		if strings.HasPrefix(name, "__index_level_") { // pandas' name for an index that has none
			name = ""
		}
		t.Names, t.Columns, p.converters = append(t.Names, name), append(t.Columns, column), append(p.converters, convert)
	}
	if len(t.Names) == 0 {
		return errors.New("it has no columns")
	}
	p.reader = parquet.NewReader(file)
	t.Format, t.HasHeader, t.source, t.closers = "Parquet", true, p, append(t.closers, p.reader)
	return nil
}

func (p *parquetRows) next(row *Row) (err error) {
	if len(p.unread) == 0 {
		if err := p.readBatch(); err != nil {
			return err
		}
	}
	width := len(p.converters)
	p.line++
	row.Line = p.line
	row.cells, row.numbers = slices.Grow(row.cells[:0], width)[:width], slices.Grow(row.numbers[:0], width)[:width]
	defer recoverDamage(&err)
	for col, convert := range p.converters {
		if value := p.unread[0][col]; value.IsNull() {
			row.cells[col], row.numbers[col] = "", math.NaN()
		} else {
			row.cells[col], row.numbers[col] = convert(value)
		}
	}
	p.unread = p.unread[1:]
	return nil
}

func (p *parquetRows) readBatch() (err error) {
	defer recoverDamage(&err)
	n, err := p.reader.ReadRows(p.batch)
	p.unread = p.batch[:n]
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case n > 0:
		return nil
	case int64(p.line) < p.reader.NumRows():
		return fmt.Errorf("the file is damaged: it ends at row %d of %d", p.line, p.reader.NumRows())
	}
	return io.EOF
}
