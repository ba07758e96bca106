package table

import (
	"io"
	"math"
	"strconv"
	"strings"
)

// CSV gathers comma-separated rows in memory until they are written out. Its zero value is ready to use.
type CSV struct {
	buffer []byte
	// cells and rowStart describe the row being added.
	cells, rowStart int
}

// Text adds a cell. Text that a spreadsheet would run as a formula gets a leading apostrophe, which Row.Text removes.
func (c *CSV) Text(text string) {
	c.separate()
	if isFormula(text) {
		text = "'" + text
	}
	// Semicolons and tabs are quoted too, since some spreadsheets split on them.
	if strings.ContainsAny(text, ",;\t\"\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	c.buffer = append(c.buffer, text...)
}

// Float32 adds the shortest number that reads back as value, or an empty cell for NaN.
func (c *CSV) Float32(value float32) { c.number(float64(value), 32) }

// Float64 is Float32 in double precision.
func (c *CSV) Float64(value float64) { c.number(value, 64) }

func (c *CSV) number(value float64, bits int) {
	c.separate()
	switch size := math.Abs(value); {
	case math.IsNaN(value):
	case size == 0 || size >= 1e-4 && size < 1e15:
		c.buffer = strconv.AppendFloat(c.buffer, value, 'f', -1, bits)
	default:
		c.buffer = strconv.AppendFloat(c.buffer, value, 'e', -1, bits)
	}
}

func (c *CSV) separate() {
	if c.cells == 0 {
		c.rowStart = len(c.buffer)
	} else {
		c.buffer = append(c.buffer, ',')
	}
	c.cells++
}

// EndRow ends the row. A lone empty cell is quoted, so that readers do not skip it as a blank line.
func (c *CSV) EndRow() {
	if c.cells == 1 && len(c.buffer) == c.rowStart {
		c.buffer = append(c.buffer, `""`...)
	}
	c.buffer, c.cells = append(c.buffer, '\n'), 0
}

// Row adds cells of text and ends the row.
func (c *CSV) Row(cells ...string) {
	for _, cell := range cells {
		c.Text(cell)
	}
	c.EndRow()
}

// WriteTo writes and forgets the rows so far.
func (c *CSV) WriteTo(w io.Writer) (int64, error) {
	n, err := w.Write(c.buffer)
	c.buffer = c.buffer[:0]
	return int64(n), err
}

// isFormula spares numbers and lone signs, which spreadsheets leave alone.
func isFormula(text string) bool {
	text = strings.TrimLeft(text, " \t\r\n")
	return len(text) > 1 && strings.IndexByte("=+-@", text[0]) >= 0 && !looksNumeric(text)
}

func unguard(text string) string {
	if rest, ok := strings.CutPrefix(text, "'"); ok && isFormula(rest) {
		return rest
	}
	return text
}
