package table

import (
	"fmt"
	"io"
	"slices"

	"example.com/sounder/pkg/npy"
)

// array reads a lone NumPy array as a table with no header.
type array struct {
	reader *npy.Reader
	line   int
}

func (t *Table) openArray(stream io.Reader) error {
	r, err := npy.NewReader(stream)
	if err != nil {
		return err
	}
	if r.Cols() > MaxColumns {
		return fmt.Errorf("it has %d columns, which is over the limit of %d", r.Cols(), MaxColumns)
	}
	t.Format, t.source = "NumPy array", &array{reader: r}
	t.Names, t.Columns = make([]string, r.Cols()), make([]Column, r.Cols())
	return nil
}

func (a *array) next(row *Row) error {
	if a.line == a.reader.Rows() {
		return io.EOF
	}
	a.line++
	row.Line, row.numbers = a.line, slices.Grow(row.numbers[:0], a.reader.Cols())[:a.reader.Cols()]
	return npy.Read(a.reader, row.numbers)
}
