package table

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

// parquetCells is about how many cells are turned from columns into rows at once.
const parquetCells = 1 << 14

type parquetRows struct {
	columns    []*parquetColumn
	rows, line int
	// numbers and cells hold a batch by row. cells is nil if every column is of floats.
	numbers []float64
	cells   []string
	// used counts the batch's cells that have been passed on.
	used int
}

func (t *Table) openParquet(whole *io.SectionReader) (err error) {
	defer recoverDamage(&err)
	file, err := parquet.OpenFile(whole, whole.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return fmt.Errorf("the Parquet file is truncated or damaged: %w", err)
	}
	p := &parquetRows{rows: int(file.NumRows())}
	indexes := pandasIndexes(file)
	for i, field := range file.Root().Columns() {
		if !field.Leaf() || field.Repeated() {
			return fmt.Errorf("column %s holds lists or records: save one value to a column", Quote(field.Name()))
		}
		convert, column := converterFor(field.Type(), file.Metadata().Schema[1+i].LogicalType.Value)
		name := field.Name()
		column.Index = slices.Contains(indexes, name)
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

// pandasIndexes names the columns that were a data frame's index.
func pandasIndexes(file *parquet.File) []string {
	var frame struct {
		Indexes []string `json:"index_columns"`
	}
	// There is none in other writers' files, and an index that only counts is not a name but an object.
	if description, _ := file.Lookup("pandas"); json.Unmarshal([]byte(description), &frame) != nil {
		return nil
	}
	return frame.Indexes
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
	p.numbers, p.used = slices.Grow(p.numbers[:0], rows*width)[:rows*width], 0
	for col, c := range p.columns {
		for cell := col; cell < len(p.numbers); {
			numbers, texts, err := c.read(rows - cell/width)
			if err != nil {
				return fmt.Errorf("the file is damaged after row %d of %d: %w", p.line+cell/width, p.rows, err)
			}
			if texts != nil && p.cells == nil {
				p.cells = make([]string, len(p.numbers))
			}
			scatter(p.numbers[cell:], numbers, width)
			if texts != nil {
				scatter(p.cells[cell:], texts, width)
			}
			cell += len(numbers) * width
		}
	}
	return nil
}

func scatter[T float64 | string](dst, column []T, width int) {
	for row, value := range column {
		dst[row*width] = value
	}
}
