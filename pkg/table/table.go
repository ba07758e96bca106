// Package table reads the cells of users' tables, whatever their format, and writes CSV.
package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/sounder/pkg/badinput"
)

const (
	// MaxColumns is the widest table that is read.
	MaxColumns = 1 << 17
	// The layout and the columns' types are judged from this many cells, but at least this many rows.
	sampleCells, sampleRows = 1 << 19, 60
)

// Header says whether a table names its columns.
type Header string

// With HeaderYes or HeaderNo, the first row is taken at its word and no title is looked for.
const (
	HeaderGuess Header = ""
	HeaderYes   Header = "yes"
	HeaderNo    Header = "no"
)

// Options overrule what would be guessed.
type Options struct {
	// Sheet names a workbook's sheet. The default is the first that is not empty.
	Sheet  string
	Header Header
	// Decimal is the decimal mark: ".", "," or empty to guess.
	Decimal string
	// Missing lists words and numbers that mean "no value", beside the usual ones.
	Missing []string
	// KeepEmptyRows passes on rows with nothing in them. In a table of one column, blank lines are such rows.
	KeepEmptyRows bool
	// KeepTotals passes on last rows that start with a word such as Total.
	KeepTotals bool
}

// Row is one row of cells.
type Row struct {
	// Line is where a user would look for the row: its line of text or row of the sheet, from 1.
	Line int
	// Short marks a line of text that ends before the table's last column.
	Short bool
	cells []string
	// numbers holds the values of binary formats, wherever the cell is empty. NaN is no value.
	numbers []float64
}

// Len is the number of cells that the row was saved with.
func (r Row) Len() int { return max(len(r.cells), len(r.numbers)) }

// Text returns a cell without the spaces round it. Cells past the row's end are empty.
func (r Row) Text(col int) string {
	if value, ok := r.stored(col); ok && !math.IsNaN(value) {
		return formatStored(value)
	}
	if col >= len(r.cells) {
		return ""
	}
	return unguard(strings.TrimSpace(r.cells[col]))
}

func (r *Row) stored(col int) (float64, bool) {
	if col >= len(r.numbers) || col < len(r.cells) && r.cells[col] != "" {
		return 0, false
	}
	return r.numbers[col], true
}

// extent is the length of the row without its trailing empty cells.
func (r *Row) extent() int {
	n := r.Len()
	for n > len(r.numbers) && strings.TrimSpace(r.cells[n-1]) == "" {
		n--
	}
	return n
}

// records is one file format.
type records interface {
	// next overwrites row, reusing its memory. It returns io.EOF at the end.
	next(row *Row) error
}

// Table reads rows once, in order.
type Table struct {
	// Path names the table in messages.
	Path string
	// Format describes the file to a user.
	Format string
	// Names has a distinct name for each column. One that the file does not name is "column" and its number.
	Names     []string
	HasHeader bool
	// Columns holds what is known of each column from the first rows.
	Columns []Column
	// Notes tells of guesses and skipped lines that a user should check.
	Notes []string
	// OtherSheets says that the user chose no sheet, and that more than one has cells.
	OtherSheets bool
	// EmptyRows counts the rows skipped so far for holding nothing.
	EmptyRows int

	options Options
	marks   marks
	source  records
	// delimiter is set for delimited text.
	delimiter rune
	// mayHaveTotals is set for the formats that people edit, until a row that looked like a total proves to be data.
	mayHaveTotals bool
	// sample holds the rows that were read to judge the layout and have not yet been passed on.
	sample  []Row
	closers []io.Closer
}

// Column is what the first rows show of a column.
type Column struct {
	// Unnamed marks a column with no name in the file, and Empty one with no value in the first rows.
	Unnamed, Empty bool
	// Text marks a column that holds mostly words, or that the file declares to hold categories.
	Text bool
	// Dates marks text that reads as dates or times of day.
	Dates bool
	// Index marks a data frame's row labels, which pandas saves last in a Parquet file.
	Index bool

	decimalComma bool
}

// Next overwrites row with the next one, reusing its memory. It returns io.EOF at the end.
func (t *Table) Next(row *Row) error {
	for {
		if len(t.sample) > 0 {
			*row, t.sample[0], t.sample = t.sample[0], Row{}, t.sample[1:]
		} else if err := t.read(row); err != nil {
			return err
		}
		extent := row.extent()
		if t.mayHaveTotals && isTotal(row) {
			if skipped, err := t.skipTotals(row); err != nil {
				return err
			} else if skipped {
				continue
			}
		}
		if extent > len(t.Names) {
			return t.Errorf(row.Line, -1, "it has %d cells but the table has %d columns: name every column, and quote text that holds the separator", extent, len(t.Names))
		}
		if extent > 0 || t.options.KeepEmptyRows && (len(t.Names) == 1 || !row.isBlankLine()) {
			row.Short = t.delimiter != 0 && row.Len() < len(t.Names)
			return nil
		}
		t.EmptyRows++
	}
}

func (t *Table) read(row *Row) error {
	switch err := t.source.next(row); {
	case errors.Is(err, io.EOF):
		return io.EOF
	case err != nil:
		return t.blame(err)
	case row.Len() > MaxColumns:
		return t.Errorf(row.Line, -1, "it has %d cells, which is over the limit of %d", row.Len(), MaxColumns)
	}
	return nil
}

// All returns the rows that are left.
func (t *Table) All() ([]Row, error) {
	var rows []Row
	for {
		var row Row
		if err := t.Next(&row); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
}

// Close releases the file.
func (t *Table) Close() error { return closeAll(t.closers) }

// Errorf blames the user's file at a line and, unless it is negative, a column.
func (t *Table) Errorf(line, col int, format string, args ...any) error {
	place := fmt.Sprintf("%s, row %d", t.Path, line)
	if col >= 0 {
		place += ", column " + Quote(t.Names[col])
	}
	return badinput.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

// Quote makes a user's text safe and short enough for a message.
func Quote(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "..."
	}
	return strconv.Quote(text)
}

// Count writes "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func closeAll(closers []io.Closer) (err error) {
	for _, c := range slices.Backward(closers) {
		err = errors.Join(err, c.Close())
	}
	return err
}
