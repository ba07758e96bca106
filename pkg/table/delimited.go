package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

const (
	// maxRowBytes stops an unclosed quote from drawing a whole file into memory.
	maxRowBytes = 16 << 20
	bufferBytes = 128 << 10
)

// delimiters are in order of preference: a file with tabs and commas is more likely split by the tabs.
var delimiters = []struct {
	mark rune
	name string
}{{'\t', "tabs"}, {';', "semicolons"}, {'|', "bars"}, {',', "commas"}, {' ', "spaces"}}

// decoration matches lines that are no part of a table: Excel's separator hint, and code fences.
var decoration = regexp.MustCompile("^(sep=.?|```\\w*)$")

type delimited struct {
	csv     *csv.Reader
	metered *meteredReader
	// plain takes the lines with no quotes before csv comes to them. It is nil if csv reads every line.
	plain *plainLines
}

func (t *Table) openDelimited(text io.Reader, start []byte) {
	if !bytes.ContainsRune(bytes.TrimRight(start, "\n"), '\n') && !bytes.Contains(start, []byte("\r\n")) {
		text = replacingReader{text, '\r', '\n'}
		start = bytes.ReplaceAll(start, []byte("\r"), []byte("\n"))
	}
	// With no sign of a separator there is one column, and commas would be quoted.
	t.delimiter, t.Format = ',', "text"
	best := -1.0
	for _, d := range delimiters {
		if fit := delimiterFit(start, d.mark); fit > best {
			best, t.delimiter, t.Format = fit, d.mark, "text separated by "+d.name
		}
	}
	d := newDelimited(text, t.delimiter)
	t.source = d
	if t.options.KeepEmptyRows {
		d.plain, t.source = nil, &withBlankLines{delimited: d}
	}
}

func newDelimited(text io.Reader, delimiter rune) *delimited {
	if delimiter == ' ' {
		text = replacingReader{text, '\t', ' '}
	}
	metered := &meteredReader{Reader: text}
	// The CSV reader adopts this buffer, so the two can take turns with it.
	buffer := bufio.NewReaderSize(metered, bufferBytes)
	r := csv.NewReader(buffer)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = delimiter, -1, true
	r.TrimLeadingSpace = delimiter != '\t'
	return &delimited{r, metered, &plainLines{buffer: buffer, delimiter: byte(delimiter)}}
}

// delimiterFit is the share of cells that read as numbers, or -1 if few of the first lines are split at all.
func delimiterFit(start []byte, delimiter rune) float64 {
	const lines, enoughCells = 100, 5000
	d := newDelimited(bytes.NewReader(start), delimiter)
	d.csv.LazyQuotes = true
	var rows, split, cells, numbers, words int
	for row := (Row{}); rows < lines && cells < enoughCells && d.next(&row) == nil; rows++ {
		if row.Len() < 2 {
			continue
		}
		split++
		for col := range row.extent() {
			switch text := row.Text(col); {
			case text == "":
				continue
			case looksNumeric(text):
				numbers++
			case rows > 0 && !usualMarks[strings.ToLower(text)]:
				words++
			}
			cells++
		}
	}
	// Spaces between words are more often a phrase than a separator.
	if split == 0 || 4*split < rows || delimiter == ' ' && (numbers == 0 || 2*split <= rows) {
		return -1
	}
	return float64(numbers) / float64(max(1, numbers+words)) * float64(split) / float64(rows)
}

func (d *delimited) next(row *Row) error {
	for {
		if d.plain == nil || !d.plain.next(row) {
			if err := d.nextQuoted(row); err != nil {
				return err
			}
		}
		d.metered.sinceRow = 0
		if last := len(row.cells) - 1; d.csv.Comma == ' ' && row.cells[last] == "" {
			row.cells = row.cells[:max(1, last)]
		}
		if !isDecoration(row.cells) {
			return nil
		}
	}
}

func isDecoration(cells []string) bool {
	first := strings.TrimSpace(cells[0])
	return len(cells) <= 2 && first != "" && (first[0] == 's' || first[0] == '`') && decoration.MatchString(strings.TrimSpace(strings.Join(cells, "")))
}

func (d *delimited) nextQuoted(row *Row) error {
	// The CSV reader counts only the lines that it has read itself.
	passed := 0
	if d.plain != nil {
		passed = d.plain.taken
	}
	cells, err := d.csv.Read()
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf(`row %d has a stray or unclosed quote: put the cell in quotes and double the ones inside it ("")`, passed+bad.StartLine)
	} else if err != nil {
		return err
	}
	first, _ := d.csv.FieldPos(0)
	row.Line, row.cells = passed+first, append(row.cells[:0], cells...)
	if d.plain != nil {
		d.plain.left = d.lastLine(row)
	}
	return nil
}

// lastLine is the CSV reader's number for the line on which its latest row ended.
func (d *delimited) lastLine(row *Row) int {
	start, _ := d.csv.FieldPos(row.Len() - 1)
	return start + strings.Count(row.cells[row.Len()-1], "\n")
}

// withBlankLines gives back the blank lines that a CSV reader skips, as rows of no cells.
type withBlankLines struct {
	*delimited
	// line is the last one passed on, and ahead is the next row with cells, or the end.
	line  int
	ahead Row
	ended bool
}

func (w *withBlankLines) next(row *Row) error {
	if w.ahead.Line <= w.line && !w.ended {
		if err := w.delimited.next(&w.ahead); errors.Is(err, io.EOF) {
			w.ended, w.ahead.Line = true, w.metered.lineEnds+1
		} else if err != nil {
			return err
		}
	}
	switch {
	case w.line+1 < w.ahead.Line:
		w.line++
		*row = Row{Line: w.line}
	case w.ended:
		return io.EOF
	default:
		*row, w.ahead = w.ahead, Row{}
		w.line = w.lastLine(row)
	}
	return nil
}

func (r Row) isBlankLine() bool { return r.Len() == 0 }

// meteredReader fails when too much is read for one row.
type meteredReader struct {
	io.Reader
	sinceRow, lineEnds int
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if m.sinceRow > maxRowBytes {
		return 0, fmt.Errorf("a row is over the limit of %d MB: look for an unclosed quote", maxRowBytes>>20)
	}
	n, err := m.Reader.Read(p)
	m.sinceRow += n
	m.lineEnds += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

type replacingReader struct {
	io.Reader
	from, to byte
}

func (r replacingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for i, b := range p[:n] {
		if b == r.from {
			p[i] = r.to
		}
	}
	return n, err
}
